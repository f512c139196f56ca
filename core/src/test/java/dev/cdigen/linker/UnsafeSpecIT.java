package dev.cdigen.linker;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.cdigen.generate.Loader;
import dev.cdigen.spec.Spec;
import dev.cdigen.testing.FakeHost;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** The faults of other generators' specs, in real containers. The rig checks that the model foresees each. */
class UnsafeSpecIT {
    private static final String TRIPLET = "/usr/lib/x86_64-linux-gnu";
    private static final String LIBCUDA = TRIPLET + "/libcuda.so.550.54.14";
    private static final Spec UNSAFE = Sketch.unsafe(LiveHost.NIX_DRIVER, LiveHost.NIX_GLIBC, LiveHost.NIXOS.ldconfig())
            .spec();

    private final Rig rig;

    UnsafeSpecIT(@TempDir Path scratch) throws IOException {
        rig = new Rig(scratch);
    }

    @ParameterizedTest
    @CsvSource({"runc, RED_HAT_10, GLIBC_PRIVATE", "crun, RED_HAT_10, GLIBC_PRIVATE", "runc, DEBIAN, ''"})
    void theHostsGlibcKillsAnImageUntilItListsLib64(String runtime, Glibc hostGlibc, String symptom)
            throws IOException {
        FakeHost host = rig.hostWithOldHook(LiveHost.NIXOS);
        hostGlibc.install(host, LiveHost.NIX_GLIBC + "/lib");
        Path image = rig.image(LiveImage.UBI);

        Rig.Result crash = rig.run(host, UNSAFE, LiveImage.UBI, image, runtime);
        assertEquals(Outcome.CRASH, crash.outcome());
        // A glibc that is close to the image's finds all its symbols, and dies without a word.
        assertEquals(symptom.isEmpty(), crash.run().err().isEmpty(), crash.run().err());
        assertTrue(crash.run().err().contains(symptom), crash.run().err());
        String fix = crash.prediction().findings().get(0).fix();
        assertTrue(fix.endsWith("put the line /lib64 in the image's /etc/ld.so.conf.d/zz-image.conf"), fix);

        Spec ours = LiveHost.NIXOS.generate(host, Loader.MOUNTS);
        assertEquals(
                Outcome.OK, rig.run(host, ours, LiveImage.UBI, image, runtime).outcome());

        FakeHost.in(image).file("/etc/ld.so.conf.d/zz-image.conf", "/lib64\n");
        assertEquals(
                Outcome.OK, rig.run(host, UNSAFE, LiveImage.UBI, image, runtime).outcome());
    }

    @ParameterizedTest
    @CsvSource({"UBI, OK", "UBI_NO_INCLUDE, CRASH", "DEBIAN, OK"})
    void todaysHookStillCrashesAnImageWithNoInclude(LiveImage layout, Outcome expected) throws IOException {
        assertEquals(expected, run(rig.host(LiveHost.NIXOS), UNSAFE, layout).outcome());
    }

    @Test
    void aLineInLdSoConfCuresAnImageWithNoInclude() throws IOException {
        Path image = rig.image(LiveImage.UBI_NO_INCLUDE);
        Files.writeString(image.resolve("etc/ld.so.conf"), "/lib64\n", StandardOpenOption.APPEND);

        Rig.Result result = rig.run(rig.host(LiveHost.NIXOS), UNSAFE, LiveImage.UBI_NO_INCLUDE, image, "runc");

        // Programs start again, but the hook's drop-in for the driver is still never read.
        assertEquals(Outcome.MISS, result.outcome());
    }

    @ParameterizedTest
    @CsvSource({"DEBIAN, HARM", "DISTROLESS, OK", "OLD_DRIVER, HARM"})
    void theOldHookMovesASystemDirectoryAheadOfTheImagesOwn(LiveImage layout, Outcome expected) throws IOException {
        Spec spec = driver().hook("update-ldcache", "--folder", TRIPLET).spec();

        assertEquals(
                expected,
                run(rig.hostWithOldHook(LiveHost.DEBIAN), spec, layout).outcome());
    }

    @Test
    void aMountFollowsALinkAndCoversItsTarget() throws IOException {
        Spec spec = driver().mount(TRIPLET + "/libGLX_indirect.so.0").spec();

        assertEquals(
                Outcome.HARM,
                run(rig.host(LiveHost.DEBIAN), spec, LiveImage.DEBIAN).outcome());
    }

    @Test
    void aPathThatIsMountedAndLinkedIsBusy() throws IOException {
        Spec spec = driver().mount(LIBCUDA, TRIPLET + "/libcuda.so")
                .hook("create-symlinks", "--link", "libcuda.so.1::" + TRIPLET + "/libcuda.so")
                .spec();

        Rig.Result result = run(rig.host(LiveHost.DEBIAN), spec, LiveImage.DEBIAN);

        assertEquals(Outcome.STOP, result.outcome());
        assertTrue(
                result.run().err().contains("evice or resource busy"),
                result.run().err());
    }

    @ParameterizedTest
    @CsvSource({
        "/usr/lib/absent.so, /usr/lib/absent.so",
        LIBCUDA + ", /opt/app/lib",
        LIBCUDA + ", /probe/libcuda.so.1",
        LIBCUDA + ", /mnt/libcuda.so.1"
    })
    void aMountThatCannotBeMadeStopsTheContainer(String source, String destination) throws IOException {
        Spec spec = new Sketch()
                .mount("/usr/share/misc", "/mnt")
                .mount(source, destination)
                .spec();
        FakeHost host = rig.host(LiveHost.DEBIAN).directory("/usr/share/misc");

        assertEquals(Outcome.STOP, run(host, spec, LiveImage.DEBIAN).outcome());
    }

    private Rig.Result run(FakeHost host, Spec spec, LiveImage layout) throws IOException {
        return rig.run(host, spec, layout, rig.image(layout), "runc");
    }

    private static Sketch driver() {
        return new Sketch().mount(LIBCUDA).mount(TRIPLET + "/libnvidia-ptxjitcompiler.so.550.54.14");
    }
}
