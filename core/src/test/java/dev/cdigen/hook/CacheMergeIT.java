package dev.cdigen.hook;

import static dev.cdigen.hook.Bundle.CACHE;
import static dev.cdigen.hook.Bundle.DRIVER;
import static dev.cdigen.hook.Bundle.entry;
import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.cdigen.internal.elf.LdSoCache;
import dev.cdigen.testing.Exec;
import dev.cdigen.testing.FakeCache;
import dev.cdigen.testing.Project;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.TreeMap;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Real loaders judge the merge: the driver's names lead to the driver, and every other name leads where it did. */
class CacheMergeIT {
    private static final String EXECUTABLE = "rwxr-xr-x";
    private static final List<String> PIECES = List.of("cuda", "nv", "GL", "-", "_", "a", "z", "1", "9", "10");
    private static final List<String> FOR_SOME_PROCESSORS = List.of(
            "/second/tls",
            "/first/glibc-hwcaps/x86-64-v2",
            "/first/glibc-hwcaps/x86-64-v3",
            "/second/glibc-hwcaps/x86-64-v4");

    @TempDir
    Path scratch;

    private Bundle bundle;

    @BeforeEach
    void makeBundle() throws IOException {
        bundle = new Bundle(scratch);
    }

    @ParameterizedTest(name = "glibc {0}, format {1}")
    @CsvSource({
        "2.17, old", "2.17, compat", "2.17, new",
        "2.34, old", "2.34, compat", "2.34, new",
        "2.36, old", "2.36, compat", "2.36, new",
        "2.39, old", "2.39, compat", "2.39, new"
    })
    void everyOtherNameResolvesAsBefore(String glibc, String format) throws IOException {
        Random random = new Random((glibc + format).hashCode());
        Compiler compiler = new Compiler(scratch, "gcc");
        List<String> names = names(random);
        List<String> driver = names.subList(0, 40);
        // The old format has no room for variants, and some releases of ldconfig write rubbish when they meet one
        // there.
        boolean withVariants = format.equals("new")
                || (format.equals("compat") && List.of("2.17", "2.39").contains(glibc));
        // The image has half of the driver's names too.
        for (String name : names.subList(20, names.size())) {
            for (int copies = 1 + random.nextInt(2); copies > 0; copies--) {
                install(compiler, random.nextBoolean() ? "/first" : "/second", name);
            }
            while (withVariants && random.nextInt(3) == 0) {
                install(compiler, FOR_SOME_PROCESSORS.get(random.nextInt(FOR_SOME_PROCESSORS.size())), name);
            }
        }
        driver.forEach(name -> install(compiler, DRIVER, name));
        Path sysroot = glibc.equals("2.36")
                ? Path.of("/")
                : Project.TOOLS.resolve("glibc-" + glibc + "/x86_64-conda-linux-gnu/sysroot");
        installLoader(sysroot.resolve("lib64/ld-linux-x86-64.so.2"), compiler, names);
        bundle.image().file("/etc/ld.so.conf", "/first\n/second\n");
        Exec.run(sysroot.resolve("sbin/ldconfig"), "-r", bundle.path("/"), "-c", format)
                .requireSuccess();
        Map<String, String> expected = resolved();
        assertFalse(names.stream().skip(20).map(expected::get).anyMatch("not found"::equals), "before the merge");
        if (format.equals("new") && !glibc.equals("2.17")) {
            assertTrue(expected.toString().contains("glibc-hwcaps"), "this processor has no x86-64-v2");
        }
        driver.forEach(name -> expected.put(name, DRIVER + "/" + name));

        bundle.runCleanly();

        Map<String, String> found = resolved();
        assertEquals(
                List.of(),
                names.stream()
                        .filter(name -> !expected.get(name).equals(found.get(name)))
                        .map(name -> name + ": " + found.get(name) + " in place of " + expected.get(name))
                        .toList());
    }

