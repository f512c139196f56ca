package dev.cdigen.kubernetes;

import static dev.cdigen.kubernetes.Bundles.PLAIN;
import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertThrows;

import dev.cdigen.change.FileChange;
import dev.cdigen.finding.CdiException;
import dev.cdigen.testing.FakeHost;
import dev.cdigen.testing.Hosts;
import java.io.IOException;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.FileTime;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class BundleFileTest {
    private final FakeHost host = Hosts.bareJetson("lib, /opt/a\n").file("/opt/a", "one");
    private final Path file = FakeHost.create().root().resolve("out/driver.tar");

    @Test
    void equalBytesAreNotRewrittenWhateverTheTimesOfTheFiles() throws IOException {
        plan().apply();
        Files.setLastModifiedTime(file, FileTime.fromMillis(1000));
        Files.setLastModifiedTime(host.root().resolve("opt/a"), FileTime.fromMillis(2000));

        FileChange again = plan();
        again.apply();

        assertFalse(again.isNeeded());
        assertEquals("", again.diff());
        assertEquals(FileTime.fromMillis(1000), Files.getLastModifiedTime(file));
    }

    @Test
    void diffNamesTheEntriesThatChangeEvenAfterApplying() throws IOException {
        plan().apply();
        host.file("/opt/a", "two");

        FileChange change = plan();
        change.apply();

        assertEquals("""
                --- /out/driver.tar
                +++ /out/driver.tar
                @@ -2,1 +2,1 @@
                -opt/a (0644, 3 bytes, crc 7a6c86f1)
                +opt/a (0644, 3 bytes, crc 11ca8a66)
                """, change.diff());
    }

    @ParameterizedTest
    @ValueSource(ints = {-2000, -512, -1, 1})
    void cutOrPaddedArchiveIsReplaced(int extra) throws IOException {
        plan().apply();
        byte[] whole = Files.readAllBytes(file);
        Files.write(file, Arrays.copyOf(whole, whole.length + extra));

        plan().apply();

        assertArrayEquals(whole, Files.readAllBytes(file));
    }

    @Test
    void failureHalfwayLeavesTheOldArchiveAndNothingElse() throws IOException {
        plan().apply();
        byte[] old = Files.readAllBytes(file);
        host.file("/opt/a", "two");
        FileChange change = plan();
        host.remove("/opt/gpu");

        assertThrows(IOException.class, change::apply);

        assertArrayEquals(old, Files.readAllBytes(file));
        try (Stream<Path> files = Files.list(file.getParent())) {
            assertEquals(List.of(file), files.toList());
        }
    }

    @ParameterizedTest
    @CsvSource({"rw-r--r--, rw-r--r--", "rw-r-----, rw-------"})
    void archiveIsAsPrivateAsItsMostPrivateFile(String packed, String expected) throws IOException {
        host.file("/opt/a", new byte[1], packed);

        plan().apply();

        assertEquals(expected, PosixFilePermissions.toString(Files.getPosixFilePermissions(file)));
    }

    @Test
    void packedFileOrDirectoryIsRefusedAsOutput() throws IOException {
        NodeBundle bundle = NodeBundle.collect(host, PLAIN);

        assertEquals("bundle-conflict", code(bundle, host.root().resolve("opt/a")));
        assertEquals("io-failed", code(bundle, host.root().resolve("opt")));
    }

    @Test
    @SuppressWarnings("unchecked")
    void withoutTheTarLibraryOnlyWritingFailsAndSaysWhatToAdd() throws Exception {
        List<URL> path = new ArrayList<>();
        for (String entry : System.getProperty("java.class.path").split(":", -1)) {
            if (!entry.isEmpty() && !entry.contains("commons-compress")) {
                path.add(Path.of(entry).toUri().toURL());
            }
        }
        try (URLClassLoader loader =
                new URLClassLoader(path.toArray(URL[]::new), ClassLoader.getPlatformClassLoader())) {
            Callable<String> attempt = (Callable<String>)
                    loader.loadClass(Attempt.class.getName()).getConstructor().newInstance();

            assertEquals(
                    "add org.apache.commons:commons-compress; on the module path, also --add-modules"
                            + " org.apache.commons.compress",
                    attempt.call());
        }
    }

    /** Collects a bundle, and returns the fix for why it cannot be written. */
    public static final class Attempt implements Callable<String> {
        @Override
        public String call() throws IOException {
            NodeBundle bundle = NodeBundle.collect(Hosts.bareJetson(""), PLAIN);
            return assertThrows(CdiException.class, () -> bundle.planWrite(Path.of("unwritten.tar")))
                    .findings()
                    .get(0)
                    .fix();
        }
    }

    private static String code(NodeBundle bundle, Path output) {
        return assertThrows(CdiException.class, () -> bundle.planWrite(output))
                .findings()
                .get(0)
                .code();
    }

    private FileChange plan() throws IOException {
        return NodeBundle.collect(host, PLAIN).planWrite(file);
    }
}
