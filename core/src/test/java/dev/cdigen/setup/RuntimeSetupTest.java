package dev.cdigen.setup;

import static dev.cdigen.setup.SetupRuns.USUAL;
import static dev.cdigen.setup.SetupRuns.assertUndoes;
import static dev.cdigen.setup.SetupRuns.refresh;
import static dev.cdigen.setup.SetupRuns.setUp;
import static dev.cdigen.setup.SetupRuns.undo;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.cdigen.Cdi;
import dev.cdigen.containerd.ConfigPlan;
import dev.cdigen.containerd.Containerd;
import dev.cdigen.containerd.RuntimeOptions;
import dev.cdigen.engine.ContainerEngine;
import dev.cdigen.finding.CdiException;
import dev.cdigen.finding.Code;
import dev.cdigen.finding.Finding;
import dev.cdigen.finding.Severity;
import dev.cdigen.generate.GenerateOptions;
import dev.cdigen.generate.Loader;
import dev.cdigen.internal.collect.Lists;
import dev.cdigen.internal.edit.Transaction;
import dev.cdigen.internal.host.HostPath;
import dev.cdigen.internal.host.Machine;
import dev.cdigen.internal.host.VisibleHost;
import dev.cdigen.internal.installer.RuntimeRenewal;
import dev.cdigen.internal.runtime.PodPolicy;
import dev.cdigen.internal.runtime.RuntimeProgram;
import dev.cdigen.internal.runtime.RuntimeSettings;
import dev.cdigen.testing.EngineHosts;
import dev.cdigen.testing.Server;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.function.Executable;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** cdigen's runtime on a host that has no toolkit. */
class RuntimeSetupTest {
    static final String RUNTIME = "/usr/bin/nvidia-container-runtime";
    static final String HOOK = RUNTIME + "-hook";
    static final String CLI = "/usr/bin/nvidia-container-cli";
    static final String RUNC = "/usr/local/sbin/runc";
    static final String TABLE = "/run/cdi/cdigen-runtime.table";
    static final String TASKS = "/run/containerd/io.containerd.runtime.v2.task/";

    private static final String RUNC_BY_PATH = """
            version = 2
            [plugins."io.containerd.grpc.v1.cri".containerd.runtimes.runc]
            runtime_type = "io.containerd.runc.v2"
            options.BinaryName = "/usr/bin/runc"
            """;

    private final Server server;

    RuntimeSetupTest(@TempDir Path scratch) throws IOException {
        server = Server.in(scratch).withCdi();
    }

    /** Returns the files that are cdigen's runtime. */
    static List<String> ours(Server server) throws IOException {
        return Lists.filter(
                server.state().keySet(),
                path -> Files.isRegularFile(server.local(path), LinkOption.NOFOLLOW_LINKS)
                        && RuntimeProgram.isOurs(Files.readAllBytes(server.local(path))));
    }

    static RuntimeSettings settings(Server server, String path) throws IOException {
        return RuntimeProgram.settingsOf(Files.readAllBytes(server.local(path))).orElseThrow();
    }

    /** Returns the doctor's errors and warnings. */
    static List<String> problems(Server server) throws IOException {
        return Cdi.doctor(server.files()).examine().findings().stream()
                .filter(finding -> finding.severity() != Severity.NOTE)
                .map(finding -> finding.code() + " " + finding.location())
                .toList();
    }

    /** Returns the message of a refusal, having checked that it wrote nothing. */
    static String refusal(Server server, Executable job) throws IOException {
        Map<String, String> before = server.state();
        String message = assertThrows(CdiException.class, job).getMessage();
        assertEquals(before, server.state());
        return message;
    }

    /** Adds the bundle of a pod's running container, whose config has these further members. */
    static void runPod(Server server, String name, String members) {
        server.with(TASKS + "k8s.io/" + name + "/runtime", RUNTIME)
                .with(TASKS + "k8s.io/" + name + "/config.json", """
                {"annotations": {"io.kubernetes.cri.sandbox-namespace": "ml", "io.kubernetes.cri.sandbox-name": "%s"},
                 "mounts": [{"source": "/var/lib/kubelet/pods/uid-%1$s/containers/main/0a1b"}], %s}
                """.formatted(name, members));
    }

