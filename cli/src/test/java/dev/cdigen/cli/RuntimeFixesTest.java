package dev.cdigen.cli;

import static dev.cdigen.cli.ContainerdHost.CONFIG;
import static dev.cdigen.cli.ContainerdHost.CRI;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.MethodSource;

/** Each command that a finding about containerd advises is run as printed, and cures the finding. */
class RuntimeFixesTest {
    private static final String K3S = "/var/lib/rancher/k3s/agent/etc/containerd/config.toml";
    private static final String K3S_CONFIG =
            "version = 3\nimports = ['" + K3S.replace("config.toml", "config-v3.toml.d/*.toml") + "']\n";
    private static final String GPU = "[" + CRI + ".containerd.runtimes]\nrunc.runtime_type = 'io.containerd.runc.v2'\n"
            + "gpu.runtime_type = 'io.containerd.runc.v2'\ngpu.options.BinaryName = '/usr/bin/nvidia-container-runtime'\n";

    private static final String ONE_GPU = """
                {"cdiVersion": "0.5.0", "kind": "nvidia.com/gpu", "devices": [{"name": "0", "containerEdits": {"env": ["A=1"]}}]}
                """;

    private ContainerdHost host;

    @BeforeEach
    void layOut(@TempDir Path scratch) throws IOException {
        host = ContainerdHost.in(scratch);
    }

    static Stream<Arguments> faults() {
        String k3sCdiOff = K3S_CONFIG + "[plugins.'io.containerd.cri.v1.runtime']\nenable_cdi = false\n";
        return Stream.of(
                Arguments.of(CONFIG, "version = 2\n", "containerd-cdi-off"),
                Arguments.of("/opt/other.toml", "version = 2\n", "containerd-cdi-off"),
                Arguments.of(K3S, k3sCdiOff, "containerd-cdi-off"),
                Arguments.of(CONFIG, "disabled_plugins = ['cri']\n", "containerd-cri-disabled"),
                Arguments.of(CONFIG, "version = 2\n" + GPU, "runtime-unselected"),
                Arguments.of(CONFIG, "version = 2\n" + GPU.replace("gpu.", "nvidia."), "runtime-unselected"));
    }

    @ParameterizedTest
    @MethodSource("faults")
    void theCommandInADiagnosisCuresIt(String path, String config, String code) throws IOException {
        host.files().file(path, config);

        Run fix = host.runAdvice(host.diagnosis(path), code);

        assertEquals(0, fix.exitCode(), fix.err());
        assertFalse(host.diagnosis(path).contains(code), host.diagnosis(path));
    }

    @ParameterizedTest
    @CsvSource({"/var/lib/rancher/k3s/server/token, k3s", "/etc/other, k3s-agent"})
    void k3sIsShownAndTakesADropInWhereItImportsThem(String file, String service) throws IOException {
        host.files().file(K3S, K3S_CONFIG).file(file, "");

        Run fix = host.runAdvice(host.run("configure").err(), "containerd-config-generated");

        assertTrue(fix.out().endsWith("systemctl restart " + service + "\n"), fix.toString());
        assertTrue(host.run("show").out().contains("nvidia-container-runtime (/var/lib/rancher/k3s/"));
        assertEquals(0, host.run("remove", "--config", K3S).exitCode());
        assertEquals(
                List.of("config.toml"),
                List.copyOf(ContainerdHost.texts(host.local(K3S).getParent()).keySet()));
    }

    @Test
    void k3sBesideTheUsualContainerdIsPointedOut() {
        host.withConfig("version = 3\n").files().file(K3S, K3S_CONFIG);
        for (String command : List.of("show", "configure")) {
            assertTrue(host.run(command).err().contains("for pods, add --config " + K3S), command);
        }
    }

    @ParameterizedTest
    @CsvSource({K3S + ", template", "/etc/NIXOS, virtualisation", "/run/k0s/containerd-cri.toml, version = 2"})
    void aGeneratedConfigsRoutePrintsTheSettings(String file, String expected) {
        host.files().file(file, "");
        assertTrue(host.runAdvice(host.run("configure").err(), "containerd-config-generated")
                .out()
                .contains(expected));
    }

    @Test
    void aStaleBaseSpecIsRefreshed() throws IOException {
        host.files().file("/etc/cdi/nvidia.json", ONE_GPU);
        Run configure = host.run("configure", "--inject", "nvidia.com/gpu=0", "--set-as-default");
        assertTrue(
                configure.err().contains("every pod that names no other runtime gets nvidia.com/gpu=0"),
                configure.err());
        host.files().file("/etc/cdi/nvidia.json", ONE_GPU.replace("A=1", "A=2"));

        assertEquals(
                0, host.runAdvice(host.diagnosis(CONFIG), "base-spec-stale").exitCode());

        assertEquals("", host.diagnosis(CONFIG));
    }

    @Test
    void oneSixNeedsNoUpgradeOnceItsRuntimeInjectsTheDevice() throws IOException {
        host.withConfig("version = 2\n").files().file("/etc/cdi/nvidia.json", ONE_GPU);
        Object[] doctor = {"doctor", "--root", host.files().root(), "--engine", "containerd:1.6.20"};
        assertTrue(Run.cdi(doctor).err().contains("[spec-version]"));

        host.run("configure", "--inject", "nvidia.com/gpu=0", "--set-as-default");

        assertFalse(Run.cdi(doctor).err().contains("[spec-version]"));
    }
}
