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

    private ContainerdHost hostReadyFor(String command) throws IOException {
        ContainerdHost host = host();
        if (command.equals("remove")) {
            host.run("configure", THREE_FILES);
        }
        return host;
    }

    private static List<String> onThreeFiles(ContainerdHost host, String command) {
        return command.equals("remove") ? host.commandLine(command) : host.commandLine(command, THREE_FILES);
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
                .map(name -> new FutureTask<>(() -> Syncs.inject(
                        "delay_enter=200000", host.commandLine("configure", "--nvidia-runtime-name", name))))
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
            ContainerdHost host = hostReadyFor(command);
            Exec run = Syncs.inject("signal=KILL:when=" + sync, onThreeFiles(host, command));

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

    /** The syncs are of the drop-in's content, of the last rename, and of the last deletion. */
    @ParameterizedTest
    @CsvSource({"configure, 3", "configure, 6", "remove, 4"})
    void aRunThatIsToldToStopTakesItsWritesBackAndLeavesNoFile(String command, int sync) throws IOException {
        ContainerdHost host = hostReadyFor(command);
        Map<String, String> before = host.configFiles();

        Exec run = Syncs.terminateAt(sync, onThreeFiles(host, command));

        assertEquals(128 + 15, run.exitCode(), run.err());
        assertEquals(before, host.configFiles());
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

    /** An entry for user 1000 makes the mode's group bits a mask, and in a default ACL is inherited by new files. */
    @ParameterizedTest
    @CsvSource({
        "0, 600, none",
        "0, 644, none",
        "0, 640, none",
        "0, 660, file",
        "0, 644, file",
        "0, 640, directory",
        "12, 444, none",
        "12, 660, file",
        "12, 644, file",
        "12, 640, directory"
    })
    void theConfigKeepsItsOwnerModeAclAndExtendedAttributes(int user, String mode, String aclOn) throws IOException {
        ContainerdHost host = host();
        Path config = host.local(CONFIG);
        String prepare = """
                import os, struct, sys
                config, mode, acl_on, label = sys.argv[1:]
                entries = [(1, 6, -1), (2, 6, 1000), (4, 0, -1), (16, 6, -1), (32, 0, -1)]
                acl = struct.pack("<I", 2) + b"".join(struct.pack("<HHi", *entry) for entry in entries)
                os.setxattr(config, label, b"system_u:object_r:container_config_t:s0")
                if acl_on == "file":
                    os.setxattr(config, "system.posix_acl_access", acl)
                if acl_on == "directory":
                    os.setxattr(os.path.dirname(config), "system.posix_acl_default", acl)
                os.chmod(config, int(mode, 8))
                """;
        Exec.run("chmod", "-R", "a+rX", scratch).requireSuccess();
        Exec.run("chown", "-R", "12:34", host.local("/etc/containerd")).requireSuccess();
        Exec.run("python3", "-c", prepare, config, mode, aclOn, user == 0 ? "security.selinux" : "user.label")
                .requireSuccess();
        String before = attributes(config);

        for (String command : List.of("configure", "remove")) {
            List<Object> line = new ArrayList<>(List.of("setpriv", "--reuid", user, "--regid", 34, "--clear-groups"));
            // The class path is in root's home. This right lets the user read it, and write nothing more.
            line.addAll(List.of("--inh-caps=+dac_read_search", "--ambient-caps=+dac_read_search"));
            line.addAll(host.commandLine(command));
            Exec.run(line.toArray()).requireSuccess();

            assertEquals(before, attributes(config));
            assertEquals(command.equals("remove"), Files.readString(config).equals(ORIGINAL));
        }
    }

    /** The fourth sync comes just after a private copy has taken the config's name. */
    @Test
    void theRunAfterAKillGivesTheGroupItsAccessBack() throws IOException {
        ContainerdHost host = host();
        Exec.run("chmod", "640", host.local(CONFIG)).requireSuccess();
        String before = attributes(host.local(CONFIG));

        assertEquals(
                128 + 9,
                Syncs.inject("signal=KILL:when=4", host.commandLine("configure"))
                        .exitCode());
        assertEquals(0, host.run("configure").exitCode());

        assertEquals(before, attributes(host.local(CONFIG)));
        assertEquals(0, host.run("remove").exitCode());
        assertEquals(Map.of("config.toml", ORIGINAL), host.configFiles());
    }

    private static String attributes(Path file) throws IOException {
        String script = """
                import os, sys
                file, status = sys.argv[1], os.stat(sys.argv[1])
                print(status.st_uid, status.st_gid, oct(status.st_mode))
                print(sorted((name, os.getxattr(file, name)) for name in os.listxattr(file)))
                """;
        return Exec.run("python3", "-c", script, file).requireSuccess();
    }
}