    private String programOf(String engine, String runtime) throws IOException {
        return Cdi.engine(server.files(), engine).show().runtimes().stream()
                .filter(each -> each.name().equals(runtime))
                .map(each -> each.binary().value())
                .findFirst()
                .orElse("");
    }

    @ParameterizedTest
    @ValueSource(strings = {"20.10.24", "26.1.5", "28.5.2"})
    void dockerGetsTheRuntimeTheMarkerAndARuncBeforeTheRealOne(String release) throws IOException {
        Map<String, String> before = server.withDocker(release).state();

        assertEquals(List.of("docker"), setUp(server, USUAL).servicesToRestart());

        assertEquals(List.of(RUNTIME, HOOK, RUNC), ours(server));
        assertEquals(RUNTIME, programOf("docker", "nvidia"));
        assertEquals(release.startsWith("26"), server.text(Server.DAEMON_JSON).contains("cdi"));
        assertEquals(TABLE, settings(server, RUNC).table().toString());
        assertEquals(List.of(), problems(server));
        assertFalse(setUp(server, USUAL).isNeeded());
        assertUndoes(server, before);
    }

    @Test
    void fromDocker292OnlyCtrNeedsARunc() throws IOException {
        server.files().remove("/usr/bin/nvidia-cdi-hook");
        Map<String, String> before = server.withDocker("29.2.0").state();

        setUp(server, USUAL);
        assertEquals(List.of(RUNTIME), ours(server));
        assertTrue(server.has("/usr/local/sbin/nvidia-cdi-hook"));
        assertFalse(server.has("/etc/systemd/system/docker.service.d/zz-cdigen.conf"));
        assertEquals(List.of(), problems(server));

        server.files().script("/usr/bin/ctr", "");
        assertEquals(List.of(), setUp(server, USUAL).servicesToRestart());
        assertEquals(List.of(CLI, RUNTIME, RUNC), ours(server));
        server.files().remove("/usr/bin/ctr");
        assertUndoes(server, before);
    }

    @Test
    void theRuncGoesOnTheDaemonsOwnPath() throws IOException {
        server.withDocker("26.1.5")
                .with("/etc/systemd/system/docker.service", "[Service]\nEnvironment=PATH=/opt/bin:/usr/bin\n");
        Map<String, String> before = server.state();

        setUp(server, USUAL);

        assertEquals(List.of("/opt/bin/runc", RUNTIME, HOOK), ours(server));
        assertUndoes(server, before);
    }

    @Test
    void aRealRuncIsNeverReplaced() throws IOException {
        server.withDocker("26.1.5").files().script(RUNC, "#!/bin/sh\n");

        assertEquals(List.of(RUNC), SetupRuns.located(Severity.WARNING, setUp(server, USUAL)));

        assertEquals(List.of(RUNTIME), ours(server));
    }

    @Test
    void aReadOnlyUsrGetsItInUsrLocal() throws IOException {
        server.withPodman("5.4.2")
                .with("/proc/mounts", "a / ext4 rw 0 0\nb /usr ext4 ro 0 0\nc /usr/local ext4 rw 0 0\n");

        setUp(server, USUAL);

        assertEquals("/usr/local/bin/nvidia-container-runtime", programOf("podman", "nvidia"));
        assertEquals(List.of("/usr/local/bin/nvidia-container-runtime"), ours(server));
    }

    @Test
    void itGoesWhereverAConfigNamesItAndStaysWhileThatDoes() throws IOException {
        String named = "/usr/local/nvidia/toolkit/nvidia-container-runtime.cdi";
        server.withDocker("28.5.2")
                .with(Server.DAEMON_JSON, Server.NVIDIA_AS_DEFAULT.replace("nvidia-container-runtime", named));

        setUp(server, USUAL);
        assertEquals(List.of(), problems(server));
        undo(server);

        assertTrue(ours(server).contains(named));
        assertFalse(server.has("/etc/cdigen") || server.has("/var/lib/cdigen"));
    }

