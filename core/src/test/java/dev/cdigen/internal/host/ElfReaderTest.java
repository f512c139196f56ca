package dev.cdigen.internal.host;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import dev.cdigen.testing.FakeElf;
import dev.cdigen.testing.FakeHost;
import java.io.IOException;
import java.lang.reflect.InvocationHandler;
import java.lang.reflect.Proxy;
import java.nio.ByteBuffer;
import java.nio.channels.SeekableByteChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.Random;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import org.junit.jupiter.api.Test;

class ElfReaderTest {
    private static final FakeElf LIBRARY = FakeElf.library("libcuda.so.1", "libm.so.6", "libc.so.6")
            .rpath("/old")
            .runpath("$ORIGIN:/opt/lib");

    private final FakeHost host = FakeHost.create();

    private Optional<Elf> read(byte[] bytes) throws IOException {
        return host.file("/file", bytes, "rw-r--r--").elf(HostPath.of("/file"));
    }

    @Test
    void readsTheDynamicSection() throws IOException {
        Elf expected = new Elf(
                64,
                Elf.X86_64,
                true,
                "libcuda.so.1",
                List.of("libm.so.6", "libc.so.6"),
                List.of("/old"),
                List.of("$ORIGIN", "/opt/lib"),
                "");

        assertEquals(Optional.of(expected), read(LIBRARY.bytes()));
    }

    @Test
    void readsA32BitProgram() throws IOException {
        Elf expected = new Elf(32, 3, true, "", List.of("libc.so.6"), List.of(), List.of(), "/lib/ld-linux.so.2");

        assertEquals(
                Optional.of(expected),
                read(FakeElf.program("/lib/ld-linux.so.2", "libc.so.6").i386().bytes()));
    }

    @Test
    void readsALibraryThatARealLinkerMade() throws IOException {
        Tree runtime = new Tree(DirectoryMachine.local());
        Path library = Path.of(System.getProperty("java.home"), "lib/libjava.so");
        assumeTrue(Files.exists(library), "this JVM's libraries are not ELF");

        Elf elf = runtime.machine()
                .elf(runtime.find(HostPath.of(library.toString())).orElseThrow().path())
                .orElseThrow();

        assertEquals("libjava.so", elf.soname());
        assertTrue(elf.needed().contains("libjvm.so"), elf.toString());
    }

    @Test
    void shortReadIsNotTakenForTheEndOfTheFile() throws IOException {
        Optional<Elf> expected = read(LIBRARY.bytes());
        try (SeekableByteChannel file = Files.newByteChannel(host.root().resolve("file"))) {
            InvocationHandler byteByByte = (proxy, method, arguments) -> {
                if (!method.getName().equals("read")) {
                    Object result = method.invoke(file, arguments);
                    return file.equals(result) ? proxy : result;
                }
                ByteBuffer one = ByteBuffer.allocate(1);
                int count = file.read(one);
                ((ByteBuffer) arguments[0]).put(one.flip());
                return count;
            };
            Object slow = Proxy.newProxyInstance(
                    getClass().getClassLoader(), new Class<?>[] {SeekableByteChannel.class}, byteByByte);

            assertEquals(expected, ElfReader.read((SeekableByteChannel) slow));
        }
    }

    @Test
    void noTruncatedFileGivesWrongFacts() throws IOException {
        byte[] whole = LIBRARY.bytes();
        for (int length = 0; length < whole.length; length++) {
            Optional<Elf> elf = read(Arrays.copyOf(whole, length));
            assertTrue(elf.isEmpty() || elf.get().soname().isEmpty(), "at length " + length);
        }
    }

    @Property(seed = "1", tries = 2000)
    void damagedFileIsReadOrRejected(@ForAll long seed) throws IOException {
        Random random = new Random(seed);
        byte[] bytes = LIBRARY.bytes();
        random.ints(1 + random.nextInt(8), 4, bytes.length)
                .forEach(at -> bytes[at] = (byte) (random.nextBoolean() ? 0xff : random.nextInt()));

        read(bytes).ifPresent(elf -> assertEquals(bytes[4] == 2 ? 64 : 32, elf.bits()));
    }
}
