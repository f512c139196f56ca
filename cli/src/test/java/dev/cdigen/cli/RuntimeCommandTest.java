package dev.cdigen.cli;

import static dev.cdigen.cli.ContainerdHost.CONFIG;
import static dev.cdigen.cli.ContainerdHost.CRI;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.FileTime;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class RuntimeCommandTest {
    private static final String CDI_OFF = "version = 2\n[" + CRI + "]\nenable_cdi = false\n";

    @TempDir
    Path scratch;

    private ContainerdHost host;

    @BeforeEach
    void layOut() throws IOException {
        host = ContainerdHost.in(scratch);
    }

    @Test
    void checkAndDryRunWriteNothingAtAll() throws IOException {
        FileTime modified = Files.getLastModifiedTime(host.files().root());
        assertEquals(
                new Run(3, "would change " + CONFIG + "\ncontainerd would need a restart\n", ""),
                host.run("configure", "--set-as-default", "--check"));
        assertEquals(0, host.run("configure", "--set-as-default", "--dry-run").exitCode());
        assertEquals(modified, Files.getLastModifiedTime(host.files().root()));

        host.run("configure", "--set-as-default");
        modified = Files.getLastModifiedTime(host.local("/etc/containerd"));
        assertEquals(0, host.run("configure", "--set-as-default", "--check").exitCode());
        assertEquals(3, host.run("remove", "--check").exitCode());
        assertEquals(modified, Files.getLastModifiedTime(host.local("/etc/containerd")));
    }

    @Test
    void jsonSaysWhatChangedAndWhetherToRestart() {
        host.withConfig(CDI_OFF);
        assertEquals(
                "{\"changed\":true,\"files\":[\"/etc/containerd/config.toml\"],\"diff\":\"--- /etc/containerd/config.toml\\n"
                        + "+++ /etc/containerd/config.toml\\n@@ -1,1 +1,1 @@\\n"
                        + "-plugins.\\\"io.containerd.grpc.v1.cri\\\".enable_cdi = false\\n"
                        + "+plugins.\\\"io.containerd.grpc.v1.cri\\\".enable_cdi = true\\n\","
                        + "\"restartRequired\":true,\"findings\":[]}\n",
                host.run("configure", "--cdi-only", "--json", "--diff").out());
        assertEquals(
                "{\"changed\":false,\"files\":[],\"diff\":\"\",\"restartRequired\":false,\"findings\":[]}\n",
                host.run("configure", "--cdi-only", "--json").out());
    }

    @Test
    void aMissingProgramIsAWarningThatStrictTurnsIntoNoEdit() throws IOException {
        Run run = host.withConfig(CDI_OFF).run("configure", "--set-as-default", "--runtime-path", "/gone", "--strict");
        assertEquals(1, run.exitCode());
        assertTrue(run.err().contains("warning: /gone is missing"), run.err());
        assertEquals(Map.of("config.toml", CDI_OFF), host.configFiles());
    }

    @Test
    void anAbsoluteLinkIsFollowedInsideTheRootAndStaysALink() throws IOException {
        String outside =
                Files.writeString(scratch.resolve("real.toml"), CDI_OFF).toString();
        host.files().file(outside, CDI_OFF).link(CONFIG, outside);

        assertEquals(0, host.run("configure", "--cdi-only").exitCode());

        assertTrue(Files.isSymbolicLink(host.local(CONFIG)));
        assertEquals(CDI_OFF.replace("false", "true"), Files.readString(host.local(outside)));
        assertEquals(CDI_OFF, Files.readString(Path.of(outside)));
        assertEquals(0, host.run("remove").exitCode());
        assertEquals(CDI_OFF, Files.readString(host.local(outside)));
    }

    @Test
    void aFailedWriteNamesTheHostsPathAndLeavesNothing() throws IOException {
        host.withConfig(CDI_OFF).files().file("/srv", "");
        Run run = host.run("configure", "--runtime-class", "/srv/class.yaml");
        assertEquals(
                new Run(
                        1,
                        "",
                        "/srv/class.yaml: error: a file is where a directory is needed; check the path [io-failed]\n"),
                run);
        assertEquals(Map.of("config.toml", CDI_OFF), host.configFiles());
    }

    @Test
    void theFlagNamesOfNvidiaCtkWork() throws IOException {
        host.withConfig(CDI_OFF)
                .run(
                        "configure",
                        "--runtime=containerd",
                        "--nvidia-set-as-default",
                        "--cdi.enabled=false",
                        "--drop-in-config=",
                        "--config-source=file");
        assertTrue(
                host.config().startsWith(CDI_OFF) && host.config().contains("default_runtime_name = \"nvidia\""),
                host.config());
        for (String alias : List.of("--cdi.enabled", "--cdi.enable", "--enable-cdi")) {
            assertEquals(3, host.run("configure", alias, "--check").exitCode(), alias);
        }
    }

    @ParameterizedTest
    @CsvSource({
        "--runtime=docker, --runtime, unsupported",
        "--runtime=crio, --runtime, unsupported",
        "--config-mode=oci-hook, --config-mode=oci-hook, unsupported",
        "--config-source=command, --config-source=command, unsupported",
        "--executable-path=/bin/containerd, --executable-path, unsupported",
        "--oci-hook-path=/a, --oci-hook-path, unsupported",
        "--nvidia-runtime-hook-path=/a, --nvidia-runtime-hook-path, unsupported",
        "--containerd-version=1.5.9, --containerd-version, unsupported",
        "--containerd-version=1.6 --cdi-only, --cdi-only, unsupported",
        "--containerd-version=two, --containerd-version, option-invalid",
        "--nvidia-runtime-name=My_GPU, runtime name, option-invalid",
        "--nvidia-runtime-name=runc, --nvidia-runtime-name, option-invalid",
        "--nvidia-runtime-path=runtime, --nvidia-runtime-path, option-invalid",
        "--cdi-only --set-as-default, --cdi-only, option-invalid",
        "--drop-in-config=/etc/containerd/config.toml, --drop-in-config, option-invalid",
        "--print=toml --runtime-class=/a, --print, option-invalid",
        "--print=toml --config=/gone.toml, /gone.toml, io-failed",
        "--print=k3s --set-as-default, --set-as-default, containerd-edit-refused",
        "--print=kind --set-as-default, --set-as-default, containerd-edit-refused"
    })
    void whatCannotBeDoneIsRefusedByName(String options, String place, String code) throws IOException {
        Run run = host.run("configure", options.split(" ", -1));
        assertEquals(1, run.exitCode());
        assertTrue(run.err().startsWith(place + ": error: ") && run.err().endsWith("[" + code + "]\n"), run.err());
        assertEquals(Map.of(), host.configFiles());
    }

    @Test
    void showNamesTheFileAndLineOfEachSetting() throws IOException {
        host.withGolden("drop-in-version-3").run("configure", ContainerdHost.goldenOptions("drop-in-version-3"));
        assertEquals(new Run(0, """
                containerd 2.3 and later, with /etc/containerd/config.toml, /etc/containerd/conf.d/nvidia.toml
                CRI enabled: true (built in)
                CDI enabled: true (built in)
                CDI spec directories: [/etc/cdi, /var/run/cdi] (built in)
                default runtime: nvidia (/etc/containerd/conf.d/nvidia.toml:4)
                runtime nvidia:
                  type: io.containerd.runc.v2 (/etc/containerd/conf.d/nvidia.toml:7)
                  binary: /usr/bin/nvidia-container-runtime (/etc/containerd/conf.d/nvidia.toml:10)
                  systemd cgroup: true (/etc/containerd/conf.d/nvidia.toml:11)
                runtime runc:
                  type: io.containerd.runc.v2 (built in)
                  systemd cgroup: true (/etc/containerd/config.toml:5)
                """, ""), host.run("show"));
    }

    @Test
    void showSaysWhereAnotherReleaseWouldDiffer() {
        assertEquals(
                CONFIG
                        + ": note: on containerd 1.7 CDI is off; name the release with --containerd-version [containerd-releases-differ]\n",
                host.run("show").err());
    }

    @Test
    void showAsJsonGivesEachValueWithItsLocation() {
        assertEquals(
                """
                {"changed":false,"files":[],"diff":"","restartRequired":false,"findings":[],"release":"1.7",\
                "configFiles":["/etc/containerd/config.toml"],"criEnabled":{"value":true,"location":null},\
                "cdiEnabled":{"value":false,"location":"/etc/containerd/config.toml:3"},\
                "cdiSpecDirectories":{"value":["/etc/cdi","/var/run/cdi"],"location":null},\
                "defaultRuntime":{"value":"runc","location":null},"runtimes":[{"name":"runc",\
                "type":{"value":"io.containerd.runc.v2","location":null},"binary":{"value":"","location":null},\
                "systemdCgroup":{"value":false,"location":null}}]}
                """,
                host.withConfig(CDI_OFF)
                        .run("show", "--json", "--containerd-version", "1.7")
                        .out());
    }
}
