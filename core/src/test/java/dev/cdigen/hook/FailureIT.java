package dev.cdigen.hook;

import static dev.cdigen.hook.Bundle.CACHE;
import static dev.cdigen.hook.Bundle.DRIVER;
import static dev.cdigen.hook.Bundle.entry;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.cdigen.testing.Exec;
import dev.cdigen.testing.FakeCache;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Whatever goes wrong, the hook says why and leaves the cache whole. It stops the start only if the driver is required. */
class FailureIT {
    private static final String OWN = entry("/lib", "libz.so.1");

    private Bundle bundle;

    @BeforeEach
    void makeBundle(@TempDir Path scratch) throws IOException {
        bundle = new Bundle(scratch);
        bundle.image().file(CACHE, FakeCache.of("/lib/libz.so.1"), "rw-r--r--");
    }

    /** As under runc, where the hook starts in the container's root and does not wait for the state. */
    @Test
    void aStateThatNamesAnotherRootThanTheWorkingDirectoryStopsTheStart() throws IOException {
        bundle.host()
                .file("/prepared/hook", Bundle.shipped("x86_64"), "rwxr-xr-x")
                .file("/prepared" + Bundle.DRIVER + "/libcuda.so.1", "")
                .directory("/bundle/rootfs/proc")
                .directory("/bundle/other");
        bundle.program("/usr/bin/env", "-C", "/bundle/rootfs", "/prepared/hook").before("""
                mount -t proc proc proc
                mount --bind "$host/prepared/usr/lib/cdi-nvidia" usr/lib/cdi-nvidia
                """);
        bundle.runCleanly("--required");

        bundle.host().file("/bundle/config.json", "{\"root\": {\"path\": \"other\"}}");
        String reasons = bundle.runRefused();

        assertTrue(reasons.contains("the container's state: does not name the root that has the driver"), reasons);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            chroot:error=EPERM        | the container's root: cannot be entered: permission denied
            clone:error=EAGAIN        | the driver was not added: error 11
            setgroups:error=ENOMEM    | privileges cannot be dropped
            setresgid:error=EPERM     | privileges cannot be dropped
            setresuid:error=EAGAIN    | privileges cannot be dropped
            capset:error=EPERM        | privileges cannot be dropped
            prctl:error=ENOMEM:when=4 | system calls cannot be filtered
            capset:signal=KILL        | reading the image's files took too long, or failed
            capset:signal=SEGV        | reading the image's files took too long, or failed
            write:signal=SEGV:when=1  | stopped early: it received a signal
            write:signal=ALRM:when=1  | stopped early: it ran out of time
            """)
    void aFailedSystemCallLeavesTheCacheAsItWas(String fault, String reason) throws IOException {
        bundle.program("strace", "-f", "-o", "/bundle/rootfs/trace", "-e", "inject=" + fault, "/hook");

        assertGivesUp(reason, bundle.run());
        assertTrue(bundle.runRefused().contains(reason));
    }

    @Test
    void aLimitOnFileSizesLeavesNoPartOfACache() throws IOException {
        // Through a pipe, which has no such limit.
        bundle.program("bash", "-c", "set -o pipefail; prlimit --fsize=60 /hook \"$@\" 2>&1 | cat >&2", "bash");

        assertGivesUp("the driver was not added: it is too large", bundle.run());
    }

    @Test
    void aRuntimeThatNeverEndsTheStateIsNotWaitedForWithoutEnd() throws IOException {
        bundle.before("mkfifo pipe; exec <>pipe").program("timeout", "60", "/hook");

        assertGivesUp("stopped early: it ran out of time", bundle.run());
    }

    @ParameterizedTest
    @ValueSource(strings = {"--newer-option", "--link", "--link a", "--link a relative", "--compat", "--libraries=/a"})
    void aWrongOptionIsNamed(String words) throws IOException {
        String[] options = words.split(" ", -1);

        assertGivesUp(options[0] + ": is unknown or lacks a proper value", bundle.run(options));
        bundle.runRefused(options);
    }

    @Test
    void aMissingDriverIsNamed() throws IOException {
        bundle.image().remove(DRIVER);

        assertGivesUp("the driver's directory cannot be read", bundle.run());
        bundle.runRefused();
    }

    @ParameterizedTest
    @ValueSource(strings = {"rm *", "ln -s gone libnvidia-ml.so.1", "mv libcuda.so.1 libnvidia-ml.so.1"})
    void aDriverThatHasLostLibrariesStopsTheStart(String damage) throws IOException {
        String reasons = bundle.before("cd ." + DRIVER + "; " + damage)
                .runRefused("--link", DRIVER + "/libcuda.so.1", "/usr/lib/libcuda.so.1");

        assertTrue(reasons.contains("has lost libraries; generate the spec again"), reasons);
    }

    @Test
    void aFullDiskGetsACoverInMemory() throws IOException {
        String cached = bundle.program(
                        "strace", "-o", "/bundle/rootfs/trace", "-e", "inject=write:error=ENOSPC:when=1", "/hook")
                .after("/sbin/ldconfig -p -C etc/ld.so.cache")
                .runCleanly("--required");

        assertTrue(cached.contains(entry(DRIVER, "libcuda.so.1")), cached);
        assertEquals(List.of(OWN), bundle.cached(CACHE));
    }

    @Test
    void aRootThatTakesNeitherACacheNorLinksStopsTheStart() throws IOException {
        bundle.image().remove(CACHE);

        String reasons = bundle.before("mount --rbind $root $root; mount -o remount,bind,ro $root")
                .runRefused();

        assertTrue(
                reasons.contains("/usr/lib: the driver was not linked here either: the file system is read-only"),
                reasons);
    }

    @Test
    void anExtraThatFailsDoesNotStopTheStart() throws IOException {
        Exec run = bundle.before("touch file").run("--required", "--link", "a", "/file/b");

        assertTrue(run.err().startsWith("cdigen-hook: /file/b: this link"), run.err());
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                // An overlay with no upper layer.
                "mount -t overlay -o ro,lowerdir=$host/lower:$host/empty none $root",
                // A plain directory of a host whose own root is an overlay.
                "mount -t overlay -o lowerdir=$host/bundle,upperdir=$m/upper,workdir=$m/work none $m/top"
                        + "; mount --bind -o ro $m/top/rootfs $root"
            })
    void onlyTheContainersOwnLayerIsWrittenWhenTheRootIsReadOnly(String mount) throws IOException {
        String seen = bundle.before(
                        "m=$root/../../usr/local; mount -t tmpfs tmpfs $m; mkdir $m/{upper,work,top} $host/empty"
                                + "; cp -a $root $host/lower; " + mount + "; mount -t tmpfs tmpfs $root/dev")
                .after("/sbin/ldconfig -p -C etc/ld.so.cache | grep -c libcuda; ls -A $m/upper; test ! -w .")
                .runCleanly("--required");

        assertEquals("1\n", seen);
    }

    @Test
    void aContainerThatAsksForAReadOnlyRootLeavesItsCacheOnDiskAlone() throws IOException {
        bundle.host().file("/bundle/config.json", "{\"root\": {\"path\": \"rootfs\", \"readonly\": true}}");

        String cached = bundle.after("/sbin/ldconfig -p -C etc/ld.so.cache").runCleanly("--required");

        assertTrue(cached.contains(entry(DRIVER, "libcuda.so.1")), cached);
        assertEquals(List.of(OWN), bundle.cached(CACHE));
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            /state.json         | ''
            /state.json         | {"bundle": "/absent"}
            /state.json         | {"annotations": {"bundle": "/bundle"}}
            /bundle/config.json | {"root": {"path": "rootfs"}
            /bundle/config.json | {"root": {"path": ""}}
            /bundle/config.json | {"root": {"path": "rootfs\\u0000"}}
            /bundle/config.json | {"root": {"path": "/"}}
            """)
    void withoutAContainersRootNothingIsWritten(String file, String json) throws IOException {
        bundle.host().file(file, json).file("/driver/libcuda.so.1", "");

        assertGivesUp("the container's root: cannot be entered", bundle.run("--libraries", "/driver"));
        bundle.runRefused("--libraries", "/driver");
    }

