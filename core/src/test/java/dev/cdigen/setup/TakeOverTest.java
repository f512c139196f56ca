package dev.cdigen.setup;

import static dev.cdigen.setup.RuntimeSetupTest.CLI;
import static dev.cdigen.setup.RuntimeSetupTest.HOOK;
import static dev.cdigen.setup.RuntimeSetupTest.RUNC;
import static dev.cdigen.setup.RuntimeSetupTest.RUNTIME;
import static dev.cdigen.setup.RuntimeSetupTest.TABLE;
import static dev.cdigen.setup.RuntimeSetupTest.TASKS;
import static dev.cdigen.setup.RuntimeSetupTest.ours;
import static dev.cdigen.setup.RuntimeSetupTest.problems;
import static dev.cdigen.setup.RuntimeSetupTest.refusal;
import static dev.cdigen.setup.RuntimeSetupTest.runPod;
import static dev.cdigen.setup.RuntimeSetupTest.settings;
import static dev.cdigen.setup.SetupRuns.USUAL;
import static dev.cdigen.setup.SetupRuns.assertUndoes;
import static dev.cdigen.setup.SetupRuns.located;
import static dev.cdigen.setup.SetupRuns.refresh;
import static dev.cdigen.setup.SetupRuns.setUp;
import static dev.cdigen.setup.SetupRuns.undo;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.cdigen.Cdi;
import dev.cdigen.change.FileChange;
import dev.cdigen.discover.DiscoverOptions;
import dev.cdigen.finding.Code;
import dev.cdigen.finding.Finding;
import dev.cdigen.finding.Option;
import dev.cdigen.finding.Severity;
import dev.cdigen.generate.GenerateOptions;
import dev.cdigen.internal.collect.Lists;
import dev.cdigen.internal.discover.TegraLists;
import dev.cdigen.internal.option.Key;
import dev.cdigen.internal.option.OptionAccess;
import dev.cdigen.internal.option.OptionValues;
import dev.cdigen.testing.FakeHost;
import dev.cdigen.testing.Hosts;
import dev.cdigen.testing.Server;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** cdigen's runtime in the place of NVIDIA's programs, which are scripts here. */
class TakeOverTest {
    private static final SetupOptions TAKE_OVER = USUAL.withTakeOver(true);
    private static final String ASIDE = ".cdigen-aside";
    private static final String HOOK_FILE = "/usr/share/containers/oci/hooks.d/oci-nvidia-hook.json";
    private static final String DIVERSIONS = "/var/lib/dpkg/diversions";
    private static final String WITH_NODE = "\"linux\": {\"devices\": [{\"path\": \"/dev/nvidia0\"}]}";
    private static final String WITH_HOOK =
            "\"process\": {\"env\": [\"NVIDIA_VISIBLE_DEVICES=all\"]}, \"hooks\": {\"prestart\": [{\"path\": \"" + HOOK
                    + "\"}]}";

    private static final String CONTAINERD = """
            version = 3
            [plugins.'io.containerd.cri.v1.runtime'.containerd]
              default_runtime_name = "nvidia"
            [plugins.'io.containerd.cri.v1.runtime'.containerd.runtimes.'nvidia']
              runtime_type = "io.containerd.runc.v2"
            [plugins.'io.containerd.cri.v1.runtime'.containerd.runtimes.'nvidia'.options]
              BinaryName = "/usr/bin/nvidia-container-runtime"
            """;

    private final Server server;

    TakeOverTest(@TempDir Path scratch) throws IOException {
        server = Server.in(scratch).withCdi().withToolkit();
        server.files()
                .script(HOOK, "#!/bin/sh\n# hook\n")
                .script(CLI, "#!/bin/sh\n# cli\n")
                .link("/usr/bin/nvidia-container-toolkit", HOOK);
    }

    private Server withDocker() throws IOException {
        server.files().script("/usr/bin/ctr", "");
        return server.withDocker("28.5.2").with(Server.DAEMON_JSON, Server.NVIDIA_AS_DEFAULT);
    }

