package dev.cdigen.hook;

import static dev.cdigen.hook.Bundle.CACHE;
import static dev.cdigen.hook.Bundle.DRIVER;
import static dev.cdigen.hook.Bundle.entry;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.cdigen.testing.Exec;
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

/** Libraries that an image leaves to the {@code ldconfig} of NVIDIA's hook, and caches that a power cut has spoilt. */
class UncachedLibrariesIT {
    private static final String SYSTEM = "/usr/lib/x86_64-linux-gnu";
    private static final String LOCAL = "/usr/local/lib";
    private static final String LIBC = entry(SYSTEM, "libc.so.6");
    private static final String LIBCUDA = entry(DRIVER, "libcuda.so.1");

    private Bundle bundle;
    private Compiler compiler;

    @BeforeEach
    void makeImage(@TempDir Path scratch) throws IOException {
        bundle = new Bundle(scratch);
        compiler = new Compiler(scratch, "gcc");
        bundle.image()
                .file("/etc/ld.so.conf", "include ld.so.conf.d/*.conf # Relative, as Red Hat's.\n")
                .file("/etc/ld.so.conf.d/b.conf", LOCAL + "\n" + SYSTEM + "\n")
                .file("/etc/ld.so.conf.d/a.conf", "# A volume\r\n  /opt/lib/ \r\n")
                .file("/etc/ld.so.conf.d/c.conf.off", "/off\n");
        add(SYSTEM + "/libc.so.6", "libc.so.6");
        ldconfig();
    }

    @Test
    void theCacheGetsWhatLdconfigWouldFind() throws IOException {
        add(LOCAL + "/libown.so.1", "libown.so.1");
        add("/opt/lib/libown.so.1", "libown.so.1");
        add(LOCAL + "/libdev.so.2.0", "libdev.so.2");
        add("/off/liboff.so.1", "liboff.so.1");
        add(LOCAL + "/libcuda.so.470.57", "libcuda.so.1");
        bundle.image()
                .link(LOCAL + "/libdev.so.2", "libdev.so.2.0")
                .link(LOCAL + "/libdev.so", "libdev.so.2")
                .file(LOCAL + "/libscript.so", "INPUT(-lc)");

        bundle.before("mkfifo ." + LOCAL + "/libpipe.so").runCleanly();

        assertEquals(
                List.of(
                        entry("/opt/lib", "libown.so.1"),
                        entry(LOCAL, "libdev.so.2"),
                        entry(LOCAL, "libdev.so"),
                        LIBCUDA,
                        LIBC),
                bundle.cached(CACHE));
    }

    @ParameterizedTest
    @ValueSource(strings = {LOCAL, SYSTEM})
    void aLibraryWithoutItsLinkIsCachedForAsLongAsItIsThere(String directory) throws IOException {
        add(directory + "/libown.so.1.9", "libown.so.1");
        add(directory + "/libown.so.1.10", "libown.so.1");
        bundle.before("touch -d '1 hour ago' etc/ld.so.cache").runCleanly();
        assertEquals(
                List.of("libown.so.1 (libc6,x86-64) => " + directory + "/libown.so.1.10", LIBCUDA, LIBC),
                bundle.cached(CACHE));

        bundle.image().remove(directory + "/libown.so.1.10");
        bundle.before("").runCleanly();
        assertTrue(bundle.cached(CACHE).get(0).endsWith("/libown.so.1.9"));

        bundle.image().remove(directory + "/libown.so.1.9");
        bundle.runCleanly();
        assertEquals(List.of(LIBCUDA, LIBC), bundle.cached(CACHE));
    }

    @ParameterizedTest
    @ValueSource(strings = {"true", "rm etc/ld.so.cache"})
    void noNameThatTheLoaderFindsChangesAndNoPartOfASecondGlibcIsAdded(String cache) throws IOException {
        for (String name : List.of("libc.so.6", "libmvec.so.1")) {
            add("/opt/lib/" + name, name);
        }
        add(LOCAL + "/libc-2.40.so", "libc.so.6");
        add(LOCAL + "/libz.so.1", "libz.so.1");
        add(SYSTEM + "/libz.so.1", "libz.so.1");

        bundle.before("touch -d '1 hour ago' etc/ld.so.cache; " + cache).runCleanly();

        assertEquals(List.of(entry(SYSTEM, "libz.so.1"), LIBCUDA, LIBC), bundle.cached(CACHE));
    }

    @ParameterizedTest
    @CsvSource({"0", "4096"})
    void aCacheThatAPowerCutSpoiltIsBuiltAgainAsLdconfigBuiltIt(int zeros) throws IOException {
        add(LOCAL + "/libz.so.1", "libz.so.1");
        add(SYSTEM + "/libz.so.1", "libz.so.1");
        Files.write(bundle.path(CACHE), new byte[zeros]);

        for (int start = 0; start < 2; start++) {
            bundle.runCleanly();
            assertEquals(List.of(entry(LOCAL, "libz.so.1"), LIBCUDA, LIBC), bundle.cached(CACHE));
        }
    }

    @Test
    void aNewCacheIsSentToTheDiskBeforeItGetsItsNameAndAnEqualOneIsNotWritten() throws IOException {
        bundle.program("strace", "-o", "/bundle/rootfs/trace", "-e", "fadvise64,renameat", "-z", "/hook")
                .after("cut -d'(' -f1 trace");

        assertEquals("fadvise64\nrenameat\n", bundle.runCleanly().replaceAll("(?m)^\\W.*\n", ""));
        assertEquals("", bundle.runCleanly().replaceAll("(?m)^\\W.*\n", ""));
    }

    private void add(String path, String soname) {
        bundle.image().file(path, compiler.library(soname), "rwxr-xr-x");
    }

    private void ldconfig() throws IOException {
        Exec.run("/sbin/ldconfig", "-r", bundle.path("/"), "-f", "/dev/null", SYSTEM)
                .requireSuccess();
    }
}