    @Test
    void ldconfigListsTheDriverBesideThisMachinesLibraries() throws IOException {
        bundle.image().file(CACHE, Files.readAllBytes(Path.of(CACHE)), "rw-r--r--");
        List<String> before = new ArrayList<>(bundle.cached(CACHE));
        before.removeIf(line -> line.startsWith("libcuda.so.1 (libc6,x86-64)"));

        bundle.runCleanly();

        List<String> after = new ArrayList<>(bundle.cached(CACHE));
        assertTrue(after.remove(entry(DRIVER, "libcuda.so.1")));
        assertEquals(before, after);
    }

    @Test
    void aSecondRunChangesNothing() throws IOException {
        bundle.image().file(CACHE, FakeCache.of("/lib/libz.so.1"), "rw-r--r--");
        bundle.runCleanly();
        byte[] once = Files.readAllBytes(bundle.path(CACHE));

        bundle.runCleanly();

        assertArrayEquals(once, Files.readAllBytes(bundle.path(CACHE)));
    }

    @ParameterizedTest
    @ValueSource(strings = {"true", "mkdir etc", "mkdir etc; touch etc/ld.so.cache", "umask 077; chmod 700 . usr"})
    void anImageWithoutACacheGetsOneThatEveryUserCanRead(String image) throws IOException {
        bundle.image().file(DRIVER + "/README", "").link(DRIVER + "/libcuda.so", "libcuda.so.1");

        assertEquals(
                "755\n644\n",
                bundle.before(image).after("stat -c %a etc ." + CACHE).runCleanly());

        assertEquals(List.of(entry(DRIVER, "libcuda.so.1"), entry(DRIVER, "libcuda.so")), bundle.cached(CACHE));
    }

    @Test
    void theDriverIsFoundWhereTheImagesLinkSentItsMount() throws IOException {
        bundle.before("mv usr/lib elsewhere; ln -s /elsewhere usr/lib").runCleanly();

        assertEquals(List.of(entry(DRIVER, "libcuda.so.1")), bundle.cached(CACHE));
    }

    @Test
    void eachGlibcThatNixBuiltGetsACacheOfItsOwn() throws IOException {
        bundle.image()
                .file("/nix/store/aa-glibc-2.39-52/lib/ld-linux-x86-64.so.2", "")
                .file("/nix/store/bb-glibc-2.40-66/lib/ld-linux-x86-64.so.2", "")
                .directory("/nix/store/cc-glibc-locales-2.40/lib");

        bundle.before("chmod -R a-w nix").runCleanly();

        for (String glibc : List.of("/nix/store/aa-glibc-2.39-52", "/nix/store/bb-glibc-2.40-66")) {
            assertEquals(List.of(entry(DRIVER, "libcuda.so.1")), bundle.cached(glibc + CACHE));
        }
        assertFalse(Files.exists(bundle.path("/nix/store/cc-glibc-locales-2.40/etc")));
    }

    @Test
    void anI386LoaderFindsTheSecondDirectory() throws IOException {
        Compiler compiler = new Compiler(scratch, "gcc", "-m32");
        install(compiler, "/first", "libcuda.so.1");
        install(compiler, "/first", "libown.so.1");
        install(compiler, "/driver32", "libcuda.so.1");
        installLoader(
                Path.of("/usr/i686-linux-gnu/lib/ld-linux.so.2"), compiler, List.of("libcuda.so.1", "libown.so.1"));
        Exec.run("/sbin/ldconfig", "-r", bundle.path("/"), "/first").requireSuccess();

        bundle.runCleanly();
        assertEquals(Map.of("libcuda.so.1", "/first/libcuda.so.1", "libown.so.1", "/first/libown.so.1"), resolved());

        bundle.runCleanly("--libraries32", "/driver32");
        assertEquals(Map.of("libcuda.so.1", "/driver32/libcuda.so.1", "libown.so.1", "/first/libown.so.1"), resolved());
        assertEquals(entry(DRIVER, "libcuda.so.1"), bundle.cached(CACHE).get(1));
    }

