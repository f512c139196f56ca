package dev.cdigen.cli;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.cdigen.testing.Exec;
import dev.cdigen.testing.FakeHost;
import dev.cdigen.testing.Golden;
import dev.cdigen.testing.Hosts;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class GenerateCommandTest {
    private static final Path H100 = Golden.DIRECTORY.resolve("h100/host.json");
    private static final Path NIXOS = Golden.DIRECTORY.resolve("nixos/host.json");

    @TempDir
    Path directory;

    private static Run generate(Object... arguments) {
        return Run.cdi(Stream.concat(Stream.of("generate", "--snapshot", H100), Stream.of(arguments))
                .toArray());
    }

    @Test
    void checkWritesNothingAndASecondRunChangesNothing() throws IOException {
        Path spec = directory.resolve("cdi/nvidia.json");

        assertEquals(new Run(3, "would change " + spec + "\n", ""), generate("--output", spec, "--check"));
        assertEquals(0, generate("--output", spec, "--dry-run").exitCode());
        assertFalse(Files.exists(spec.getParent()));
        assertEquals(new Run(0, "changed " + spec + "\n", ""), generate("--output", spec));
        assertEquals(generate().out(), Files.readString(spec));
        assertEquals(
                new Run(
                        0,
                        "{\"changed\":false,\"files\":[],\"diff\":\"\",\"restartRequired\":false,\"findings\":[]}\n",
                        ""),
                generate("--output", spec, "--check", "--json"));
    }

    @Test
    void diffShowsTheChangeAndStillWrites() throws IOException {
        Path spec = directory.resolve("nvidia.yaml");
        generate("--output", spec);

        Run run = generate("--output", spec, "--diff", "--class", "h100");

        assertTrue(run.out().contains("\n-kind: \"nvidia.com/gpu\"\n+kind: \"nvidia.com/h100\"\n"), run.out());
        assertEquals(generate("--format", "yaml", "--class", "h100").out(), Files.readString(spec));
    }

    @Test
    void deviceThatANeighbourDefinesIsRefused() {
        generate("--output", directory.resolve("nvidia.yaml"));

        Run run = generate("--output", directory.resolve("nvidia.json"));

        assertEquals(1, run.exitCode());
        assertTrue(run.err().contains("nvidia.yaml") && run.err().endsWith("[spec-conflict]\n"), run.err());
        assertFalse(Files.exists(directory.resolve("nvidia.json")));
        assertEquals(
                0,
                generate("--output", directory.resolve("nvidia.json"), "--class", "other")
                        .exitCode());
    }

    @Test
    void driverThatIsNotReadyExits75AndKeepsTheOldFile() throws IOException {
        Path spec = Files.writeString(directory.resolve("nvidia.json"), "old");
        Path root = Hosts.debian(FakeHost.in(Files.createDirectory(directory.resolve("root"))))
                .remove("/proc")
                .root();

        Run run = Run.cdi("generate", "--root", root, "--output", spec, "--wait", "1ms");

        assertEquals(75, run.exitCode());
        assertFalse(run.err().contains(directory.toString()), run.err());
        assertEquals("old", Files.readString(spec));
        assertEquals(75, Run.cdi("scan", "--root", root).exitCode());
    }

    @Test
    void strictFailsOnAWarningButNotOnANote() {
        Path spec = directory.resolve("nvidia.json");

        assertEquals(
                1,
                Run.cdi("generate", "--snapshot", NIXOS, "--loader", "hooks", "--strict", "--output", spec)
                        .exitCode());
        assertFalse(Files.exists(spec));
        assertEquals(
                0,
                Run.cdi("generate", "--snapshot", Golden.DIRECTORY.resolve("jetson-orin/host.json"), "--strict")
                        .exitCode());
    }

    @Test
    void scanOfASnapshotGivesTheSameSpec() {
        Path copy = directory.resolve("host.json");

        assertEquals(0, Run.cdi("scan", "--snapshot", H100, "--output", copy).exitCode());
        assertEquals(generate(), Run.cdi("generate", "--snapshot", copy));
    }

    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            value = {
                "--check | 2 | --json, --check, --diff and --dry-run need --output FILE",
                "--loader ldconfig | 2 | --loader takes mounts, hooks, env, merge, not \"ldconfig\"",
                "--wait soon | 2 | --wait takes a time such as 500ms, 30s or 2m",
                "--root / | 2 | --snapshot cannot go with --root",
                "--mount /a:/b:rw | 2 | always read-only",
                "--disable-hook all | 1 | --disable-hook or --enable-hook: error: cdigen does not support this",
                "--driver-root run | 1 | \"run\" is not an absolute path",
                "--driver-root /usr/src | 1 | cdi scan --driver-root /usr/src --output host.json",
            })
    void mistakeGetsItsExitCodeAndAMessage(String arguments, int exitCode, String message) {
        Run run = generate((Object[]) arguments.split(" ", -1));

        assertEquals(exitCode, run.exitCode(), run.err());
        assertTrue(run.err().contains(message), run.err());
        assertEquals("", run.out());
    }

    @Test
    void specAndSnapshotNeverReplaceEachOther() throws IOException {
        Path snapshot = Files.copy(H100, directory.resolve("host.json"));
        Path spec =
                Files.writeString(directory.resolve("nvidia.json"), generate().out());

        assertEquals(1, generate("--output", snapshot, "--class", "other").exitCode());
        assertEquals(1, Run.cdi("scan", "--snapshot", H100, "--output", spec).exitCode());
        assertEquals(
                List.of(Files.readString(H100), generate().out()),
                List.of(Files.readString(snapshot), Files.readString(spec)));
    }

    @Test
    void noFileIsWrittenWhereADirectoryWasNamed() {
        assertEquals(2, generate("--output", directory + "/cdi/").exitCode());
        assertFalse(Files.exists(directory.resolve("cdi")));
    }

    @Test
    void fifoWhereAFileShouldBeDoesNotHang() throws IOException {
        Path fifo = directory.resolve("pipe.json");
        Exec.run("mkfifo", fifo).requireSuccess();
        String refusal =
                fifo + ": error: not a regular file; name a file, not a directory, pipe or device [io-failed]\n";

        assertEquals(new Run(1, "", refusal), Run.cdi("generate", "--snapshot", fifo));
        assertEquals(new Run(1, "", refusal), generate("--output", fifo));
    }
}
