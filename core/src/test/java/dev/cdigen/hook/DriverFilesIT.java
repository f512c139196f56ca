package dev.cdigen.hook;

import static dev.cdigen.hook.Bundle.DRIVER;
import static org.junit.jupiter.api.Assertions.assertEquals;

import dev.cdigen.testing.Exec;
import java.io.IOException;
import java.nio.file.Path;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** The driver's files at their own paths, among what the image, a volume or an earlier start has put there. */
class DriverFilesIT {
    private static final String OWN = "/usr/lib/x86_64-linux-gnu/nvidia";
    private static final String TREE = DRIVER + "/files";
    private static final String[] OPTIONS = {"--required", "--directory", OWN, "--directory", "/usr/lib/tegra"};

    private Bundle bundle;

    @BeforeEach
    void makeDriver(@TempDir Path scratch) throws IOException {
        bundle = new Bundle(scratch);
        bundle.image()
                .file(DRIVER + "/libcuda.so.1", "host\n")
                .file(TREE + OWN + "/libnvos.so", "host\n")
                .link(TREE + "/usr/lib/tegra", "x86_64-linux-gnu/nvidia")
                .file(TREE + "/lib/firmware/gsp.bin", "host\n")
                .link("/lib", "usr/lib");
    }

    @Test
    void aDirectoryThatTheImageLacksIsOneMountAndLeavesNothing() throws IOException {
        // The links are absolute, and these lines run outside the root.
        String seen = bundle.after("cat ." + OWN + "/* usr/lib/tegra/*; readlink usr/lib/firmware/gsp.bin")
                .runCleanly(OPTIONS);

        assertEquals("host\nhost\n" + TREE + "/lib/firmware/gsp.bin\n", seen);
        assertEquals("", Exec.run("ls", "-A", bundle.path(OWN)).requireSuccess());
    }

    @Test
    void itsMountsAreReadOnlyThoughTheRuntimeHasYetToMakeTheDriversSo() throws IOException {
        bundle.image().file("/usr/lib/firmware/gsp.bin", "image\n").directory("/nix/store");
        String files = "." + OWN + "/libnvos.so lib/firmware/gsp.bin run/opengl-driver/lib/libcuda.so.1";

        String seen = bundle.after("for file in " + files + "; do cat $file; [ ! -w $file ] || echo writable; done")
                .runCleanly(OPTIONS);

        assertEquals("host\nhost\nhost\n", seen);
    }

    @Test
    void aVolumeAddsALibraryToTheDriversDirectory() throws IOException {
        bundle.host().file("/libextra.so", "volume\n");

        String seen = bundle.before("mkdir -p .%1$s; >.%1$s/libextra.so; mount -B $host/libextra.so .%1$s/libextra.so"
                        .formatted(OWN))
                .after("cd ." + OWN + "; cat libextra.so; readlink libnvos.so; ls $root" + TREE + OWN)
                .runCleanly(OPTIONS);

        assertEquals("volume\n" + TREE + OWN + "/libnvos.so\nlibnvos.so\n", seen);
    }

    @Test
    void theDriversFileHidesTheImagesForThisStartAndAVolumeHidesBoth() throws IOException {
        bundle.host().file("/gsp.bin", "volume\n");
        bundle.image().file(OWN + "/libnvos.so", "image\n").file("/usr/lib/firmware/gsp.bin", "");

        String seen = bundle.before("mount -B $host/gsp.bin lib/firmware/gsp.bin")
                .after("cat ." + OWN + "/libnvos.so lib/firmware/gsp.bin")
                .runCleanly(OPTIONS);

        assertEquals("host\nvolume\n", seen);
        assertEquals("image\n", bundle.text(OWN + "/libnvos.so"));
    }

    @Test
    void theMountsThatAContainerOf020KeepsAreLeftAsTheyAre() throws IOException {
        bundle.before("mkdir -p .%1$s; mount -B .%2$s%1$s .%1$s".formatted(OWN, TREE))
                .runCleanly();
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "/usr/local/nvidia/lib64",
                "/usr/lib/x86_64-linux-gnu",
                "/usr/lib64",
                "/usr/lib/nvidia-cdi",
                "/listed"
            })
    void theEmptyFilesOfEarlierMountsGoAndOthersStay(String directory) throws IOException {
        bundle.image()
                .file("/etc/ld.so.conf", "/listed\n")
                .link(DRIVER + "/libcuda.so", "libcuda.so.1")
                .file(DRIVER + "/libnvidia-ml.so.1", "host\n")
                .file(DRIVER + "/libnvidia-cfg.so.1", "host\n")
                .file(directory + "/libcuda.so.570.86.15", "")
                .link(directory + "/libcuda.so.1", "libcuda.so.570.86.15")
                .link(directory + "/libcuda.so", "libcuda.so.1")
                .file(directory + "/libnvidia-ml.so.1", "")
                .file(directory + "/libnvidia-cfg.so.1", "the image's")
                .file(directory + "/libown.so.1", "");

        assertEquals(
                "libcuda.so.570.86.15\nlibnvidia-cfg.so.1\nlibown.so.1\n",
                bundle.after("cd ." + directory + "; LC_ALL=C ls -d lib*").runCleanly());
    }

    @Test
    void anEmptyFileInAVolumeIsHiddenAndNotRemoved() throws IOException {
        bundle.host().file("/volume/libcuda.so.1", "");

        String seen = bundle.before("mkdir -p usr/local/nvidia/lib64; mount -B $host/volume usr/local/nvidia/lib64")
                .after("cat usr/local/nvidia/lib64/libcuda.so.1")
                .runCleanly();

        assertEquals("host\n", seen);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            true                      | none  | host
            mount -t tmpfs tmpfs run  | tmpfs | host
            mount -B $host/run run    | bind  | ''
            """)
    void anImageBuiltWithNixFindsTheDriverInRunUnlessThatIsAVolume(String mount, String type, String found)
            throws IOException {
        bundle.image().directory("/nix/store").directory("/run");
        bundle.host().directory("/run").file("/bundle/config.json", """
                {"root": {"path": "rootfs"}, "mounts": [{"destination": "/run", "type": "%s"}]}""".formatted(type));

        Exec run = bundle.before(mount)
                .after("cat run/opengl-driver/lib/libcuda.so.1 2>/dev/null || true")
                .run("--required");

        assertEquals(found, run.out().strip(), run.err());
    }
}