    @Test
    void onlyKubernetesGivesAKubeletsEngineTheHandler() throws IOException {
        server.withContainerd("1.7.24", "version = 2\n").with("/etc/crio/crio.conf.d/10-crio.conf", """
                [crio.runtime]
                default_runtime = "crun"
                [crio.runtime.runtimes.crun]
                runtime_path = "/usr/libexec/crio/crun"
                monitor_path = "/usr/libexec/crio/conmon"
                """);
        for (String program : List.of("bin/crio", "libexec/crio/crun", "libexec/crio/conmon")) {
            server.files().script("/usr/" + program, "");
        }
        Map<String, String> before = server.state();
        setUp(server, USUAL);
        assertEquals("", programOf("containerd", "nvidia") + programOf("cri-o", "nvidia"));

        assertEquals(
                List.of("containerd", "crio"),
                setUp(server, USUAL.withKubernetes(true)).servicesToRestart());

        assertEquals(RUNTIME, programOf("containerd", "nvidia"));
        assertEquals("""
                # Written by cdigen.
                [crio.runtime.runtimes.nvidia]
                runtime_path = "/usr/bin/nvidia-container-runtime"
                monitor_path = "/usr/libexec/crio/conmon"
                """, server.text("/etc/crio/crio.conf.d/zz-cdigen-runtime.conf"));
        assertEquals(
                List.of("runc", "crun", "/usr/libexec/crio/crun"),
                settings(server, RUNTIME).runtimes());
        setUp(server, USUAL.withKubernetes(false));
        assertEquals("", programOf("containerd", "nvidia") + programOf("cri-o", "nvidia"));
        assertUndoes(server, before);
    }

    @Test
    void k3sIsOnlyRestartedToFindIt() throws IOException {
        server.with(EngineHosts.K3S_CONFIG, "version = 3\n").files().directory("/var/lib/rancher/k3s/server");

        SetupPlan done = setUp(server, USUAL.withKubernetes(true));

        assertEquals(List.of("k3s"), done.servicesToRestart());
        assertEquals(List.of(RUNTIME), ours(server));
        assertFalse(done.diff().contains("rancher"));
    }

    @Test
    void theTableFollowsTheSpecsAndKeepsNoOldDriverFiles() throws IOException {
        setUp(server.withPodman("4.3.1"), USUAL);
        server.files().remove("/dev/nvidia-uvm-tools");
        refresh(server);
        assertFalse(server.text(TABLE).contains("uvm-tools"));

        setUp(server, USUAL.withSpec(GenerateOptions.defaults().withLoader(Loader.MOUNTS)));

        assertEquals(List.of(), Lists.filter(server.state().keySet(), path -> path.contains("/driver-")));
        assertFalse(refresh(server).isNeeded());
        setUp(server, USUAL.withEngines(List.of("podman:5.5.0")));
        assertEquals(
                "/etc/cdi/cdigen-runtime.table",
                settings(server, RUNTIME).table().toString());
        assertFalse(server.has(TABLE) || refresh(server).isNeeded());
    }

    @Test
    void theDoctorNoticesAMissingOrStaleFileAndItsFixWorks() throws IOException {
        setUp(server.withDocker("26.1.5"), USUAL.withTrustPods(true));
        Map<String, String> healthy = server.state();

        server.files().remove(TABLE);
        assertEquals(List.of("runtime-file-missing " + TABLE), problems(server));
        server.with(TABLE, "{}");
        Files.write(server.local(HOOK), new byte[] {0}, StandardOpenOption.APPEND);
        assertEquals(List.of("runtime-stale " + HOOK, "runtime-stale " + TABLE), problems(server));
        refresh(server);
        assertEquals(healthy, server.state());

        server.files().remove(RUNC);
        assertEquals(List.of("docker-gpus-unavailable docker", "runtime-stale " + RUNC), problems(server));
        setUp(server, USUAL);
        assertEquals(healthy, server.state());
        assertTrue(settings(server, RUNC).pods().trusted());
        setUp(server, USUAL.withReset(true));
        assertFalse(settings(server, RUNTIME).pods().trusted());
    }

