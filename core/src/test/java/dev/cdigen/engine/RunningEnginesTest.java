package dev.cdigen.engine;

import static dev.cdigen.engine.ProcessTable.start;
import static dev.cdigen.testing.EngineHosts.DAEMON_JSON;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertNull;

import dev.cdigen.Cdi;
import dev.cdigen.change.FileChange;
import dev.cdigen.containerd.RuntimeOptions;
import dev.cdigen.finding.Finding;
import dev.cdigen.finding.Severity;
import dev.cdigen.host.Host;
import dev.cdigen.setup.SetupOptions;
import dev.cdigen.testing.EngineHosts;
import dev.cdigen.testing.FakeHost;
import dev.cdigen.testing.Outcome;
import dev.cdigen.testing.Server;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.StandardProtocolFamily;
import java.net.UnixDomainSocketAddress;
import java.nio.ByteBuffer;
import java.nio.channels.ServerSocketChannel;
import java.nio.channels.SocketChannel;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Engines and kubelets as their processes show them, on hosts with an imitation {@code /proc}. */
class RunningEnginesTest {
    private static final String PLAIN = "version = 3\n";

    private static List<String> found(Host host) throws IOException {
        return Cdi.engines(host).stream().map(ContainerEngine::kind).toList();
    }

    private static List<String> files(Host host, String engine) throws IOException {
        return Cdi.engine(host, engine).show().files();
    }

    /** Returns the code and place of each error and warning, but for the spec that these hosts lack. */
    private static List<String> alarms(Host host) throws IOException {
        return Cdi.doctor(host).examine().findings().stream()
                .filter(finding ->
                        finding.severity() != Severity.NOTE && !finding.code().matches("(spec|driver)-.*"))
                .map(finding -> finding.code() + " " + finding.location())
                .toList();
    }

    /** Docker's packages, whose containerd has CRI off. */
    private static Server dockerHost() throws IOException {
        return Server.inMemory()
                .withCdi()
                .withDocker("28.5.2")
                .withContainerd("1.7.24", "disabled_plugins = [\"cri\"]\n");
    }

    @Test
    void configAndServiceAreThoseOfTheProcessAndNotOfTheUsualUnit() throws IOException {
        FakeHost host = EngineHosts.docker(FakeHost.create(), "27.5.1")
                .file("/lib/systemd/system/docker.service", "[Service]\nExecStart=/usr/bin/dockerd --config-file /a\n");
        start(host, 70, "dockerd --config-file=site.json").inUnit("docker-site");
        host.link("/proc/70/cwd", "/srv");

        EnginePlan plan = Cdi.engine(host, "docker").configure();

        assertEquals(
                "/srv/site.json",
                plan.changes().stream().map(FileChange::name).findFirst().orElseThrow());
        assertEquals(List.of("docker-site"), plan.servicesToRestart());
    }

    @Test
    void serviceThatMerelyStartedAShellIsNeverTheOneToRestart() throws IOException {
        FakeHost host = EngineHosts.docker(FakeHost.create(), "27.5.1")
                .file("/lib/systemd/system/ssh.service", "[Service]\nExecStart=/usr/sbin/sshd -D\n");
        start(host, 70, "dockerd").inUnit("ssh");

        assertEquals(List.of("docker"), Cdi.engine(host, "docker").configure().servicesToRestart());
    }

    @Test
    void daemonsOfContainersAndOfOtherUsersAreNotTheHosts() throws IOException {
        FakeHost host = FakeHost.create();
        start(host, 70, "containerd").withStatus(1, 0, "70\t105");
        start(host, 71, "kubelet").withStatus(1, 0, "71\t106");
        start(host, 72, "dockerd").with("mountinfo", ProcessTable.mounts("0:99"));
        start(host, 73, "crio").withStatus(1, 1000, "73");
        start(host, 74, "containerd config dump");

        assertEquals(List.of(), found(host));
        assertEquals(List.of(), alarms(host));
    }

