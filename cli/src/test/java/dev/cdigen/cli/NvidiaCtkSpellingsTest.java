package dev.cdigen.cli;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertNotEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.cdigen.spec.Mount;
import dev.cdigen.spec.Spec;
import dev.cdigen.testing.Golden;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Command lines that were written for {@code nvidia-ctk}. */
class NvidiaCtkSpellingsTest {
    private static final Path JETSON = Golden.DIRECTORY.resolve("jetson-orin/host.json");
    private static final Path SERVER = Golden.DIRECTORY.resolve("multi-gpu-mig/host.json");

    @ParameterizedTest
    @ValueSource(strings = {"--device", "--devices", "--device-ids"})
    void aliasChoosesDevices(String flag) {
        Run chosen = Run.cdi("generate", "--snapshot", SERVER, flag, "1");

        assertEquals(0, chosen.exitCode());
        assertEquals(Run.cdi("generate", "--snapshot", SERVER, "--device-id", "1"), chosen);
    }

    @Test
    void quietDropsNotesButNotWhatFails() {
        Run plain = Run.cdi("generate", "--snapshot", JETSON);

        assertNotEquals("", plain.err());
        assertEquals(new Run(0, plain.out(), ""), Run.cdi("--quiet", "cdi", "generate", "--snapshot", JETSON));
        assertEquals(plain, Run.cdi("-d", "cdi", "generate", "--snapshot", JETSON));
        Run strict = Run.cdi("generate", "--snapshot", JETSON, "--quiet", "--strict", "--exclude", "nothing");
        assertEquals(
                List.of(1, 1L), List.of(strict.exitCode(), strict.err().lines().count()));
    }

    @Test
    void transformReadsAPipeOrAFileAndWritesEither(@TempDir Path directory) throws IOException {
        String spec = Run.cdi("generate", "--snapshot", JETSON).out();
        Path file = directory.resolve("moved.yaml");

        Run there = Run.piping(spec, "transform", "root", "--from", "/usr", "--to", "/host/usr", "--output", file);
        Run back = Run.cdi("cdi", "transform", "root", "--input", file, "--from", "/host", "--format", "json");

        assertEquals(new Run(0, "changed " + file + "\n", ""), there);
        assertTrue(Spec.read(file).edits().mounts().stream()
                .map(Mount::hostPath)
                .anyMatch("/host/usr/sbin/nvidia-smi"::equals));
        assertEquals(new Run(0, spec, ""), back);
    }

    @ParameterizedTest
    @ValueSource(strings = {"--driver-root", "--dev-root", "--nvidia-cdi-hook-path", "--ldconfig-path", "--output"})
    void emptyValueMeansTheDefault(String flag) {
        assertEquals(Run.cdi("generate", "--snapshot", SERVER), Run.cdi("generate", "--snapshot", SERVER, flag, ""));
    }

    @Test
    void flagsBeforeTheCommandAreTheSame() {
        assertEquals(Run.cdi("--version"), Run.cdi("-v"));
        assertEquals(
                Run.cdi("generate", "--snapshot", JETSON),
                Run.cdi("--quiet=false", "--debug=true", "cdi", "generate", "--snapshot", JETSON));
    }

    @Test
    void defaultConfigSourceIsTakenForAnyEngine(@TempDir Path root) {
        Run run = Run.cdi(
                "runtime",
                "configure",
                "--root",
                root,
                "--runtime=docker:26.1.5",
                "--config-source=file",
                "--config-mode=config");

        assertTrue(run.out().startsWith("changed /etc/docker/daemon.json"), run.toString());
    }

    @Test
    void helpIsACommandToo() {
        assertEquals(Run.cdi("--help"), Run.cdi("help"));
        assertEquals(Run.cdi("transform", "root", "--help"), Run.cdi("help", "cdi", "transform", "root"));
    }

    @Test
    void transformTakesAnEmptyRootForTheTopAndWarnsIfNothingMoves(@TempDir Path directory) {
        Path spec = directory.resolve("nvidia.json");
        Run.cdi("generate", "--snapshot", SERVER, "--output", spec);

        assertEquals(
                Run.cdi("transform", "root", "--input", spec, "--from", "/", "--to", "/host"),
                Run.cdi("transform", "root", "--input", spec, "--from", "", "--to", "/host"));
        assertEquals(
                "",
                Run.cdi("transform", "root", "--input", spec, "--from", "/a", "--to", "/a/")
                        .err());
        assertEquals(
                "--from: warning: no path lies below /us, so none moved; check it, and --relative-to [pattern-unused]\n",
                Run.cdi("transform", "root", "--input", spec, "--from", "/us").err());
    }

    @Test
    void transformThatFailsUnderStrictPrintsNoSpec(@TempDir Path directory) {
        Path spec = directory.resolve("nvidia.json");
        Run.cdi("generate", "--snapshot", SERVER, "--output", spec);

        assertEquals(
                new Run(
                        1,
                        "",
                        "--from: warning: no path lies below /us, so none moved; check it, and --relative-to [pattern-unused]\n"),
                Run.cdi("transform", "root", "--input", spec, "--from", "/us", "--strict"));
    }

    @ParameterizedTest
    @ValueSource(strings = {"--root", "--snapshot", "--spec", "--image-root"})
    void emptyLocalPathIsNotTheWorkingDirectory(String flag) {
        assertEquals(
                new Run(2, "", "cdi doctor: " + flag + " takes a path, not \"\"\nTry 'cdi doctor --help'.\n"),
                Run.cdi("doctor", flag, ""));
    }

    @ParameterizedTest
    @CsvSource({
        "--disable-hooks, --loader hooks",
        "--feature-flags, --cdi-version",
        "--csv.compat-container-root, --loader merge"
    })
    void refusedFlagIsAnsweredWithWhatDoesItsJob(String flag, String instead) {
        Run run = Run.cdi("generate", "--snapshot", JETSON, flag, "x");

        assertTrue(run.err().contains(instead) && run.err().endsWith("[unsupported]\n"), run.toString());
    }
}