    @Test
    void theDoctorNamesAPodThatGotNoGpu() throws IOException {
        setUp(server.withContainerd("1.7.24", "version = 2\n"), USUAL);
        runPod(server, "served", "\"process\": {\"env\": [\"NVIDIA_VISIBLE_DEVICES=void\"]}");
        assertEquals(List.of(), problems(server));

        runPod(server, "greedy", "\"process\": {\"env\": [\"NVIDIA_VISIBLE_DEVICES=all\"]}");

        List<Finding> denied =
                Lists.filter(Cdi.doctor(server.files()).examine().findings(), Code.POD_GPU_DENIED::matches);
        assertTrue(denied.get(0).message().endsWith("allocated none: ml/greedy"), denied.toString());
    }

    @Test
    void podsWithNoRuntimeClassReachItOnlyOnAClustersNode() throws IOException {
        Map<String, String> before =
                server.withContainerd("2.3.4", "version = 3\n").state();
        setUp(server, USUAL);
        assertEquals(List.of(RUNTIME), ours(server));

        setUp(server, USUAL.withKubernetes(true));
        assertTrue(settings(server, RUNC).pods().served());
        assertFalse(server.text("/etc/containerd/config.toml").contains("default_runtime_name"));
        assertFalse(refresh(server).isNeeded() || setUp(server, USUAL).isNeeded());
        assertFalse(Lists.any(Cdi.doctor(server.files()).examine().findings(), Code.RUNTIME_UNSELECTED::matches));

        setUp(server, USUAL.withKubernetes(false));
        assertFalse(settings(server, RUNC).pods().served());
        assertUndoes(server, before);
    }

    @Test
    void setupSaysWhenPodsWithNoRuntimeClassWouldMissIt() throws IOException {
        assertFalse(saysThatPodsMissIt(server.withContainerd("1.7.24", "version = 2\n")));
        assertTrue(saysThatPodsMissIt(server.withContainerd("1.7.24", RUNC_BY_PATH)));

        server.withContainerd("1.7.24", "version = 2\n").files().script(RUNC, "");
        assertTrue(saysThatPodsMissIt(server));
    }

    @Test
    void theDoctorStillAdvisesADefaultWherePodsBypassOurRunc() throws IOException {
        server.files().script("/usr/bin/ctr", "");
        setUp(server.withContainerd("1.7.24", RUNC_BY_PATH), USUAL.withKubernetes(true));

        assertTrue(ours(server).contains(RUNC));
        assertTrue(Lists.any(Cdi.doctor(server.files()).examine().findings(), Code.RUNTIME_UNSELECTED::matches));
    }

    private static boolean saysThatPodsMissIt(Server server) throws IOException {
        return Cdi.setup(server.files()).plan(USUAL.withKubernetes(true)).findings().stream()
                .anyMatch(Code.POD_RUNTIME_MISSED::matches);
    }

    @Test
    void theDoctorNamesAnAgentThatMissedTheRuntimeAndAnUndoLeavesItBe() throws IOException {
        setUp(server.withContainerd("1.7.24", "version = 2\n"), USUAL);
        runPod(server, "exporter", """
                "process": {"env": ["NVIDIA_VISIBLE_DEVICES=all"], "capabilities": {"bounding": ["CAP_SYS_ADMIN"]}}""");
        runPod(server, "greedy", "\"process\": {\"env\": [\"NVIDIA_VISIBLE_DEVICES=all\"]}");
        runPod(server, "claimant", "\"process\": {\"env\": [\"NVIDIA_VISIBLE_DEVICES=all\"]}");
        server.with("/var/lib/kubelet/dra_manager_state", "uid-claimant");
        List.of("exporter", "greedy", "claimant").forEach(pod -> server.with(TASKS + "k8s.io/" + pod + "/runtime", ""));
        assertEquals(List.of(), aboutPods());

        setUp(server, USUAL.withKubernetes(true));

        assertEquals(List.of("pod-gpu-denied ml/greedy", "pod-runtime-missed ml/exporter"), aboutPods());
        undo(server);
        assertEquals(List.of(), ours(server));
    }

    private List<String> aboutPods() throws IOException {
        return Cdi.doctor(server.files()).examine().findings().stream()
                .filter(finding -> finding.code().startsWith("pod-"))
                .map(finding -> finding.code() + finding.message().replaceAll(".*:", ""))
                .toList();
    }

