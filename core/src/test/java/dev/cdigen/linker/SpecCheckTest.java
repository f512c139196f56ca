package dev.cdigen.linker;

import static org.junit.jupiter.api.Assertions.assertEquals;

import dev.cdigen.finding.Finding;
import dev.cdigen.spec.Spec;
import dev.cdigen.testing.FakeElf;
import dev.cdigen.testing.FakeHost;
import dev.cdigen.testing.Planted;
import dev.cdigen.testing.Project;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class SpecCheckTest {
    private static final String GLIBC = "/nix/store/hhhh-glibc";

    private final FakeHost host = FakeHost.create()
            .elf("/driver/lib/libcuda.so.1", FakeElf.library("libcuda.so.1"))
            .elf(GLIBC + "/lib/libc.so.6", FakeElf.library("libc.so.6"));

    private List<String> codes(Sketch sketch) throws IOException {
        return Linker.check(host, sketch.spec(), "spec").stream()
                .map(Finding::code)
                .toList();
    }

    @ParameterizedTest
    @ValueSource(strings = {GLIBC, GLIBC + "/lib", GLIBC + "/lib/libc.so.6", "/nix"})
    void aMountedLibcIsForeignOnlyBesideTheCacheHook(String path) throws IOException {
        host.file(GLIBC + "/bin/ldconfig", "\0" + GLIBC + "/lib/\0");
        Sketch sketch = new Sketch().mount("/driver").mount(path);

        assertEquals(List.of(), codes(sketch));
        assertEquals(
                List.of("loader-foreign-libc"),
                codes(sketch.hook("update-ldcache", "--ldconfig-path=" + GLIBC + "/bin/ldconfig")));
    }

    @Test
    void aRunPathIsMixedOnlyIfItsGlibcIsMounted() throws IOException {
        host.elf("/driver/lib/libcuda.so.1", FakeElf.library("libcuda.so.1").runpath(GLIBC + "/lib"));

        assertEquals(List.of(), codes(new Sketch().mount("/driver")));
        assertEquals(
                List.of("loader-mixed-libc"),
                codes(new Sketch().mount("/driver").mount(GLIBC)));
    }

    @ParameterizedTest
    @ValueSource(strings = {"--link a::/etc/icd.json", "--link=a::/etc//icd.json", "-link b::/c,a::/etc/icd.json"})
    void aLinkOnAMountIsFoundInAnySpellingEvenForAnotherHost(String arguments) throws IOException {
        Sketch sketch = new Sketch().mount("/absent/icd.json", "/etc/icd.json");

        assertEquals(
                List.of("link-is-mount"), codes(sketch.hook(("hook create-symlinks " + arguments).split(" ", -1))));
    }

    @ParameterizedTest
    @CsvSource({"h100, 1.20.0", "jetson-orin, 1.20.0", "jetson-orin, 1.17.3"})
    void healthySpecsOfNvidiaCtkEarnNothing(String name, String release) throws IOException {
        Path sample = Project.sample("hosts/" + name);
        Spec spec = Spec.parse(Files.readString(sample.resolve("nvidia-ctk-" + release + ".json")), "spec.json");

        assertEquals(List.of(), Linker.check(Planted.host(sample), spec, "spec.json"));
    }
}
