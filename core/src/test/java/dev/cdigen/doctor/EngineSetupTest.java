package dev.cdigen.doctor;

import static dev.cdigen.doctor.Clinic.CONFIG;
import static dev.cdigen.doctor.Clinic.SPEC;
import static dev.cdigen.doctor.Clinic.alarmCodes;
import static dev.cdigen.doctor.Clinic.alarms;
import static dev.cdigen.doctor.Clinic.desktop;
import static dev.cdigen.doctor.Clinic.notes;
import static dev.cdigen.doctor.Clinic.only;
import static dev.cdigen.doctor.Clinic.withOurSpec;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.cdigen.containerd.Containerd;
import dev.cdigen.containerd.RuntimeOptions;
import dev.cdigen.finding.Option;
import dev.cdigen.testing.EngineHosts;
import dev.cdigen.testing.FakeHost;
import dev.cdigen.testing.Outcome;
import java.io.IOException;
import java.util.Collections;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class EngineSetupTest {
    private static final String DROP_IN = "/etc/containerd/conf.d/99-extra.toml";
    private static final String IMPORTS = "imports = [\"/etc/containerd/conf.d/*.toml\"]\n";
    private static final String CDI_ON = "[CRI]\nenable_cdi = true\n";
    private static final String NVIDIA = """
            [CRI.containerd.runtimes.runc]
            runtime_type = "io.containerd.runc.v2"
            [CRI.containerd.runtimes.nvidia]
            runtime_type = "io.containerd.runc.v2"
            options.BinaryName = "/usr/bin/nvidia-container-runtime"
            """;

    private static FakeHost node(String config) throws IOException {
        return withOurSpec(desktop())
                .script("/usr/bin/nvidia-container-runtime", "")
                .file(CONFIG, toml("version = 2\n" + config));
    }

    private static String toml(String text) {
        return text.replace("CRI", "plugins.\"io.containerd.grpc.v1.cri\"");
    }

    private static List<String> codes(FakeHost host, String release) throws IOException {
        return alarmCodes(Doctor.on(host).withEngine("containerd:" + release));
    }

    @Test
    void defaultRuntimeNameOneTableTooHighIsMisplaced() throws IOException {
        assertEquals(
                CONFIG + ":4",
                only(
                                "containerd-misplaced-key",
                                Doctor.on(node(CDI_ON + "default_runtime_name = \"nvidia\"\n" + NVIDIA)))
                        .location());
    }

    @Test
    void dropInOfANewerVersionThanTheRootIsAnError() throws IOException {
        assertEquals(
                List.of("containerd-config-version"), codes(node(IMPORTS).file(DROP_IN, "version = 4\n"), "2.3.0"));
    }

    @Test
    void runtimeWithoutRuncsCgroupDriverIsNamed() throws IOException {
        String config = NVIDIA.replace("runc]\n", "runc]\noptions.SystemdCgroup = true\n");

        assertEquals(List.of("runtime-cgroup-mismatch"), codes(node(config), "2.1.0"));
    }

    @Test
    void importOfRegistryMirrorsWipesTheRuntimeOnOneXAlone() throws IOException {
        FakeHost host = node(IMPORTS + CDI_ON + NVIDIA)
                .file(DROP_IN, toml("version = 2\n[CRI.registry]\nconfig_path = \"/etc/certs\"\n"));

        assertEquals(List.of("containerd-drop-in-wipes", "containerd-cdi-off"), codes(host, "1.7.24"));
        assertEquals(List.of(), codes(host, "2.1.0"));
    }

    @Test
    void dropInThatNothingImportsIsNamed() throws IOException {
        assertEquals(List.of("containerd-drop-in-unused"), codes(node("").file(DROP_IN, toml(NVIDIA)), "2.1.0"));
    }

    @Test
    void runtimeWithoutATypeOrABinaryIsNamed() throws IOException {
        FakeHost host = node("[CRI.containerd.runtimes.nvidia.options]\nBinaryName = \"/gone\"\n");

        assertEquals(List.of("runtime-type-missing", "runtime-file-missing"), codes(host, "2.1.0"));
    }

    @Test
    void defaultRuntimeThatDoesNotExistIsNamed() throws IOException {
        assertEquals(
                List.of("containerd-default-missing"),
                codes(node("[CRI.containerd]\ndefault_runtime_name = \"nvidia\"\n"), "2.1.0"));
    }

    @Test
    void runtimeThatNothingSelectsIsANote() throws IOException {
        assertEquals(
                List.of(
                        "runtime-unselected: the runtime \"nvidia\" is not the default, so only pods that name it use it"),
                notes(Doctor.on(node(CDI_ON + NVIDIA))));
    }

    @Test
    void namedConfigIsReadAndNotDockersBesideIt() throws IOException {
        String k3s = "/var/lib/rancher/k3s/agent/etc/containerd/config.toml";
        FakeHost host =
                node("disabled_plugins = [\"io.containerd.grpc.v1.cri\"]\n").file(k3s, "version = 3\n");

        assertEquals(List.of(), alarms(Doctor.on(host).withContainerdConfig(k3s)));
        assertEquals(
                List.of("containerd-config-generated " + k3s),
                Outcome.refusal(() -> Containerd.on(host).withConfig(k3s).configure(RuntimeOptions.defaults())));
    }

    @Test
    void criThatIsOffMattersOnlyOnceADockerHostHasKubernetes() throws IOException {
        FakeHost host = withOurSpec(desktop())
                .file(CONFIG, "disabled_plugins = [\"cri\"]\n")
                .script("/usr/bin/dockerd", "")
                .script("/usr/bin/runc", "");

        assertEquals(List.of(), alarms(host));
        assertEquals(List.of("containerd-cri-disabled"), codes(host, "1.7.24"));
        assertTrue(
                alarmCodes(Doctor.on(host.directory("/var/lib/kubelet/pods"))).contains("containerd-cri-disabled"));
    }

    @Test
    void anotherEngineLeavesContainerdOut() throws IOException {
        assertEquals(
                List.of(),
                Doctor.on(node("not toml")).withEngine("podman:5.4.0").examine().findings());
    }

    @Test
    void namedConfigThatDoesNotExistIsRefused() {
        assertEquals(
                List.of("option-invalid " + Option.DOCTOR_CONFIG),
                Outcome.refusal(Doctor.on(desktop()).withContainerdConfig("/typo.toml")::examine));
    }

    @Test
    void namedReleaseWithNoConfigRunsOnItsDefaults() throws IOException {
        FakeHost host = withOurSpec(desktop());

        assertEquals(List.of("containerd-cdi-off"), codes(host, "1.7.24"));
        assertEquals(List.of(), codes(host, "2.1.0"));
    }

    @Test
    void cdiThatIsOffIsIdleOnlyWithNoSpecAndNvidiasRuntimeAsTheDefault() throws IOException {
        String asDefault = "[CRI.containerd]\ndefault_runtime_name = \"nvidia\"\n" + NVIDIA;

        assertEquals(List.of(), codes(node(asDefault).remove(SPEC), "1.7.24"));
        assertEquals(List.of("containerd-cdi-off"), codes(node(asDefault), "1.7.24"));
        assertEquals(List.of("containerd-cdi-off"), codes(node(NVIDIA).remove(SPEC), "1.7.24"));
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            default_runtime = "nvidia"                               | 1
            default_runtime = "crun"                                 | 0
            default_runtime = "kata"~[crio.runtime.runtimes.kata]    | 0
            """)
    void criODoesNotStartWithADefaultThatIsNotDefined(String settings, int faults) throws IOException {
        FakeHost host = withOurSpec(desktop())
                .file("/etc/crio/crio.conf.d/99-gpu", "[crio.runtime]\n" + settings.replace('~', '\n'));

        assertEquals(
                Collections.nCopies(faults, "engine-config-invalid"),
                alarmCodes(Doctor.on(host).withEngine("cri-o:1.33.3")));
    }

    @Test
    void legacyModeNeedsTheProgramThatItsConfigNames() throws IOException {
        FakeHost host = EngineHosts.docker(withOurSpec(desktop()), "28.5.2")
                .file(EngineHosts.DAEMON_JSON, EngineHosts.DOCKER_UNDER_NVIDIA)
                .script(EngineHosts.NVIDIA_RUNTIME, "")
                .script(EngineHosts.NVIDIA_RUNTIME + "-hook", "")
                .file("/etc/nvidia-container-runtime/config.toml", """
                        nvidia-container-runtime.mode = "legacy"
                        nvidia-container-cli.path = "/opt/nvidia-container-cli"
                        """);

        assertEquals(List.of("toolkit-config-invalid"), alarmCodes(Doctor.on(host)));
        assertEquals(List.of(), alarmCodes(Doctor.on(host.script("/opt/nvidia-container-cli", ""))));
    }
}