    @Test
    void textInTheConfigurationCannotPassForTheRoot() throws IOException {
        bundle.host().file("/bundle/config.json", """
                {"process": {"env": ["A=\\\\", "B=\\"}, \\"root\\": {\\"path\\": \\"/etc\\"}"]},
                 "root": {"path": "\\/bundle\\/a\\u0026\\"b\\u00e9\\u2028"},
                 "annotations": {"root": "/etc", "path": "/etc"}}
                """);

        String cached = bundle.before("ln -s rootfs $host/bundle/$'a&\"b\\xc3\\xa9\\xe2\\x80\\xa8'")
                .after("/sbin/ldconfig -p -C etc/ld.so.cache")
                .runCleanly();

        assertTrue(cached.contains(entry(DRIVER, "libcuda.so.1")), cached);
    }

    @Test
    void aDirectoryOfTheUsersKeepsItsOwnCacheWhichLdconfigCanStillReplace() throws IOException {
        bundle.host().file("/bundle/config.json", "{\"root\": {\"path\": \"/bundle/rootfs\"}}");
        bundle.after("/sbin/ldconfig -p -C etc/ld.so.cache");

        for (int start = 0; start < 2; start++) {
            assertTrue(bundle.runCleanly("--required").contains(entry(DRIVER, "libcuda.so.1")));
            assertEquals(List.of(OWN), bundle.cached(CACHE));
        }
        bundle.after("/sbin/ldconfig -r . -f /dev/null").runCleanly();
        assertEquals(List.of(), bundle.cached(CACHE));
    }

    @Test
    void aReadOnlyRootThatMayBeSharedIsCoveredAndNotWritten() throws IOException {
        Exec run = bundle.before("mount --rbind $root $root; mount -o remount,bind,ro $root")
                .after("/sbin/ldconfig -p -C etc/ld.so.cache")
                .run("--link", "a", "/b");

        assertTrue(run.out().contains(entry(DRIVER, "libcuda.so.1")), run.out());
        assertGivesUp("/b: this link, and any like it, was not made: the file system is read-only", run);
        assertFalse(Files.isSymbolicLink(bundle.path("/b")));
    }

    private void assertGivesUp(String reason, Exec run) throws IOException {
        assertTrue(run.err().startsWith("cdigen-hook: ") && run.err().contains(reason), run.err());
        assertEquals(List.of(OWN), bundle.cached(CACHE));
        assertEquals("ld.so.cache\n", Exec.run("ls", "-A", bundle.path("/etc")).requireSuccess());
    }
}
