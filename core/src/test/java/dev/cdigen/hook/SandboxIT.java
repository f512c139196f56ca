package dev.cdigen.hook;

import static dev.cdigen.hook.Bundle.CACHE;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.cdigen.testing.Exec;
import dev.cdigen.testing.FakeCache;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class SandboxIT {
    private static final int KILLED_BY_SECCOMP = 128 + 31;

    @TempDir
    Path scratch;

    @Test
    void theSandboxHasNoPrivilegesAndCannotOpenAFileToWrite() throws IOException {
        Path probe = scratch.resolve("probe");
        Compiler.run(
                Compiler.filesOf("hook").stream()
                        .filter(file -> !file.endsWith("/main.c"))
                        .toList(),
                "gcc-12",
                "-ffreestanding",
                "-nostdlib",
                "-static",
                "-I" + Compiler.SOURCES,
                "-o",
                probe,
                Compiler.TEST_SOURCES.resolve("sandbox_probe.c"));

        Exec asRoot = Exec.run("setpriv", "--groups=0,44", probe);
        Exec withOneUser = Exec.run("unshare", "--map-root-user", probe);

        for (Exec run : List.of(asRoot, withOneUser)) {
            assertEquals(KILLED_BY_SECCOMP, run.exitCode(), run.err());
            assertTrue(run.out().contains("CapPrm:\t0000000000000000\nCapEff:\t0000000000000000\n"), run.out());
            assertTrue(run.out().contains("NoNewPrivs:\t1\n"), run.out());
        }
        assertEquals(
                List.of("Uid: 65534 65534 65534 65534", "Gid: 65534 65534 65534 65534", "Groups:"),
                asRoot.out()
                        .lines()
                        .filter(line -> line.matches("(Uid|Gid|Groups):.*"))
                        .map(line -> line.replace('\t', ' ').strip())
                        .toList());
    }

    @Test
    void theChildShedsEverythingBeforeItGoesWhereTheImageLeads() throws IOException {
        Bundle bundle = new Bundle(scratch).program("strace", "-f", "-o", "/bundle/rootfs/trace", "/hook");
        bundle.image().file(CACHE, FakeCache.of("/lib/libz.so.1"), "rw-r--r--").file("/compat/libcuda.so.590.1", "ELF");

        bundle.runCleanly("--compat", "/compat");

        String trace = bundle.text("/trace");
        int previous = 0;
        for (String step : List.of(
                "chroot(",
                "clone(",
                "close_range(0,",
                "setresuid(",
                "capset(",
                "PR_SET_SECCOMP",
                "AT_FDCWD, \"/compat\"")) {
            assertTrue(trace.indexOf(step) > previous, step + " is missing or early in\n" + trace);
            previous = trace.indexOf(step);
        }
        assertFalse(trace.substring(trace.indexOf("chroot(")).matches("(?s).* (execve|read|pread64)\\(.*"), trace);
    }
}