    private static List<String> names(SetupPlan plan) {
        return Lists.map(plan.changes(), FileChange::name);
    }

    @Test
    void withoutTheOptionTheToolkitStaysAndANoteSaysWhatItWouldDo() throws IOException {
        SetupPlan done = setUp(withDocker(), USUAL);

        assertEquals(List.of(), ours(server));
        assertFalse(server.has(TABLE));
        assertEquals(
                List.of(Option.SETUP_TAKE_OVER),
                Lists.filter(done.findings(), Code.TOOLKIT_IN_USE::matches)
                        .get(0)
                        .options());
    }

    @Test
    void eachProgramGivesWayOnlyOnceOursCanDoItsWork() throws IOException {
        withDocker()
                .with(DIVERSIONS, "/bin/sh\n/bin/sh.distrib\ndash\n")
                .files()
                .directory("/var/lib/dpkg/info");
        Map<String, String> before = server.state();
        setUp(server, USUAL);

        SetupPlan done = setUp(server, TAKE_OVER);

        assertEquals(
                List.of(
                        SetupRuns.RECORD,
                        TABLE,
                        RUNTIME + ASIDE,
                        HOOK + ASIDE,
                        CLI + ASIDE,
                        DIVERSIONS,
                        RUNC,
                        RUNTIME,
                        HOOK,
                        CLI),
                names(done));
        assertEquals(List.of(), done.servicesToRestart());
        assertEquals(List.of(), problems(server));
        assertFalse(setUp(server, USUAL).isNeeded());
        assertEquals(
                List.of(CLI, HOOK, RUNTIME, DIVERSIONS, CLI + ASIDE, HOOK + ASIDE, RUNTIME + ASIDE, RUNC, TABLE),
                names(Cdi.setup(server.files()).planUndo()).subList(0, 9));
        assertUndoes(server, before);
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void turningItOffGivesTheProgramsBack(boolean byReset) throws IOException {
        setUp(withDocker(), USUAL);
        Map<String, String> before = server.state();
        setUp(server, TAKE_OVER);

        setUp(server, byReset ? USUAL.withReset(true) : USUAL.withTakeOver(false));

        assertEquals(
                List.of(SetupRuns.RECORD + ".cdigen-undo", "/usr/local/sbin"),
                Server.differences(before, server.state()));
    }

    @Test
    void onceTheToolkitHasGoneOursStaysAndTheUndoIsRefused() throws IOException {
        setUp(withDocker(), TAKE_OVER);
        List.of(RUNTIME, HOOK, CLI).forEach(program -> server.files().remove(program + ASIDE));

        assertEquals(List.of(), problems(server));
        assertTrue(refusal(server, () -> undo(server)).contains("no longer installed"));
        setUp(server, USUAL.withTakeOver(false));
        assertEquals(List.of(CLI, RUNTIME, HOOK, RUNC), ours(server));
    }

    @Test
    void aProgramThatAnUpgradePutBackIsNoticedAndKeptInItsTurn() throws IOException {
        setUp(withDocker(), TAKE_OVER);
        server.files().remove(RUNTIME).script(RUNTIME, "#!/bin/sh\n# newer\n");
        assertEquals(List.of("runtime-stale " + RUNTIME), problems(server));

        setUp(server, USUAL);
        undo(server);

        assertEquals("#!/bin/sh\n# newer\n", server.text(RUNTIME));
    }

    @Test
    void itIsRefusedWhereGpusWouldStopWorking() throws IOException {
        withDocker().files().script(RUNC, "#!/bin/sh\n");

        assertTrue(refusal(server, () -> setUp(server, TAKE_OVER)).contains("docker-gpus-unavailable"));
    }

    @ParameterizedTest
    @ValueSource(strings = {"crun", "/usr/bin/runc"})
    void dockersDefaultRuntimeMustReachOurs(String program) throws IOException {
        String other = "{\"default-runtime\": \"other\", \"runtimes\": {\"other\": {\"path\": \"%s\"}},"
                + " \"features\": {\"cdi\": true}}";
        withDocker().with(Server.DAEMON_JSON, other.formatted(program)).files().script("/usr/bin/crun", "");

        assertTrue(refusal(server, () -> setUp(server, TAKE_OVER)).contains("under the default runtime \"other\""));

        setUp(server.with(Server.DAEMON_JSON, other.formatted("runc")), TAKE_OVER);
        assertEquals(List.of(), problems(server));

        server.with(Server.DAEMON_JSON, other.formatted(program));
        assertEquals(List.of("docker-gpus-unavailable " + Server.DAEMON_JSON + ":1"), problems(server));
    }

    @Test
    void dockersConfigIsKeptFromAPurgeOfThePackageThatOwnsIt() throws IOException {
        withDocker()
                .with(DIVERSIONS, "")
                .with("/var/lib/dpkg/info/nvidia-docker2.list", "/etc/docker\n" + Server.DAEMON_JSON + "\n");
        Map<String, String> before = server.state();

        setUp(server, TAKE_OVER);

        assertTrue(server.text(DIVERSIONS).contains(Server.DAEMON_JSON + "\n" + Server.DAEMON_JSON + ASIDE + "\n:\n"));
        // dpkg puts the package's default there if it is installed again.
        server.with(Server.DAEMON_JSON + ASIDE, "{}");
        assertUndoes(server, before);
    }

    @Test
    void withoutASetUpTheTableOutlivesAReboot() throws IOException {
        withDocker().with("/run/cdi/nvidia.json", """
                {"cdiVersion": "0.5.0", "kind": "nvidia.com/gpu",
                 "devices": [{"name": "0", "containerEdits": {"deviceNodes": [{"path": "/dev/nvidia0"}]}}]}
                """);

        Cdi.engine(server.files(), "docker").withTakeOver(true).configure().apply();
        server.files().remove("/run/cdi");

        assertTrue(server.text(settings(server, RUNTIME).table().toString()).contains("/dev/nvidia0"));
    }

    /** Each of these hosts broke when a take-over edited its configs. */
    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            containerd:2.1 | /etc/containerd/config.toml     | CONTAINERD
            cri-o:1.33.3   | /etc/crio/crio.conf.d/99.toml   | [crio.runtime.runtimes.nvidia]\\nruntime_path = "RUNTIME"
            podman:4.3.1   | /etc/containers/containers.conf | [engine]\\nruntime = "nvidia"\\nruntimes.nvidia = ["RUNTIME"]
            k3s:2.0.4      | /etc/rancher/k3s/config.yaml.d/50-rancher.yaml | {\\n  "default-runtime": "nvidia"\\n}
            k3s:2.0.4      | /etc/rancher/k3s/config.yaml    | data-dir: /ssd/k3s\\ndefault-runtime: nvidia
            """)
    void noConfigChangesAndOursRunsWhatNvidiasRan(String engine, String file, String text) throws IOException {
        server.with(file, text.replace("\\n", "\n").replace("RUNTIME", RUNTIME).replace("CONTAINERD", CONTAINERD))
                .with("/etc/nvidia-container-runtime/config.toml", """
                        swarm-resource = "DOCKER_RESOURCE_GPU"
                        [nvidia-container-runtime]
                        runtimes = ["/usr/libexec/crio/crun"]
                        """);
        if (engine.startsWith("k3s")) {
            server.with(
                    (text.contains("ssd") ? "/ssd/k3s" : "/var/lib/rancher/k3s") + "/agent/etc/containerd/config.toml",
                    CONTAINERD);
        }
        Map<String, String> before = server.state();

        SetupPlan done = setUp(server, TAKE_OVER.withEngines(List.of(engine)));

        assertEquals(before.get(file), server.state().get(file));
        assertEquals(List.of(), done.servicesToRestart());
        assertEquals(
                List.of("/usr/libexec/crio/crun"), settings(server, RUNTIME).runtimes());
        assertEquals(List.of("DOCKER_RESOURCE_GPU"), settings(server, RUNTIME).variables());
        assertUndoes(server, before);
    }

    @Test
    void itIsRefusedWhileARunningPodWouldLoseItsGpu() throws IOException {
        server.withContainerd("2.1.4", CONTAINERD)
                .with("/var/lib/kubelet/device-plugins/kubelet_internal_checkpoint", """
                {"Data": {"PodDeviceEntries": [
                  {"PodUID": "uid-allocated", "ContainerName": "main", "ResourceName": "nvidia.com/gpu"},
                          {"PodUID": "uid-renamed", "ContainerName": "main", "ResourceName": "nvidia.com/a100",
                           "DeviceIDs": {"0": ["GPU-1111"]}},
                          {"PodUID": "uid-jellyfin", "ContainerName": "main", "ResourceName": "nvidia.com/hostdev",
                           "DeviceIDs": {"0": ["0000:3b:00.2"]}}]}}
                """)
                .with("/var/lib/kubelet/dra_manager_state", "{\"PodUIDs\": {\"uid-claimed\": {}}}");
        runPod(server, "allocated", WITH_NODE);
        runPod(server, "renamed", WITH_NODE);
        runPod(server, "claimed", WITH_NODE);
        runPod(
                server,
                "exporter",
                WITH_NODE + ", \"process\": {\"capabilities\": {\"bounding\": [\"CAP_SYS_ADMIN\"]}}");
        runPod(server, "web", "\"process\": {}");
        runPod(server, "jellyfin", WITH_NODE);
        runPod(server, "legacy", WITH_HOOK);

        String message = refusal(server, () -> setUp(server, TAKE_OVER));
        assertTrue(message.contains("next start: ml/jellyfin, ml/legacy; "), message);
        assertTrue(message.contains("withTrustPods") && message.contains("nvidia.com/gpu: 1"), message);

        setUp(server, TAKE_OVER.withTrustPods(true));
        assertTrue(settings(server, RUNTIME).pods().trusted());
    }

    @Test
    void onceNvidiasProgramsHaveGoneAPodThatWouldLoseItsGpuIsAWarning() throws IOException {
        withDocker().files().remove(RUNTIME).remove(HOOK).remove(CLI);
        runPod(server, "jellyfin", WITH_NODE);

        List<Finding> denied = Lists.filter(setUp(server, TAKE_OVER).findings(), Code.POD_GPU_DENIED::matches);

        assertEquals(List.of(Severity.WARNING), Lists.map(denied, Finding::severity));
        assertTrue(ours(server).contains(RUNTIME));
    }

    @Test
    void dockerGetsTheRuntimeThatItNeverHadOnceTheToolkitHasGone() throws IOException {
        withDocker().with(Server.DAEMON_JSON, "{}\n");
        setUp(server, TAKE_OVER);
        assertFalse(server.text(Server.DAEMON_JSON).contains("nvidia"));

        List.of(RUNTIME, HOOK, CLI).forEach(program -> server.files().remove(program + ASIDE));
        setUp(server, USUAL);

        assertTrue(server.text(Server.DAEMON_JSON).contains("\"nvidia\""), server.text(Server.DAEMON_JSON));
    }

    @Test
    void forgettingTheToolkitDeletesOnlyWhatItsPackagesInstalled() throws IOException {
        String operators = "/usr/local/nvidia/toolkit/nvidia-container-runtime";
        withDocker()
                .files()
                .directory("/var/lib/dpkg/info")
                .script(operators, "#!/bin/sh\n")
                .script("/usr/bin/nvidia-ctk", "#!/bin/sh\n")
                .script("/usr/local/bin/nvidia-ctk", "#!/bin/sh\n");
        setUp(server, TAKE_OVER);
        List<String> ours = ours(server);

        setUp(server, OptionAccess.with(USUAL.withTakeOver(false), OptionValues.NONE.with(Key.FORGET_TOOLKIT, true)));

        assertEquals(ours, ours(server));
        assertEquals(
                List.of(operators + ASIDE, "/usr/local/bin/nvidia-ctk"),
                Lists.filter(
                        List.of(
                                RUNTIME + ASIDE,
                                HOOK + ASIDE,
                                CLI + ASIDE,
                                operators + ASIDE,
                                "/usr/bin/nvidia-ctk",
                                "/usr/local/bin/nvidia-ctk"),
                        server::has));
        assertEquals(operators + "\n" + operators + ASIDE + "\n:\n", server.text(DIVERSIONS));
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void containersOfTheLegacyHookAreNamedBeforeAnyReload(boolean takeOver) throws IOException {
        withDocker()
                .with(TASKS + "moby/0123456789abcdef/config.json", "{" + WITH_HOOK + "}")
                .with(TASKS + "moby/idle/config.json", "{" + WITH_HOOK.replace("all", "void") + "}");

        List<Finding> findings =
                Cdi.setup(server.files()).plan(USUAL.withTakeOver(takeOver)).findings();

        assertEquals(
                List.of("0123456789ab"),
                findings.stream()
                        .filter(finding -> finding.severity() == Severity.WARNING)
                        .map(finding -> finding.message().replaceFirst(".*: ", ""))
                        .toList());
    }

    @Test
    void theFileInHooksDIsSetAsideUnlessAPodNeedsIt() throws IOException {
        server.withPodman("4.3.1").with(HOOK_FILE, """
                {"version": "1.0.0", "hook": {"path": "/usr/bin/nvidia-container-toolkit"}, "when": {"always": true}}
                """);
        Map<String, String> before = server.state();
        runPod(server, "old", WITH_HOOK);
        server.with(TASKS + "k8s.io/old/runtime", "runc");
        assertTrue(refusal(server, () -> setUp(server, TAKE_OVER.withTrustPods(true)))
                .contains("ml/old"));
        server.files().remove("/run/containerd");

        SetupPlan done = setUp(server, TAKE_OVER);

        assertEquals(List.of(HOOK_FILE), located(Severity.WARNING, done));
        assertTrue(names(done).indexOf(HOOK_FILE) < names(done).indexOf(HOOK));
        assertFalse(server.has(HOOK_FILE));
        assertUndoes(server, before);
    }

    @Test
    void itIsRefusedWhereImagesWouldLoseCuda(@TempDir Path scratch) throws IOException {
        Server jetson = new Server(Hosts.jetsonOrin(FakeHost.in(scratch)).script(RUNTIME, "#!/bin/sh\n"))
                .with(TegraLists.DIRECTORY + "/cuda.csv", "dir, /usr/local/cuda-10.2\n")
                .with("/usr/local/cuda-10.2/version.txt", "10.2\n");

        assertTrue(refusal(jetson, () -> setUp(jetson, TAKE_OVER)).contains("cuda.csv"));

        setUp(
                jetson,
                TAKE_OVER.withSpec(GenerateOptions.defaults()
                        .withDiscovery(DiscoverOptions.defaults().withCsvFiles(List.of(TegraLists.DIRECTORY)))));
        assertTrue(jetson.text(settings(jetson, RUNTIME).table().toString()).contains("/usr/local/cuda-10.2"));
    }

    @Test
    void aJetsonsListsOutliveTheirDirectory(@TempDir Path scratch) throws IOException {
        Server jetson = new Server(Hosts.jetsonOrin(FakeHost.in(scratch)).script(RUNTIME, "#!/bin/sh\n"));
        String spec = setUp(jetson, TAKE_OVER).specFile().orElseThrow();
        String text = jetson.text(spec);

        jetson.files().remove("/etc/nvidia-container-runtime");
        refresh(jetson);

        assertEquals(text, jetson.text(spec));
    }
}
