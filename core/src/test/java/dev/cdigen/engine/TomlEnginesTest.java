package dev.cdigen.engine;

import static dev.cdigen.testing.EngineHosts.K3S_CONFIG;
import static dev.cdigen.testing.EngineHosts.NVIDIA_RUNTIME;
import static dev.cdigen.testing.EngineHosts.everything;
import static dev.cdigen.testing.EngineHosts.text;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.cdigen.Cdi;
import dev.cdigen.finding.Finding;
import dev.cdigen.finding.Option;
import dev.cdigen.host.Host;
import dev.cdigen.internal.edit.Change;
import dev.cdigen.internal.engine.EngineName;
import dev.cdigen.internal.engine.EngineRequest;
import dev.cdigen.internal.engine.Engines;
import dev.cdigen.internal.engine.Installation;
import dev.cdigen.internal.host.HostPath;
import dev.cdigen.internal.host.VisibleHost;
import dev.cdigen.testing.EngineHosts;
import dev.cdigen.testing.FakeHost;
import dev.cdigen.testing.Outcome;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class TomlEnginesTest {
    private static final String CONTAINERS_CONF = "/etc/containers/containers.conf";
    private static final String K3S_SETTINGS = "/etc/rancher/k3s/config.yaml";
    private static final String CRIO_DROP_IN = "/etc/crio/crio.conf.d/99-nvidia.toml";

    private static final String CRIO_UNDER_NVIDIA = """
            [crio.runtime]
              default_runtime = "nvidia"

              [crio.runtime.runtimes.nvidia]
                runtime_path = "/usr/bin/nvidia-container-runtime" # from the toolkit
            """;

    private static final String CONTAINERD_UNDER_NVIDIA = """
            version = 3
            [plugins.'io.containerd.cri.v1.runtime'.containerd]
              default_runtime_name = "nvidia"
            [plugins.'io.containerd.cri.v1.runtime'.containerd.runtimes.'nvidia']
              runtime_type = "io.containerd.runc.v2"
            [plugins.'io.containerd.cri.v1.runtime'.containerd.runtimes.'nvidia'.options]
              BinaryName = "/usr/bin/nvidia-container-runtime"
            """;

    private static List<String> directories(Host host, String engine) throws IOException {
        return Cdi.engine(host, engine).show().cdiSpecDirectories().value();
    }

    private static FakeHost withToolkit() {
        return FakeHost.create().script(NVIDIA_RUNTIME, "").script("/usr/bin/runc", "");
    }

    @Test
    void podmansListIsExtendedFromTheFileThatSaysAppendUntilOneSaysNot() throws IOException {
        FakeHost host = EngineHosts.rootlessPodman(EngineHosts.podman(FakeHost.create(), "5.8.2"))
                .file(CONTAINERS_CONF, "[engine]\ncdi_spec_dirs = [\"/a\", {append=true}]\n")
                .file(CONTAINERS_CONF + ".d/b.conf", "[engine]\ncdi_spec_dirs = [\"/b\"]\n")
                .file(
                        "/home/alice/.config/containers/containers.conf",
                        "engine.cdi_spec_dirs = [{append=false}, '/c']");

        assertEquals(List.of("/etc/cdi", "/var/run/cdi", "/a", "/b"), directories(host, "podman"));
        assertEquals(List.of("/c"), directories(host, "podman@alice"));
        assertEquals(List.of("/etc/cdi", "/var/run/cdi"), directories(host, "podman:5.4.2"));
    }

    @ParameterizedTest
    @ValueSource(strings = {"podman:5.6.0", "podman@alice:5.6.0", "cri-o:1.33.3"})
    void directoryIsAddedByADropInAndStaysText(String name) throws IOException {
        FakeHost host = EngineHosts.rootlessPodman(FakeHost.create())
                .file(CONTAINERS_CONF, "[engine]\ncdi_spec_dirs = [{append=true}]\n");
        Map<String, String> before = everything(host);
        ContainerEngine engine = Cdi.engine(host, name).withSpecDirectory("/srv/a\"b\\c");
        assertEquals(List.of(), Cdi.engine(host, name).configure().changes());

        engine.configure().apply();

        assertEquals(List.of("/etc/cdi", "/var/run/cdi", "/srv/a\"b\\c"), directories(host, name));
        assertEquals(List.of(), engine.configure().changes());
        engine.remove().apply();
        assertEquals(before, everything(host));
    }

    @Test
    void directoryThatCannotBeAddedIsRefused() {
        FakeHost host = FakeHost.create().file(CONTAINERS_CONF + ".d/zzz.conf", "[engine]\ncdi_spec_dirs = []\n");

        assertEquals(
                List.of("engine-edit-refused " + CONTAINERS_CONF + ".d/zzz.conf"),
                Outcome.refusal(Cdi.engine(host, "podman:5.6.0")::configure));
        assertEquals(
                List.of("engine-edit-refused /srv"),
                Outcome.refusal(Cdi.engine(host, "podman:5.4.0").withSpecDirectory("/srv")::configure));
        assertEquals(
                List.of("engine-edit-refused /srv"),
                Outcome.refusal(Cdi.engine(host, "containerd:2.1").withSpecDirectory("/srv")::configure));
    }

    @Test
    void criOIsTakenOverInOneValueWhichGoesBackAfterOthersEdits() throws IOException {
        FakeHost host = withToolkit().file(CRIO_DROP_IN, CRIO_UNDER_NVIDIA);
        ContainerEngine crio = Cdi.engine(host, "crio:1.33.3").withTakeOver(true);
        String takenOver = CRIO_UNDER_NVIDIA.replace(NVIDIA_RUNTIME, "/usr/bin/runc");

        assertEquals(
                Optional.of("systemctl restart crio"), crio.configure().apply().restartCommand());
        assertEquals(takenOver, text(host, CRIO_DROP_IN));

        host.file(CRIO_DROP_IN, "# theirs\n" + takenOver);
        crio.remove().apply();
        assertEquals("# theirs\n" + CRIO_UNDER_NVIDIA, text(host, CRIO_DROP_IN));
    }

    @Test
    void podmanIsTakenOverWithNoRestart() throws IOException {
        String config = "[engine]\nruntime = \"nvidia\"\n[engine.runtimes]\nnvidia = [\"" + NVIDIA_RUNTIME + "\"]\n";
        FakeHost host = withToolkit().file(CONTAINERS_CONF, config);

        EnginePlan plan =
                Cdi.engine(host, "podman:5.4.0").withTakeOver(true).configure().apply();

        assertEquals(config.replace("\"nvidia\"", "\"runc\""), text(host, CONTAINERS_CONF));
        assertEquals(Optional.empty(), plan.restartCommand());
    }

    @Test
    void containerdIsTakenOverAndGivenBack() throws IOException {
        FakeHost host = withToolkit().file("/etc/containerd/config.toml", CONTAINERD_UNDER_NVIDIA);
        Map<String, String> before = everything(host);
        ContainerEngine containerd = Cdi.engine(host, "containerd:2.1").withTakeOver(true);

        assertEquals(
                Optional.of("systemctl restart containerd"),
                containerd.configure().apply().restartCommand());

        assertEquals("nvidia", containerd.show().defaultRuntime().value());
        assertFalse(text(host, "/etc/containerd/config.toml").contains(NVIDIA_RUNTIME));
        assertEquals(List.of(), containerd.configure().changes());
        containerd.remove().apply();
        assertEquals(before, everything(host));
    }

    @Test
    void k3sLosesItsDefaultAndKeepsItsHandlerThroughATemplate() throws IOException {
        FakeHost host = withToolkit()
                .file(K3S_CONFIG, CONTAINERD_UNDER_NVIDIA)
                .file(K3S_SETTINGS, "token: abc\ndefault-runtime: \"nvidia\"\n");
        Map<String, String> before = everything(host);
        ContainerEngine k3s = Cdi.engine(host, "k3s");
        assertEquals(List.of(), k3s.configure().changes());

        EnginePlan plan = k3s.withTakeOver(true).configure().apply();

        assertEquals(Optional.of("systemctl restart k3s-agent"), plan.restartCommand());
        assertEquals("token: abc\n# cdigen: default-runtime: \"nvidia\"\n", text(host, K3S_SETTINGS));
        assertEquals("""
                {{ template "base" . }}

                # cdigen: plain runc under this name, while NVIDIA's runtime is not installed.
                {{ if not (index .ExtraRuntimes "nvidia").BinaryName }}
                [plugins."io.containerd.cri.v1.runtime".containerd.runtimes."nvidia"]
                runtime_type = "io.containerd.runc.v2"
                [plugins."io.containerd.cri.v1.runtime".containerd.runtimes."nvidia".options]
                SystemdCgroup = {{ .SystemdCgroup }}
                {{ end }}
                """, text(host, K3S_CONFIG.replace("config.toml", "config-v3.toml.tmpl")));
        assertEquals(CONTAINERD_UNDER_NVIDIA, text(host, K3S_CONFIG));
        assertEquals(List.of(), k3s.withTakeOver(true).configure().changes());
        k3s.remove().apply();
        assertEquals(before, everything(host));
    }

    @Test
    void rke2GetsAHandlerInTheTemplateThatItUsesAndCriOSaysThatItGetsNone() throws IOException {
        String config = K3S_CONFIG.replace("k3s", "rke2");
        FakeHost host = FakeHost.create()
                .file(config, "version = 2\n")
                .file(config + ".tmpl", "{{ template \"base\" . }}")
                .directory("/var/lib/rancher/rke2/server");
        EngineRequest request = new EngineRequest(HostPath.of("/etc/cdi"), false, true);

        Change change = installation(host, "rke2:2.0.4").configure(request);
        change.transaction().apply();

        assertEquals(Optional.of("systemctl restart rke2-server"), change.restartCommand());
        assertTrue(text(host, config + ".tmpl")
                .contains("\n[plugins.\"io.containerd.grpc.v1.cri\".containerd.runtimes.\"nvidia\"]\n"));
        assertFalse(installation(host, "rke2:2.0.4")
                .configure(request)
                .transaction()
                .isNeeded());
        assertEquals(
                List.of("unsupported"),
                installation(host, "cri-o:1.33").configure(request).findings().stream()
                        .map(Finding::code)
                        .toList());
    }

    private static Installation installation(FakeHost host, String name) throws IOException {
        return Engines.named(EngineName.parse(name, Option.ENGINE_NAME), new VisibleHost(host));
    }

    @Test
    void k3sMustHaveStartedOnce() {
        assertEquals(
                List.of("engine-edit-refused " + K3S_CONFIG),
                Outcome.refusal(Cdi.engine(FakeHost.create(), "k3s:2.0.4")::configure));
    }

    @Test
    void k3sIsNotEditedWhereThatCouldStopIt() {
        FakeHost host = withToolkit().file(K3S_CONFIG, CONTAINERD_UNDER_NVIDIA);
        ContainerEngine k3s = Cdi.engine(host, "k3s").withTakeOver(true);

        host.file(
                "/etc/systemd/system/k3s-agent.service",
                "[Service]\nExecStart=/bin/k3s agent \\\n '--default-runtime' \\\n 'nvidia'");
        assertEquals(List.of("engine-edit-refused k3s-agent.service"), Outcome.refusal(k3s::configure));
        host.file(K3S_CONFIG + ".tmpl", CONTAINERD_UNDER_NVIDIA);
        assertEquals(List.of("engine-edit-refused " + K3S_CONFIG + ".tmpl"), Outcome.refusal(k3s::configure));
        host.file(K3S_CONFIG, "version = 2\n");
        assertEquals(
                List.of("engine-edit-refused " + K3S_CONFIG),
                Outcome.refusal(Cdi.engine(host, "k3s:1.7.23")::configure));
    }
}