    @Test
    void anUndoIsRefusedWhileThePackageStandsInForTheToolkit() throws IOException {
        String unit = "/usr/lib/systemd/system/cdigen-toolkit.service";
        setUp(server.withDocker("28.5.2").with(unit, ""), USUAL);

        assertTrue(refusal(server, () -> undo(server)).contains("install nvidia-container-toolkit in its place"));

        server.files().remove(unit);
        undo(server);
        assertEquals(List.of(), ours(server));
    }

    @Test
    void anUndoStrandsNoContainer() throws IOException {
        Map<String, String> before =
                server.withDocker("28.5.2").withPodman("4.3.1").state();
        setUp(server, USUAL);
        String id = "c".repeat(64);
        String row = "\"id\":\"%s\",\"name\":\"%s\",\"labels\":{},\"runtime\":\"nvidia\"";

        server.with("/var/lib/docker/containers/0a/hostconfig.json", "{\"Runtime\": \"nvidia\"}")
                .with("/var/lib/docker/containers/0a/config.v2.json", "{\"Name\": \"/plex\"}")
                .with("/var/lib/docker/containers/0b/hostconfig.json", "{\"Runtime\": \"runc\"}")
                .with("/var/lib/containers/storage/overlay-containers/" + id + "/userdata/config.json", "{}")
                .with(
                        "/var/lib/containers/storage/db.sql",
                        row.formatted("d".repeat(64), "gone") + row.formatted(id, "frigate"));
        assertTrue(refusal(server, () -> undo(server)).contains("without it: frigate, plex;"));

        server.files().remove("/var/lib/docker").remove("/var/lib/containers");
        runPod(server, "train", "\"process\": {}");
        assertTrue(refusal(server, () -> undo(server)).contains("without it: ml/train;"));

        server.files().remove("/run/containerd");
        assertUndoes(server, before);
    }

    @Test
    void goesWhereNixAsksAndARefreshThenFillsItsTable() throws IOException {
        server.withDocker("26.1.5")
                .with("/etc/NIXOS", "")
                .with(
                        "/etc/nvidia-container-runtime/config.toml",
                        "[nvidia-container-runtime]\nruntimes = [\"crun\"]\n");
        String path = "/run/cdigen-runtime/bin/nvidia-container-runtime";

        planAt(path).apply();
        assertFalse(server.text(TABLE).contains("nvidia.com/gpu"));
        Cdi.setup(server.files()).planRefresh(USUAL).apply();

        assertEquals(
                RuntimeSettings.DEFAULTS
                        .withRuntimes(List.of("crun"))
                        .withTable(HostPath.of(TABLE))
                        .withPods(new PodPolicy(false, true)),
                settings(server, path));
        assertTrue(server.text(TABLE).contains("nvidia.com/gpu=all"));
        assertFalse(server.has(Server.DAEMON_JSON) || planAt(path).isNeeded());
        refusal(server, () -> planAt("/usr/bin/runc"));
    }

    private Transaction planAt(String path) throws IOException {
        return RuntimeRenewal.planAt(List.of(HostPath.of(path)), true, new VisibleHost(Machine.of(server.files())));
    }

    @Test
    void configuringOneEngineInstallsItOnceThereIsASpec() throws IOException {
        server.withDocker("28.5.2").withContainerd("1.7.24", "version = 2\n");
        ContainerEngine docker = Cdi.engine(server.files(), "docker");
        Containerd containerd = Cdi.containerd(server.files());
        assertFalse(docker.configure().isNeeded());
        refresh(server);
        Map<String, String> before = server.state();

        ConfigPlan asDefault = containerd
                .configure(RuntimeOptions.defaults().withSetAsDefault(true))
                .apply();
        assertEquals(List.of(), asDefault.findings());
        assertTrue(asDefault.restartRequired());
        docker.configure().apply();
        assertEquals(List.of(RUNTIME, HOOK, RUNC), ours(server));
        server.files().remove("/etc/cdi/cdigen-runtime.table");
        containerd.refresh().apply();
        assertEquals(List.of(), problems(server));

        docker.remove().apply();
        assertTrue(ours(server).contains(RUNTIME));
        containerd.remove().apply();
        assertEquals(List.of(), ours(server));
        assertEquals(
                List.of(),
                Lists.filter(Server.differences(before, server.state()), path -> !path.equals("/usr/local/sbin")));
    }
}