    @ParameterizedTest
    @CsvSource(textBlock = """
            k0s,   /var/lib/k0s/bin, --address=/run/k0s/containerd.sock --config=/etc/k0s/containerd.toml, kubelet --container-runtime-endpoint=unix:///run/k0s/containerd.sock
            snap,  /snap/microk8s/1/bin, -a /var/snap/microk8s/common/run/containerd.sock -c /etc/k0s/containerd.toml, kubelite
            acmed, /opt/acme,        -config /etc/k0s/containerd.toml, kubelet --config /etc/acme/kubelet.yaml
            """)
    void containerdOfAnyDistributionIsFoundByTheKubeletsSocket(String parent, String bin, String flags, String kubelet)
            throws IOException {
        FakeHost host = dockerHost()
                .with("/etc/k0s/containerd.toml", PLAIN + "[grpc]\naddress = \"/run/acme/cri.sock\"\n")
                .with("/etc/acme/kubelet.yaml", "containerRuntimeEndpoint: unix:///var/run/acme/cri.sock\n")
                .files()
                .script(bin + "/containerd", "")
                .script(bin + "/containerd-shim-runc-v2", "")
                .file("/etc/systemd/system/node.service", "[Service]\nExecStart=/opt/" + parent + " worker\n");
        start(host, 50, "/usr/bin/containerd");
        start(host, 60, parent);
        start(host, 70, "containerd " + flags).childOf(60).inUnit("node").runningFrom(bin + "/containerd (deleted)");
        start(host, 80, kubelet);

        assertEquals(List.of("containerd", "docker"), found(host));
        assertEquals(List.of("/etc/k0s/containerd.toml"), files(host, "containerd"));
        assertEquals(
                List.of("/etc/k0s/containerd.toml"), Cdi.containerd(host).show().files());
        assertEquals(List.of(), alarms(host));
    }

    @ParameterizedTest
    @ValueSource(strings = {"/var/lib/k0s/containerd", "/var/snap/microk8s/current/args"})
    void stoppedDistributionIsNotTakenToUseDockersContainerd(String trace) throws IOException {
        FakeHost host = dockerHost().files().directory(trace).directory("/var/lib/kubelet/device-plugins");

        assertEquals(List.of("docker"), found(host));
        assertEquals(
                List.of("engine-not-understood " + trace),
                Outcome.refusal(
                        () -> Cdi.setup(host).plan(SetupOptions.defaults().withKubernetes(true))));
    }

    @Test
    void emptyDirectoriesOfAFormerKubeletMakeNoNode() throws IOException {
        FakeHost host = dockerHost().files().directory("/var/lib/kubelet").directory("/etc/kubernetes/manifests");

        assertEquals(List.of("docker"), found(host));
        assertEquals(List.of(), alarms(host));
    }

    @ParameterizedTest
    @CsvSource({"--feature a=true, --debug, false", "--debug, --feature a=true, true"})
    void dockersNextStartIsJudgedByItsUnit(String running, String next, boolean clashes) throws IOException {
        FakeHost host = EngineHosts.docker(FakeHost.create(), "28.5.2")
                .file(DAEMON_JSON, "{\"features\": {}}")
                .file("/lib/systemd/system/docker.service", "[Service]\nExecStart=/usr/bin/dockerd " + next + "\n");
        start(host, 70, "dockerd " + running).inUnit("docker");

        assertEquals(clashes ? List.of("engine-config-invalid " + DAEMON_JSON + ":1") : List.of(), alarms(host));
    }

    @Test
    void emptyArgumentIsAFlagsValue() throws IOException {
        FakeHost host = EngineHosts.docker(FakeHost.create(), "28.5.2");
        start(host, 70, "dockerd").with("cmdline", "dockerd\0--default-runtime\0\0--debug\0");

        assertEquals("runc", Cdi.engine(host, "docker").show().defaultRuntime().value());
    }

    @Test
    void generatedConfigThatIsRightAlreadyIsNoObstacle() throws IOException {
        FakeHost host = EngineHosts.containerd(FakeHost.create(), "2.1.9")
                .file("/etc/k0s/containerd.toml", "# k0s_managed=true\n" + PLAIN);
        start(host, 70, "containerd --config=/etc/k0s/containerd.toml");

        assertFalse(Cdi.engine(host, "containerd").configure().isNeeded());
        assertEquals(
                List.of("containerd-config-generated /etc/k0s/containerd.toml"),
                Outcome.refusal(() -> Cdi.containerd(host).configure(RuntimeOptions.defaults())));
    }

    @Test
    void k3sThatHidesItsFlagsIsFoundByItsProgram() throws IOException {
        String config = "/ssd/agent/etc/containerd/config.toml";
        FakeHost host = dockerHost().with(config, PLAIN).files();
        start(host, 60, "k3s-server").inUnit("k3s-edge").runningFrom("/ssd/data/0a1b/bin/k3s");
        start(host, 70, "containerd").childOf(60).inUnit("k3s-edge");

        assertEquals(List.of("docker", "k3s"), found(host));
        assertEquals(List.of(config), files(host, "k3s"));
    }

