package dev.cdigen.cli;

import static dev.cdigen.cli.ContainerdHost.CONFIG;
import static dev.cdigen.cli.ContainerdHost.CRI;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.cdigen.change.FileChange;
import dev.cdigen.containerd.Containerd;
import dev.cdigen.containerd.RuntimeOptions;
import dev.cdigen.testing.Exec;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import java.util.Set;
import java.util.stream.IntStream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** What people do between one run of {@code cdi runtime} and the next, and slips that must cost them nothing. */
class RuntimeSurprisesTest {
    private static final String DROP_IN = "/etc/containerd/conf.d/nvidia.toml";

    private ContainerdHost host;

    @BeforeEach
    void layOut(@TempDir Path scratch) throws IOException {
        host = ContainerdHost.in(scratch).withConfig("version = 2\n");
    }

    private Run succeed(String command, String... options) {
        Run run = host.run(command, options);
        assertEquals(0, run.exitCode(), run.toString());
        return run;
    }

    private void assertRefused(String message, String command, String... options) throws IOException {
        Map<String, String> before = ContainerdHost.texts(host.files().root());

        Run run = host.run(command, options);

        assertEquals(1, run.exitCode(), run.toString());
        assertTrue(run.err().contains(message), run.err());
        assertEquals(before, ContainerdHost.texts(host.files().root()));
    }

    @Test
    void runtimeKeepsItsProgramUnlessAnotherIsNamed() throws IOException {
        succeed("configure", "--nvidia-runtime-path", "/opt/operator/runtime");

        succeed("configure", "--set-as-default");
        assertTrue(host.config().contains("BinaryName = \"/opt/operator/runtime\""), host.config());
        succeed("configure", "--nvidia-runtime-path", "/opt/new");
        assertTrue(host.config().contains("BinaryName = \"/opt/new\""), host.config());
    }

    @Test
    void keptDropInIsNotToBeDeletedWhileItIsImported() throws IOException {
        succeed("configure", "--drop-in-config", DROP_IN);
        host.files().file(DROP_IN, Files.readString(host.local(DROP_IN)) + "# note\n");

        assertTrue(succeed("remove").err().contains("first take it out of any imports"));
    }

    @Test
    void undoRecordNeverLandsWhereAnImportWouldLoadIt() throws IOException {
        host.withConfig("version = 2\nimports = ['/etc/containerd/*']\n");
        assertRefused("would load the undo record", "configure");

        host.withConfig("version = 2\nimports = ['/etc/containerd/conf.d/*']\n")
                .files()
                .file(DROP_IN, "version = 2\n");
        assertRefused("would load the undo record", "configure", "--config", DROP_IN);
    }

    @Test
    void hostWhoseOnlyContainerdIsK3sGetsItsRoute() throws IOException {
        host.files().remove(CONFIG).file("/var/lib/rancher/k3s/agent/etc/containerd/config.toml", "");

        assertRefused("--print k3s", "configure");
    }

    @Test
    void runtimeClassReplacesNoOtherKindOfFile() throws IOException {
        assertRefused("is not a RuntimeClass", "configure", "--runtime-class", "/usr/bin/nvidia-container-runtime");
    }

    @ParameterizedTest
    @ValueSource(strings = {"--drop-in-config", "--runtime-class"})
    void directoryIsNoFileName(String option) throws IOException {
        assertRefused("is a directory", "configure", option, "/etc/containerd/conf.d/");
    }

    @Test
    void fifoInPlaceOfTheLockDoesNotHang() throws IOException {
        Exec.run("mkfifo", host.local(CONFIG + ".cdigen-lock")).requireSuccess();

        assertRefused("config.toml.cdigen-lock, is not a regular file", "configure");
    }

    @Test
    void hugeConfigsAreRefusedByName() throws IOException {
        host.withConfig("# comment\n".repeat(30_000));
        assertRefused(CONFIG + ": error: larger than 256 KiB", "show");

        IntStream.range(0, 500).forEach(i -> host.files().file("/etc/containerd/conf.d/" + i + ".toml", ""));
        host.withConfig("version = 2\nimports = ['/etc/containerd/conf.d/*.toml']\n");
        assertRefused(CONFIG + ": error: imports more than 500 files", "show");
    }

    @Test
    void dryRunSeesADamagedRecordToo() throws IOException {
        host.files().file(CONFIG + ".cdigen-undo", "{");

        assertRefused("[undo-record-invalid]", "configure", "--dry-run");
    }

    @Test
    void showWarnsOfWhatAReleaseIgnores() throws IOException {
        succeed("configure", "--drop-in-config", DROP_IN);
        host.withConfig(host.config() + "[" + CRI + "]\nsandbox_image = 'pause'\n");
        assertTrue(succeed("show", "--containerd-version", "1.7").err().contains("[containerd-drop-in-wipes]"));
        assertTrue(succeed("configure", "--containerd-version", "1.7").err().contains("[containerd-drop-in-wipes]"));

        host.withConfig("[plugins.cri]\nenable_cdi = true\n");
        assertTrue(succeed("show").err().contains("[containerd-old-config]"));
        assertFalse(succeed("show", "--containerd-version", "1.7").err().contains("[containerd-old-config]"));
    }

    @Test
    void applyingAPlansChangesOneByOneCarriesOutThePlanWithItsUndoRecord() throws IOException {
        Containerd containerd = Containerd.on(host.files());
        for (FileChange change : containerd
                .configure(RuntimeOptions.defaults().withDropIn(DROP_IN))
                .changes()) {
            change.apply();
            assertEquals(
                    Set.of("config.toml", "config.toml.cdigen-undo", "conf.d/nvidia.toml"),
                    host.configFiles().keySet());
        }
        containerd.remove().changes().get(1).apply();
        assertEquals(Map.of("config.toml", "version = 2\n"), host.configFiles());
    }
}
