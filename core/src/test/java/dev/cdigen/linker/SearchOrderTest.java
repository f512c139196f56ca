package dev.cdigen.linker;

import static dev.cdigen.linker.Roots.LOADER;
import static dev.cdigen.linker.Roots.TRIPLET;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;

import dev.cdigen.finding.CdiException;
import dev.cdigen.internal.elf.LdSoCache;
import dev.cdigen.internal.host.Elf;
import dev.cdigen.testing.FakeCache;
import dev.cdigen.testing.FakeElf;
import dev.cdigen.testing.FakeHost;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;

class SearchOrderTest {
    private static final String NAME = "libx.so.1";
    private static final FakeElf LIBRARY = FakeElf.library(NAME);

    private final FakeHost image = Roots.debian();

    private static Prediction predict(Image image, Sketch sketch) throws IOException {
        return Linker.predict(FakeHost.create(), sketch.spec(), "spec", image);
    }

    private static String found(Image image) throws IOException {
        Library library = predict(image, new Sketch()).before().get(NAME);
        return library == null ? "nothing" : library.path();
    }

    private static String found(FakeHost image) throws IOException {
        return found(Image.at(image.root()));
    }

    @Test
    void rpathThenLibraryPathThenRunpathThenTheCacheThenBuiltIns() throws IOException {
        Stream.of("/rpath", "/env", "/runpath", "/cached", TRIPLET).forEach(at -> image.elf(at + "/" + NAME, LIBRARY));
        Roots.cache(image, "/cached/" + NAME)
                .elf("/old", FakeElf.program(LOADER).rpath("/rpath"))
                .elf("/new", FakeElf.program(LOADER).rpath("/rpath").runpath("/runpath"));
        Image plain = Image.at(image.root());

        assertEquals("/rpath/libx.so.1", found(plain.withProgram("/old").withLibraryPath("/env")));
        assertEquals("/env/libx.so.1", found(plain.withProgram("/new").withLibraryPath(":lib:/env")));
        assertEquals("/runpath/libx.so.1", found(plain.withProgram("/new")));
        assertEquals("/cached/libx.so.1", found(plain));
        assertEquals("/lib/x86_64-linux-gnu/libx.so.1", found(image.remove("/etc/ld.so.cache")));
    }

    @ParameterizedTest
    @CsvSource({"true, /app/lib/libx.so.1", "false, nothing"})
    void dependenciesInheritRpathButNotRunpath(boolean rpath, String expected) throws IOException {
        FakeElf program = FakeElf.program(LOADER, "liba.so");
        image.elf("/app/lib/liba.so", FakeElf.library("liba.so", NAME))
                .elf("/app/lib/" + NAME, LIBRARY)
                .elf("/app/bin/app", rpath ? program.rpath("$ORIGIN/../lib") : program.runpath("${ORIGIN}/../lib"))
                .link("/bin/sh", "/app/bin/app");

        assertEquals(expected, found(image));
    }

    @Test
    void onlyTheFirstCacheEntryIsTried() throws IOException {
        Roots.cache(image, "/gone/" + NAME, "/second/" + NAME).elf("/second/" + NAME, LIBRARY);

        assertEquals("nothing", found(image));
    }

    @Test
    void anotherProcessorsLibraryIsPassedOverButAnEmptyFileEndsTheSearch() throws IOException {
        image.elf("/usr/lib/" + NAME, LIBRARY);

        assertEquals(
                "/lib/libx.so.1",
                found(image.elf(TRIPLET + "/" + NAME, FakeElf.library(NAME).i386())));
        assertEquals("nothing", found(image.file(TRIPLET + "/" + NAME, "")));
    }

    @ParameterizedTest
    @EnumSource
    void anArmImageWithNoShellUsesItsOwnCacheEntriesAndDirectories(FakeCache.Format format) throws IOException {
        List<LdSoCache.Entry> entries = List.of(
                new LdSoCache.Entry(NAME, "/x86/" + NAME, FakeCache.X86_64, 0),
                new LdSoCache.Entry(NAME, "/arm/" + NAME, FakeCache.AARCH64, 0));
        FakeHost arm = FakeHost.create()
                .file("/etc/debian_version", "")
                .file("/etc/ld.so.cache", FakeCache.of(format, entries), "rw-r--r--");
        Stream.of("/lib/ld-linux-aarch64.so.1", "/arm/" + NAME, "/usr/lib/aarch64-linux-gnu/" + NAME)
                .forEach(path -> arm.elf(path, FakeElf.library("").machine(Elf.AARCH64)));

        assertEquals("/arm/libx.so.1", found(arm));
        assertEquals("/usr/lib/aarch64-linux-gnu/libx.so.1", found(arm.remove("/etc/ld.so.cache")));
    }

    @Test
    void builtInDirectoriesAreReadFromTheLoaderItself() throws IOException {
        String loader = "\0/proc/self/exe\0/../\0/usr/lib/locale\0/opt/yocto/lib/\0/usr/lib/\0";
        image.file(TRIPLET + "/ld-linux-x86-64.so.2", loader).elf("/opt/yocto/lib/" + NAME, LIBRARY);

        assertEquals("/opt/yocto/lib/libx.so.1", found(image.elf(TRIPLET + "/" + NAME, LIBRARY)));
    }

    @Test
    void muslsPathFileReplacesItsDefaults() throws IOException {
        FakeHost alpine = Roots.alpine().elf("/usr/local/lib/" + NAME, LIBRARY).elf("/opt/" + NAME, LIBRARY);

        assertEquals("/usr/local/lib/libx.so.1", found(alpine));
        assertEquals("/opt/libx.so.1", found(alpine.file("/etc/ld-musl-x86_64.path", "/lib\n/none:/opt\n")));
    }

    @Test
    void ldconfigTakesTheFirstDirectoryAndTheHighestVersionInIt() throws IOException {
        image.file("/etc/ld.so.conf", "/a\n/b\n")
                .elf("/a/libx.so.1.9", LIBRARY)
                .elf("/a/libx.so.1.10", LIBRARY)
                .link("/a/" + NAME, "libx.so.1.9")
                .link("/a/libx.so", NAME)
                .elf("/b/libx.so.1.11", LIBRARY);

        Map<String, Library> after = predict(Image.at(image.root()), new Sketch().hook("update-ldcache"))
                .after();

        assertEquals(new Library("/a/libx.so.1", false, "/a/libx.so.1.10"), after.get(NAME));
        assertEquals(new Library("/a/libx.so", false, "/a/libx.so.1.10"), after.get("libx.so"));
    }

    @Test
    void linksNeverLeadOutOfTheImage(@TempDir Path scratch) throws IOException {
        FakeHost.in(scratch).elf("/outside/" + NAME, LIBRARY);
        Path root = Files.createDirectory(scratch.resolve("image"));
        FakeHost onDisk = FakeHost.in(root).elf("/bin/sh", FakeElf.program(LOADER));

        assertEquals("nothing", found(onDisk.link("/usr/lib64", scratch + "/outside")));
        assertEquals("nothing", found(onDisk.link("/usr/lib64", "../../outside")));
        assertEquals("/usr/lib64/libx.so.1", found(onDisk.elf("/outside/" + NAME, LIBRARY)));
    }

    @Test
    void aProgramThatTheImageLacksIsRefused() {
        CdiException refusal = assertThrows(
                CdiException.class, () -> found(Image.at(image.root()).withProgram("/app")));

        assertEquals(
                "/app: error: the image has no ELF program of this name; name one by its full path in the image"
                        + " [option-invalid]",
                refusal.getMessage());
    }
}