    @Test
    void theAarch64HookServesAnAarch64Loader() throws IOException {
        Compiler compiler = new Compiler(scratch, "aarch64-linux-gnu-gcc-12");
        List<LdSoCache.Entry> entries = new ArrayList<>();
        for (String name : List.of("libown.so.1", "libnvidia-ml.so.1", "libcuda.so.1")) {
            install(compiler, "/first", name);
            entries.add(new LdSoCache.Entry(name, "/first/" + name, FakeCache.AARCH64, 0));
        }
        install(compiler, DRIVER, "libnvidia-ml.so.1");
        install(compiler, "/compat", "libcuda.so.1");
        installLoader(
                Path.of("/usr/aarch64-linux-gnu/lib/ld-linux-aarch64.so.1"),
                compiler,
                entries.stream().map(LdSoCache.Entry::name).toList());
        bundle.host().file("/hook", Bundle.shipped("aarch64"), EXECUTABLE);
        bundle.image()
                .file(CACHE, FakeCache.of(FakeCache.Format.COMPAT, entries), "rw-r--r--")
                .file("/compat/libcuda.so.1.1", compiler.libraryWithNote("{\"CUDA version\":\"13.2\"}"), EXECUTABLE)
                .file("/qemu", Files.readAllBytes(Path.of("/usr/bin/qemu-aarch64-static")), EXECUTABLE);

        String profile = bundle.program("qemu-aarch64-static", "/hook")
                .after("cat ." + GpuVisibilityIT.PROFILE)
                .before("mknod dev/nvidia2 c 1 3")
                .runCleanly("--compat", "/compat", "--cuda-version", "12.6", "--limit-gpus", "--link", "a", "/b/c");

        assertEquals(
                Map.of(
                        "libown.so.1", "/first/libown.so.1",
                        "libnvidia-ml.so.1", DRIVER + "/libnvidia-ml.so.1",
                        "libcuda.so.1", "/compat/libcuda.so.1"),
                resolved("/qemu"));
        assertTrue(profile.contains(",0x8]"));
        assertEquals(Path.of("a"), Files.readSymbolicLink(bundle.path("/b/c")));
    }

    /** Names that lie close together in a cache's order. To glibc, whose numbers wrap around, 4294967295 is below 7. */
    private static List<String> names(Random random) {
        Set<String> names = new LinkedHashSet<>(List.of("libcuda.so.1", "libstd-4294967295.so"));
        while (names.size() < 150) {
            StringBuilder name = new StringBuilder("lib");
            random.ints(1 + random.nextInt(3), 0, PIECES.size()).forEach(piece -> name.append(PIECES.get(piece)));
            names.add(name + List.of(".so", ".so.1", ".so.2", ".so.10").get(random.nextInt(4)));
        }
        names.add("libstd-7.so");
        return List.copyOf(names);
    }

    private void install(Compiler compiler, String directory, String name) {
        bundle.image().file(directory + "/" + name, compiler.library(name), EXECUTABLE);
    }

    private void installLoader(Path loader, Compiler compiler, List<String> needed) throws IOException {
        bundle.image()
                .directory("/etc")
                .file("/loader", Files.readAllBytes(loader), EXECUTABLE)
                .file("/program", compiler.libraryThatNeeds(needed), EXECUTABLE);
    }

    /** Asks the image's loader where each name leads, as {@code ldd} does. */
    private Map<String, String> resolved(String... emulator) throws IOException {
        List<Object> line =
                new ArrayList<>(List.of("env", "-i", "LD_TRACE_LOADED_OBJECTS=1", "/bin/busybox", "chroot"));
        line.add(bundle.path("/"));
        line.addAll(List.of(emulator));
        line.addAll(List.of("/loader", "/program"));
        Map<String, String> paths = new TreeMap<>();
        Exec.run(line.toArray())
                .requireSuccess()
                .lines()
                .map(answer -> answer.strip().split(" => | \\(0x", -1))
                .filter(parts -> parts[0].startsWith("lib"))
                .forEach(parts -> paths.put(parts[0], parts[1]));
        return paths;
    }
}
