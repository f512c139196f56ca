package dev.cdigen.linker;

import static dev.cdigen.linker.Roots.TRIPLET;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.cdigen.Cdi;
import dev.cdigen.finding.Finding;
import dev.cdigen.generate.GenerateOptions;
import dev.cdigen.generate.Loader;
import dev.cdigen.internal.host.Elf;
import dev.cdigen.spec.Spec;
import dev.cdigen.testing.FakeElf;
import dev.cdigen.testing.FakeHost;
import dev.cdigen.testing.Hosts;
import dev.cdigen.testing.Installed;
import java.io.IOException;
import java.util.List;
import java.util.Random;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class PredictionTest {
    private static final String GLIBC = "/nix/store/hhhh-glibc-2.40";
    private static final String LDCONFIG = "/nix/store/bbbb-glibc-2.40-bin/bin/ldconfig";
    private static final String LIBCUDA = "/driver/lib/libcuda.so.1";
    private static final String INCLUDE = "include ld.so.conf.d/*.conf\n";

    private final FakeHost host = FakeHost.create()
            .elf(LIBCUDA, FakeElf.library("libcuda.so.1", "libc.so.6"))
            .elf(GLIBC + "/lib/libc.so.6", FakeElf.library("libc.so.6").runpath("/another/build"))
            .file(LDCONFIG, "");
    private final Sketch unsafe = Sketch.unsafe("/driver", GLIBC, LDCONFIG);
    private final Sketch byName = new Sketch().mount(LIBCUDA, "/usr/lib/libcuda.so.1");

    private List<Finding> findings(Sketch sketch, Image image) throws IOException {
        return Linker.predict(host, sketch.spec(), "spec", image).findings();
    }

    private List<String> codes(Sketch sketch, FakeHost image) throws IOException {
        return findings(sketch, Image.at(image.root())).stream()
                .map(Finding::code)
                .toList();
    }

    private String report(Sketch sketch, FakeHost image) throws IOException {
        return findings(sketch, Image.at(image.root())).stream()
                .map(Finding::toString)
                .collect(Collectors.joining("\n"));
    }

    @Test
    void aCrashShowsItsChainAndBothFixes() throws IOException {
        host.file(LiveHost.HOOK, "00-nvcr-*.conf");

        assertEquals(
                "spec: error: every dynamic program in the image will die at start: libc.so.6 was the image's"
                        + " /usr/lib64/libc.so.6 and becomes the host's /nix/store/hhhh-glibc-2.40/lib/libc.so.6, which"
                        + " the loader finds through the cache that the update-ldcache hook rebuilds with the host's "
                        + LDCONFIG + ", which scans /nix/store/hhhh-glibc-2.40/lib because it is built into that"
                        + " ldconfig; use a spec from Cdi.generate with its default loader, or put the line /lib64 in"
                        + " the image's /etc/ld.so.conf.d/zz-image.conf [loader-foreign-libc]",
                report(unsafe, Roots.redHat(INCLUDE)));
    }

    @Test
    void todaysHookCrashesOnlyAnImageThatIncludesNoDropIns() throws IOException {
        assertEquals("", report(unsafe, Roots.redHat(INCLUDE)));
        assertTrue(report(unsafe, Roots.redHat(""))
                .endsWith("put the line /lib64 at the end of the image's /etc/ld.so.conf [loader-foreign-libc]"));
    }

    @Test
    void anIdenticalLibcIsHarmless() throws IOException {
        host.elf(GLIBC + "/lib/libc.so.6", FakeElf.library("libc.so.6"));

        assertEquals("", report(unsafe, Roots.redHat("/driver/lib\n")));
    }

    @Test
    void aRunPathIntoTheHostsGlibcMixesTwoBuilds() throws IOException {
        host.elf(LIBCUDA, FakeElf.library("libcuda.so.1", "libm.so.6").runpath(GLIBC + "/lib"))
                .elf(GLIBC + "/lib/libm.so.6", FakeElf.library("libm.so.6"));

        assertEquals(List.of("loader-mixed-libc"), codes(byName.mount(GLIBC), Roots.debian()));
    }

    @Test
    void aMountOverALinkShadowsItsTarget() throws IOException {
        FakeHost image = Roots.debian()
                .elf(TRIPLET + "/libmesa.so.0", FakeElf.library("libmesa.so.0"))
                .link("/opt/libgl.so", TRIPLET + "/libmesa.so.0");

        assertEquals(
                "spec: warning: libmesa.so.0 was the image's /usr/lib/x86_64-linux-gnu/libmesa.so.0 and becomes the"
                        + " host's /driver/lib/libcuda.so.1 at /lib/x86_64-linux-gnu/libmesa.so.0, which the loader"
                        + " finds through its built-in directory /lib/x86_64-linux-gnu; drop the mount at /opt/libgl.so"
                        + " from the spec, unless it is meant [image-library-shadowed]",
                report(byName.mount(LIBCUDA, "/opt/libgl.so"), image));
    }

    @Test
    void theFixForAShadowedLibraryFitsItsCause() throws IOException {
        Image image = Image.at(Roots.debian()
                .elf("/usr/lib/libx.so", FakeElf.library("libx.so"))
                .root());
        host.elf("/x/libx.so", FakeElf.library("libx.so"));
        Sketch linked = new Sketch().mount("/x").hook("create-symlinks", "--link", "/x/libx.so::/usr/lib/libx.so");
        Sketch earlier = new Sketch().mount("/x/libx.so", TRIPLET + "/libx.so");
        Sketch cached = new Sketch().mount("/x").hook("update-ldcache", "--folder", "/x");

        assertEquals(
                "drop the link or mount that changes /lib/libx.so from the spec, unless it is meant",
                findings(linked, image).get(0).fix());
        assertEquals(
                "drop the link or mount that brings /lib/x86_64-linux-gnu/libx.so from the spec, unless it is meant",
                findings(earlier, image).get(0).fix());
        assertEquals(
                "use a spec from Cdi.generate with its default loader, or put the line /lib in the image's"
                        + " /etc/ld.so.conf.d/00-image.conf",
                findings(cached, image).get(0).fix());
    }

    @Property(seed = "1", tries = 300)
    void anyTangleOfLinksAndMountsGivesAnAnswerOrAnObstacle(@ForAll long seed) throws IOException {
        List<String> paths = List.of(
                "/",
                "..",
                "/a",
                "/a/b",
                "/b",
                "a",
                "/lib",
                "/usr/lib/libx.so",
                "/etc",
                "/etc/ld.so.conf",
                "/bin/sh",
                "/driver",
                LIBCUDA,
                "/lib64/libcuda.so.1");
        Random random = new Random(seed);
        Supplier<String> any = () -> paths.get(random.nextInt(paths.size()));
        FakeHost image =
                Roots.debian().link("/a", any.get()).link("/b", any.get()).link("/usr/lib/libx.so", any.get());
        Sketch sketch = new Sketch()
                .mount("/driver", any.get())
                .mount(LIBCUDA, any.get())
                .hook("create-symlinks", "--link", any.get() + "::" + any.get())
                .hook("update-ldcache", "--folder", any.get());

        Prediction prediction = Linker.predict(host, sketch.spec(), "spec", Image.at(image.root()));

        assertEquals(
                new Library("/lib/x86_64-linux-gnu/libc.so.6", false, TRIPLET + "/libc.so.6"),
                prediction.before().get("libc.so.6"));
        assertTrue(prediction.after().containsKey("libc.so.6") || Outcome.of(prediction) != Outcome.OK);
    }

    @Test
    void aSpecsLibraryPathReplacesTheImages() throws IOException {
        FakeHost image = Roots.debian().elf("/app/libapp.so", FakeElf.library("libapp.so"));

        List<Finding> findings = findings(
                new Sketch().mount("/driver").env("LD_LIBRARY_PATH=/driver/lib"),
                Image.at(image.root()).withLibraryPath("/app"));

        assertEquals(
                List.of("image-library-lost"),
                findings.stream().map(Finding::code).toList());
        assertTrue(findings.get(0).fix().endsWith("add /app to the spec's LD_LIBRARY_PATH"));
    }

    @Test
    void aDriverWhereNoLoaderLooksIsMissing() throws IOException {
        assertEquals(
                "spec: error: libcuda.so.1 is not found: the spec mounts it at /driver/lib/libcuda.so.1, and the loader"
                        + " looks in the cache, /lib64, /usr/lib64; use a spec from Cdi.generate with its default"
                        + " loader, or add /driver/lib to the image's LD_LIBRARY_PATH [image-driver-missing]",
                report(new Sketch().mount("/driver"), Roots.redHat("")));
    }

    @Test
    void aMissingDependencyNamesWhatNeedsIt() throws IOException {
        host.elf(LIBCUDA, FakeElf.library("libcuda.so.1", "libstdc++.so.6"));

        assertEquals(
                "spec: error: /lib/libcuda.so.1 needs libstdc++.so.6, which is not in its run path or in"
                        + " /lib/x86_64-linux-gnu, /usr/lib/x86_64-linux-gnu, /lib, /usr/lib; install libstdc++.so.6 in"
                        + " the image [image-driver-missing]",
                report(byName, Roots.debian()));
    }

    @Test
    void aDriverForAnotherProcessorIsNamedAsSuch() throws IOException {
        host.elf(LIBCUDA, FakeElf.library("libcuda.so.1").machine(Elf.AARCH64));

        assertTrue(report(byName, Roots.debian()).contains("is built for another processor"));
    }

    @Test
    void mergeLeavesAloneAGlibcThatANixImageSharesWithTheHost() throws IOException {
        FakeHost nixos = Hosts.nixos(FakeHost.create());
        Spec spec =
                Installed.spec(Cdi.generate(nixos, GenerateOptions.defaults().withLoader(Loader.MERGE)), nixos);
        FakeHost image = FakeHost.create()
                .elf(Hosts.NIX_GLIBC + "/lib/ld-linux-x86-64.so.2", FakeElf.library("ld-linux-x86-64.so.2"));

        List<Finding> findings =
                Linker.predict(nixos, spec, "spec", Image.at(image.root())).findings();

        assertEquals(
                List.of("image-driver-missing"),
                findings.stream().map(Finding::code).toList());
        assertTrue(findings.get(0).fix().contains("withLoader(ENV)"), findings::toString);
    }

    @Test
    void aCachedStubIsStale() throws IOException {
        FakeHost image = Roots.cache(Roots.debian(), "/stubs/libcuda.so.1")
                .elf("/stubs/libcuda.so.1", FakeElf.library("libcuda.so.1"));

        assertEquals(
                "spec: error: libcuda.so.1 is not the host's but the image's /stubs/libcuda.so.1, which the loader"
                        + " finds through the image's /etc/ld.so.cache; remove /stubs/libcuda.so.1 from the image, or"
                        + " use Cdi.generate with GenerateOptions.withLoader(MERGE) [image-driver-stale]",
                report(byName, image));
    }

    @Test
    void muslNeedsAShim() throws IOException {
        assertEquals(List.of("image-musl"), codes(byName, Roots.alpine()));
        assertEquals(List.of(), codes(byName, Roots.alpine().elf("/lib/libgcompat.so.0", FakeElf.library(""))));
    }

    @Test
    void aStaticImageGetsANote() throws IOException {
        assertEquals(List.of("image-static"), codes(byName, FakeHost.create().elf("/bin/sh", FakeElf.library(""))));
    }

    @Test
    void whatStandsAtAMountsDestinationCanStopTheContainer() throws IOException {
        String path = "/usr/lib/libcuda.so.1";

        assertEquals(
                List.of("container-will-not-start"),
                codes(byName, Roots.debian().directory(path)));
        assertEquals(
                List.of("container-will-not-start"),
                codes(byName, Roots.debian().link(path, path)));
        assertEquals(
                List.of("mount-on-dangling-link"), codes(byName, Roots.debian().link(path, "libcuda.so.470")));
    }

    @ParameterizedTest
    @ValueSource(strings = {"no-separator", "a::/usr/lib", "a::/bin/sh/b", "a::/driver/lib/libcuda.so"})
    void aLinkThatCannotBeMadeStopsTheContainer(String link) throws IOException {
        Sketch sketch = byName.mount("/driver").hook("create-symlinks", "--link", link);

        assertEquals(List.of("container-will-not-start"), codes(sketch, Roots.debian()));
    }

    @Test
    void theImagesOwnLinksCanMakeALinkAndAMountMeet() throws IOException {
        Sketch sketch = byName.hook("create-symlinks", "--link", "x::/lib/libcuda.so.1");

        assertEquals(List.of(), Linker.check(host, sketch.spec(), "spec"));
        assertEquals(List.of("link-is-mount"), codes(sketch, Roots.debian()));
    }
}
