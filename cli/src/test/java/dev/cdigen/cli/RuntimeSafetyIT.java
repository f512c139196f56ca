package dev.cdigen.cli;

import static dev.cdigen.cli.ContainerdHost.CONFIG;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.cdigen.testing.Exec;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.FutureTask;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Real processes that race, are killed, or run out of space. */
class RuntimeSafetyIT {
    private static final String ORIGINAL = "# mine\nversion = 3\n";
    private static final String[] THREE_FILES = {"--set-as-default", "--drop-in-config", "/etc/containerd/gpu.toml"};

    @TempDir
    Path scratch;

    private ContainerdHost host() throws IOException {
        return ContainerdHost.in(scratch).withConfig(ORIGINAL);
    }

    private static Map<String, String> tomlFiles(ContainerdHost host) throws IOException {
        Map<String, String> files = host.configFiles();
        files.keySet().removeIf(name -> !name.endsWith(".toml"));
        return files;
    }

    @Test
    void processesThatConfigureAtOnceLoseNothing() throws Exception {
        ContainerdHost host = host();
        List<String> names = List.of("a", "b", "c", "d", "e");
        // Each sync is slowed, so that every process arrives while another holds the lock.
        List<FutureTask<Exec>> runs = names.stream()
                .map(name -> new FutureTask<>(() ->
                        atSync("delay_enter=200000", host.commandLine("configure", "--nvidia-runtime-name", name))))
                .toList();
        runs.forEach(run -> new Thread(run).start());
        for (FutureTask<Exec> run : runs) {
            run.get().requireSuccess();
        }
        names.forEach(name -> assertTrue(host.run("show").out().contains("runtime " + name + ":"), name));
        assertEquals(0, host.run("remove").exitCode());
        assertEquals(Map.of("config.toml", ORIGINAL), host.configFiles());
    }

    /** There is a sync just before and just after each rename or deletion, so this stops in every state there is. */
    @ParameterizedTest
    @CsvSource({"configure, 6", "remove, 4"})
    void aKillLeavesAConfigThatLoadsAndTheNextRunsCleanUp(String command, int syncs) throws IOException {
        ContainerdHost model = host();
        model.run("configure", THREE_FILES);
        Map<String, String> configured = tomlFiles(model);
        Map<String, String> halfway = Map.of("config.toml", ORIGINAL, "gpu.toml", configured.get("gpu.toml"));
        for (int sync = 1; sync <= syncs + 1; sync++) {
            ContainerdHost host = host();
            if (command.equals("remove")) {
                host.run("configure", THREE_FILES);
            }
            Exec run = atSync(
                    "signal=KILL:when=" + sync,
                    command.equals("remove") ? host.commandLine(command) : host.commandLine(command, THREE_FILES));

            assertEquals(sync <= syncs ? 128 + 9 : 0, run.exitCode(), run.err());
            Map<String, String> left = tomlFiles(host);
            assertTrue(
                    List.of(Map.of("config.toml", ORIGINAL), halfway, configured)
                            .contains(left),
                    left.toString());
            assertEquals(0, host.run("configure", THREE_FILES).exitCode());
            assertEquals(configured, tomlFiles(host));
            assertEquals(0, host.run("remove").exitCode());
            assertEquals(Map.of("config.toml", ORIGINAL), host.configFiles());
        }
    }

    /** The signal comes at the drop-in's sync, which then takes long enough for the JVM to act on it. */
    @Test
    void aRunThatIsToldToStopTakesItsWritesBackAndLeavesNoFile() throws IOException {
        ContainerdHost host = host();

        Exec run = atSync("signal=TERM:delay_exit=1500000:when=3", host.commandLine("configure", THREE_FILES));

        assertTrue(run.exitCode() != 0, run.err());
        assertEquals(Map.of("config.toml", ORIGINAL), host.configFiles());
    }

    /** The config takes one page, and the record, the drop-in and the new config one more each. */
    @ParameterizedTest
    @CsvSource({
        "1, /etc/containerd/config.toml.cdigen-undo",
        "2, /etc/containerd/gpu.toml",
        "3, /etc/containerd/config.toml"
    })
    void aFullDiskLeavesEverythingAsItWas(int pages, String failed) throws IOException {
        ContainerdHost host = host();
        String script = """
                directory=$1 pages=$2 copy=$3; shift 3
                cp -a "$directory/." "$copy"
                mount -t tmpfs -o "nr_blocks=$pages" tmpfs "$directory"
                mv "$copy"/* "$directory"
                "$@"; status=$?
                cp -a "$directory/." "$copy"
                exit $status
                """;
        Path copy = Files.createDirectory(scratch.resolve("copy"));
        List<Object> line = new ArrayList<>(
                List.of("unshare", "--mount", "sh", "-c", script, "sh", host.local("/etc/containerd"), pages, copy));
        line.addAll(host.commandLine("configure", THREE_FILES));

        Exec run = Exec.run(line.toArray());

        assertEquals(1, run.exitCode());
        assertTrue(run.err().startsWith(failed + ": error: No space left on device"), run.err());
        assertEquals(Map.of("config.toml", ORIGINAL), ContainerdHost.texts(copy));
    }

    @Test
    void theConfigKeepsItsOwnerAndMode() throws IOException {
        ContainerdHost host = host();
        Exec.run("chown", "12:34", host.local(CONFIG)).requireSuccess();
        Exec.run("chmod", "640", host.local(CONFIG)).requireSuccess();
        for (String command : List.of("configure", "remove")) {
            assertEquals(0, host.run(command).exitCode());
            assertEquals(
                    "12:34 640\n",
                    Exec.run("stat", "-c", "%u:%g %a", host.local(CONFIG)).requireSuccess());
        }
    }

    static Exec atSync(String fault, List<String> command) throws IOException {
        List<String> line = new ArrayList<>(
                List.of("strace", "-f", "-o", "/dev/null", "-e", "trace=fsync", "-e", "inject=fsync:" + fault));
        line.addAll(command);
        return Exec.run(new ProcessBuilder(line));
    }
}
