package dev.cdigen.hook;

import static dev.cdigen.hook.Bundle.CACHE;
import static dev.cdigen.hook.Bundle.DRIVER;
import static dev.cdigen.hook.Bundle.entry;
import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.cdigen.internal.elf.LdSoCache;
import dev.cdigen.testing.Exec;
import dev.cdigen.testing.FakeCache;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Images with links, pipes, mounts, and huge and damaged files. {@link Bundle} checks that the host is untouched. */
class HostileImageIT {
    private static final String NOT_ADDED = "cdigen-hook: /etc/ld.so.cache: the driver was not added: ";
    private static final String PROC = "mkdir proc; mount -t proc proc proc; ";

    private Bundle bundle;

    @BeforeEach
    void makeBundle(@TempDir Path scratch) throws IOException {
        bundle = new Bundle(scratch);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            ln -s /etc etc                              | its links go in a circle
            ln -s ../../etc etc                         | its links go in a circle
            ln -s /proc/1/root$host/etc etc             | it is on a mount, and not part of the image
            mkfifo etc                                  | a directory on the way is a file
            mkdir etc; mkfifo etc/ld.so.cache           | it is not a regular file
            mkdir etc; mknod etc/ld.so.cache c 1 5      | it is not a regular file
            mkdir -p etc/ld.so.cache                    | it is not a regular file
            mkdir etc; truncate -s 1T etc/ld.so.cache   | it is too large
            """)
    void aCacheThatCannotBeMergedIsLeftAloneAndTheDriverIsLinked(String image, String reason) throws IOException {
        String listing = "find etc ! -type d -printf '%p %y %s %C@\\n'";
        Exec run = bundle.before(PROC + "mkdir usr/lib64; " + image + "; files=$(" + listing + ")")
                .after("[ \"$files\" = \"$(" + listing + ")\" ]; cat dev/cdigen-hook.log")
                .run("--required");

        assertEquals(NOT_ADDED + reason + "\n", run.out());
        assertEquals(run.out(), run.err());
        assertTrue(Files.isSymbolicLink(bundle.path("/usr/lib/libcuda.so.1")));
        assertTrue(Files.isSymbolicLink(bundle.path("/usr/lib64/libcuda.so.1")), "for Red Hat's loader");
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "mkdir etc; ln -s /proc/1/root$host/etc/ld.so.cache etc",
                "mkdir etc; ln -s ../../../etc/new etc/ld.so.cache",
                "mkdir etc; >kept; ln -s ../kept etc/ld.so.cache",
                "mkdir elsewhere; ln -s elsewhere etc",
                "mkdir etc; mount --bind $host/etc etc",
                "mkdir etc; mount --bind $host/etc $host/etc; mount --make-shared $host/etc; mount -B $host/etc etc",
                "mkdir etc; >etc/ld.so.cache; mount -B {$host,.}/etc/ld.so.cache"
            })
    void aCacheBehindALinkOrOnAVolumeGetsTheDriverInTheContainerAlone(String image) throws IOException {
        String cached = bundle.before(PROC + image)
                .after("/sbin/ldconfig -p -C etc/ld.so.cache")
                .runCleanly("--required");

        assertTrue(cached.contains(entry(DRIVER, "libcuda.so.1")), cached);
    }

    /** An image's links can lead the runtime to one place and the hook to another, so it can choose the driver's tree. */
    @ParameterizedTest
    @ValueSource(strings = {"/proc/version", "/writable"})
    void nothingIsMountedThatTheRuntimeMayYetMaskOrMakeReadOnly(String source) throws IOException {
        bundle.image().file("/opt/own", "image\n").file("/writable", "other\n").link(DRIVER + "/files/opt/own", source);

        Exec run = bundle.before("mkdir proc; mount -t proc proc proc; mount -o remount,bind,ro proc")
                .after("cat opt/own")
                .run();

        assertEquals("image\n", run.out());
        assertEquals("cdigen-hook: /opt: some of the driver's files are not here: permission denied\n", run.err());
    }

    @ParameterizedTest
    @ValueSource(strings = {CACHE, "/usr/local/nvidia/lib64/libcuda.so.1"})
    void aLinkGetsNoFileOfTheKernelCovered(String link) throws IOException {
        bundle.image().link(link, "/proc/version");

        Exec run = bundle.before(PROC + "mkdir -p usr/local/nvidia; mount -B usr/local/nvidia usr/local/nvidia")
                .after("head -c 5 proc/version")
                .run();

        assertEquals("Linux", run.out());
        assertTrue(run.err().startsWith("cdigen-hook: " + link + ": "), run.err());
    }

    static Stream<Arguments> damagedCaches() {
        byte[] good = FakeCache.of("/lib/libz.so.1", "/lib/liba.so.1");
        return Stream.of(
                Arguments.of(with(new byte[100], 0, 1), "it is not a library cache"),
                Arguments.of(Arrays.copyOf(good, 60), "it is damaged"),
                Arguments.of(Arrays.copyOf(good, good.length - 1), "it is damaged"),
                Arguments.of(with(good, 20, -1), "it is damaged"),
                Arguments.of(with(good, 32, 48), "it is damaged"),
                Arguments.of(with(good, 52, -1), "it is damaged"),
                Arguments.of(with(good, 28, 3), "it is for another kind of processor"),
                Arguments.of(FakeCache.of("/lib/liba.so.1", "/lib/libz.so.1"), "it is out of order"),
                Arguments.of(withUnknownSection(), "it has a section of an unknown kind"),
                Arguments.of(withOneLongPathRepeated(), "it would grow too large"));
    }

    @ParameterizedTest(name = "{index}: {1}")
    @MethodSource("damagedCaches")
    void aDamagedCacheIsLeftAsItIs(byte[] cache, String reason) throws IOException {
        bundle.image().file(CACHE, cache, "rw-r--r--");

        assertEquals(NOT_ADDED + reason + "\n", bundle.run().err());

        assertArrayEquals(cache, Files.readAllBytes(bundle.path(CACHE)));
    }

    @Test
    void aHardLinkToAFileOfTheHostIsReplacedAndNotWrittenThrough() throws IOException {
        bundle.before("mkdir etc; ln $host/etc/ld.so.cache etc; mv $host/etc/ld.so.cache twin")
                .runCleanly();

        assertEquals("", bundle.text("/twin"));
        assertEquals(List.of(entry(DRIVER, "libcuda.so.1")), bundle.cached(CACHE));
    }

    @ParameterizedTest
    @ValueSource(strings = {"ln -s /proc/1/root$host/etc $place", "mkdir $place; mount --bind $host/etc $place"})
    void noJobWritesThroughALinkOrIntoAVolume(String trap) throws IOException {
        bundle.image().directory("/etc").file("/nix/store/a\u001b-glibc/lib/ld-linux-x86-64.so.2", "");

        Exec run = bundle.before(
                        PROC + "mknod dev/nvidia0 c 1 5; for place in etc/nvidia opt $(echo nix/store/*)/etc; do "
                                + trap + "; done")
                .run("--limit-gpus", "--link", "a", "/opt/b", "--link", "a", "/opt/c");

        assertEquals(
                List.of(
                        "cdigen-hook: " + GpuVisibilityIT.PROFILE + ": EGL and Vulkan may list other GPUs",
                        "cdigen-hook: /opt/b: this link, and any like it, was not made"),
                run.err()
                        .lines()
                        .filter(line -> !line.startsWith("cdigen-hook: /nix/store/a?-glibc/etc/ld.so.cache: "))
                        .map(line -> line.substring(0, line.lastIndexOf(':')))
                        .toList());
    }

    @ParameterizedTest
    @ValueSource(strings = {"nix", "nix/store", "nix/store/aa-glibc"})
    void aNixStoreThatIsTheHostsIsPassedOver(String volume) throws IOException {
        bundle.host().file("/nix/store/aa-glibc/lib/ld-linux-x86-64.so.2", "");

        bundle.before("mkdir -p %1$s; mount --bind $host/%1$s %1$s".formatted(volume))
                .runCleanly();
    }

    @Test
    void anImageCannotHaveTheHookMergeWithoutEnd() throws IOException {
        for (int i = 0; i < 20; i++) {
            bundle.image().file("/nix/store/" + i + "-glibc/lib/ld-linux-x86-64.so.2", "");
        }

        Exec run = bundle.after("ls nix/store/*/etc/ld.so.cache | wc -l").run();

        assertEquals("16\n", run.out());
        assertTrue(run.err().contains("has more than 16 builds of glibc"), run.err());
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "mount --bind $host/dev dev",
                "mount --bind $host/etc dev",
                "umount dev; rmdir dev; ln -s /proc/1/root$host/dev dev",
                "ln -s /proc/1/root$host/etc/ld.so.cache dev/cdigen-hook.log",
                "mkfifo dev/cdigen-hook.log"
            })
    void aReasonIsNeverWrittenOutsideTheContainer(String trap) throws IOException {
        bundle.image().file(CACHE, "text");

        assertEquals(
                NOT_ADDED + "it is not a library cache\n",
                bundle.before(PROC + trap).run().err());
    }

    @Test
    void linksGoInTheirOwnDirectoriesInAnyOrder() throws IOException {
        bundle.runCleanly("--link", "1", "/a/x", "--link", "2", "/a/b/x", "--link", "3", "/c/x", "--link", "4", "/a/y");

        assertEquals("1\n2\n3\n4\n", bundle.after("readlink a/x a/b/x c/x a/y").runCleanly());
    }

    @Test
    void linksReplaceOnlyLeftoversAndKeepEveryCharacter() throws IOException {
        bundle.image().file("/usr/lib/file", "the image's").link("/usr/lib/dangling", "gone");
        String odd = " a\n'$(b)\" --libraries ";

        bundle.runCleanly(
                "--link", "x", "/usr/lib/file", "--link", "x", "/usr/lib/dangling", "--link", odd, "/new/" + odd);

        assertEquals("the image's", bundle.text("/usr/lib/file"));
        assertEquals(Path.of("x"), Files.readSymbolicLink(bundle.path("/usr/lib/dangling")));
        assertEquals(Path.of(odd), Files.readSymbolicLink(bundle.path("/new/" + odd)));
    }

    @Test
    void aLinksPathCannotClimbOutOfTheRoot() throws IOException {
        bundle.runCleanly("--link", "x", "/usr/../../../link");

        assertTrue(Files.isSymbolicLink(bundle.path("/link")));
    }

    private static byte[] with(byte[] cache, int offset, int value) {
        return ByteBuffer.wrap(cache.clone())
                .order(ByteOrder.LITTLE_ENDIAN)
                .putInt(offset, value)
                .array();
    }

    private static byte[] withUnknownSection() {
        byte[] cache = with(Arrays.copyOf(FakeCache.of(), 72), 32, 48);
        return with(with(with(cache, 48, 0xeaa42174), 52, 1), 56, 99);
    }

    /** A small file whose entries share one string, which the merge copies for each. */
    private static byte[] withOneLongPathRepeated() {
        LdSoCache.Entry[] entries = new LdSoCache.Entry[5000];
        Arrays.fill(entries, new LdSoCache.Entry("a", "/", FakeCache.X86_64, 0));
        entries[0] = new LdSoCache.Entry("a", "/".repeat(4000), FakeCache.X86_64, 0);
        ByteBuffer cache = ByteBuffer.wrap(FakeCache.of(FakeCache.Format.NEW, List.of(entries)));
        for (int i = 1; i < entries.length; i++) {
            cache.putInt(56 + 24 * i, cache.getInt(56));
        }
        return cache.array();
    }
}