    @ParameterizedTest
    @ValueSource(strings = {"/run/cri-dockerd.sock", "/run/shim.sock"})
    void kubeletOnDockerIsNamedAndItsContainerdIsLeftAlone(String socket) throws IOException {
        FakeHost host = dockerHost().files();
        start(host, 60, "cri-dockerd --container-runtime-endpoint unix:///run/shim.sock");
        start(host, 80, "kubelet --container-runtime-endpoint unix://" + socket);

        assertEquals(List.of("docker"), found(host));
        assertEquals(List.of("kubelet-on-docker kubelet (process 80)"), alarms(host));
        assertEquals(
                List.of("kubelet-on-docker kubelet (process 80)"),
                Outcome.refusal(
                        () -> Cdi.setup(host).plan(SetupOptions.defaults().withKubernetes(true))));
    }

    @Test
    void kubeletOfAnUnknownEngineAndASecondDockerAreErrors() throws IOException {
        FakeHost host = dockerHost().files();
        start(host, 70, "dockerd");
        start(host, 71, "dockerd --config-file /other.json");
        start(host, 80, "kubelet --container-runtime-endpoint unix:///run/isulad.sock");

        assertEquals(
                List.of("engine-not-understood dockerd (process 71)", "engine-not-understood kubelet (process 80)"),
                alarms(host));
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            200 OK    | ["/etc/cdi"] | /usr/bin/nvidia-container-runtime |
            200 OK    | ["/opt/cdi"] | /usr/bin/nvidia-container-runtime | it does not read /etc/cdi
            200 OK    | ["/etc/cdi"] | /usr/bin/runc                     | it runs "/usr/bin/runc" as the runtime "nvidia"
            500 Error | []           | /usr/bin/runc                     | the answer is HTTP/1.0 500 Error
            """)
    void criOsOwnReportIsComparedWithItsFiles(
            String status, String directories, String program, String said, @TempDir Path root) throws IOException {
        String config = "[crio.runtime]\ncdi_spec_dirs = %s\n[crio.runtime.runtimes.nvidia]\nruntime_path = '%s'\n";
        FakeHost host = FakeHost.in(root)
                .directory("/run/crio")
                .directory("/etc/cdi")
                .file("/etc/crio/crio.conf", config.formatted("[\"/etc/cdi\"]", EngineHosts.NVIDIA_RUNTIME));
        start(host, 70, "crio");

        try (ServerSocketChannel socket = listen(root.resolve("run/crio/crio.sock"))) {
            CompletableFuture<Void> answered = CompletableFuture.runAsync(
                    () -> answer(socket, "HTTP/1.0 " + status + "\r\n\r\n" + config.formatted(directories, program)));
            List<String> findings = Cdi.doctor(Host.under(root)).examine().findings().stream()
                    .filter(finding -> finding.location().equals("cri-o"))
                    .map(Finding::message)
                    .map(message -> message.substring(message.lastIndexOf(": ") + 2))
                    .toList();

            assertEquals(said == null ? List.of() : List.of(said), findings);
            answered.orTimeout(30, TimeUnit.SECONDS).join();
        }
    }

    @Test
    void socketOutsideTheRootIsNotContacted(@TempDir Path root, @TempDir Path outside) throws IOException {
        FakeHost host = EngineHosts.docker(FakeHost.in(root), "28.5.2")
                .file(DAEMON_JSON, "{}")
                .link("/run/docker.sock", outside + "/docker.sock");
        start(host, 70, "dockerd");

        try (ServerSocketChannel socket = listen(outside.resolve("docker.sock"))) {
            socket.configureBlocking(false);

            assertEquals(List.of(), Cdi.doctor(Host.under(root)).examine().askedEngines());
            assertNull(socket.accept());
        }
    }

    private static ServerSocketChannel listen(Path path) throws IOException {
        return ServerSocketChannel.open(StandardProtocolFamily.UNIX).bind(UnixDomainSocketAddress.of(path));
    }

    private static void answer(ServerSocketChannel socket, String text) {
        try (SocketChannel client = socket.accept()) {
            client.read(ByteBuffer.allocate(1024));
            client.write(ByteBuffer.wrap(text.getBytes(UTF_8)));
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
