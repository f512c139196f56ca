package dev.cdigen.engine;

import static dev.cdigen.testing.EngineHosts.DAEMON_JSON;
import static dev.cdigen.testing.EngineHosts.DOCKER_UNDER_NVIDIA;
import static dev.cdigen.testing.EngineHosts.NVIDIA_RUNTIME;
import static dev.cdigen.testing.EngineHosts.everything;
import static dev.cdigen.testing.EngineHosts.text;
import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.cdigen.Cdi;
import dev.cdigen.change.FileChange;
import dev.cdigen.host.Host;
import dev.cdigen.internal.host.HostPath;
import dev.cdigen.testing.EngineHosts;
import dev.cdigen.testing.FakeHost;
import dev.cdigen.testing.Outcome;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class DockerTest {
    private static final String DROP_IN = "/etc/systemd/system/docker.service.d/zz-cdigen.conf";
    private static final String STAND_IN = "/usr/local/libexec/cdigen/nvidia-cdi-hook";

    private static FakeHost host(String release) throws IOException {
        return EngineHosts.docker(FakeHost.create(), release);
    }

    private static ContainerEngine docker(Host host) {
        return Cdi.engine(host, "docker");
    }

    private static List<String> names(EnginePlan plan) {
        return plan.changes().stream().map(FileChange::name).toList();
    }

    private static List<String> said(EnginePlan plan) {
        return plan.findings().stream()
                .map(finding -> finding.severity() + " " + finding.code())
                .toList();
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "",
                " \n",
                "{}",
                "\uFEFF{\r\n\t\"mtu\": 1400\r\n}\r\n",
                "{\"features\": {\"cdi\": false, \"buildkit\": true}}",
                "{\"features\": null, \"cdi-spec-dirs\": [\n\"/opt/cdi\"\n]}",
                DOCKER_UNDER_NVIDIA
            })
    void cdiIsTurnedOnOnceAndRemoveRestoresEveryByte(String config) throws IOException {
        FakeHost host = host("26.1.5").file(DAEMON_JSON, config);
        Map<String, String> before = everything(host);

        assertEquals(
                Optional.of("systemctl restart docker"),
                docker(host).configure().apply().restartCommand());

        assertTrue(docker(host).show().cdiEnabled().value());
        assertEquals(
                "/etc/cdi", docker(host).show().cdiSpecDirectories().value().get(0));
        assertEquals(List.of(), names(docker(host).configure()));
        docker(host).remove().apply();
        assertEquals(before, everything(host));
        assertEquals(Optional.empty(), docker(host).remove().apply().restartCommand());
    }

    @Test
    void releaseWithCdiOnNeedsNoFileAndIsToldWhatToType() throws IOException {
        EnginePlan plan = docker(host("28.5.2")).configure();

        assertEquals(List.of(), names(plan));
        assertEquals(
                "use `docker run --device nvidia.com/gpu=all`, and in Compose the driver cdi",
                plan.findings().get(0).fix());
    }

    @Test
    void standInForGpusGoesLastOnTheDaemonsOwnPath() throws IOException {
        FakeHost host = host("29.2.0")
                .file(
                        "/etc/systemd/system/docker.service.d/a.conf",
                        "[Service]\nEnvironment=A=1 \"PATH=/opt/b in:/usr/bin\"\n");
        Map<String, String> before = everything(host);

        EnginePlan plan = docker(host).configure().apply();

        assertEquals(List.of(STAND_IN, DROP_IN), names(plan));
        assertEquals(Optional.of("systemctl daemon-reload && systemctl restart docker"), plan.restartCommand());
        assertTrue(text(host, DROP_IN).endsWith("Environment=\"PATH=/opt/b in:/usr/bin:/usr/local/libexec/cdigen\"\n"));
        assertTrue(host.stat(HostPath.of(STAND_IN)).orElseThrow().isExecutable());
        assertEquals(List.of(), names(docker(host).configure()));
        docker(host).remove().apply();
        assertEquals(before, everything(host));
    }

    @Test
    void nvidiasOwnHookNeedsNoStandInUntilItIsToLeave() throws IOException {
        ContainerEngine docker = docker(host("29.7.2").script("/usr/bin/nvidia-cdi-hook", ""));

        assertEquals(List.of(), names(docker.configure()));
        assertEquals(List.of(STAND_IN, DROP_IN), names(docker.withTakeOver(true).configure()));
    }

    @Test
    void takeOverKeepsTheRuntimesNameAndSaysWhatStopsWorking() throws IOException {
        FakeHost host = host("28.5.2")
                .file(DAEMON_JSON, DOCKER_UNDER_NVIDIA)
                .script(NVIDIA_RUNTIME, "")
                .script(NVIDIA_RUNTIME + "-hook", "");

        EnginePlan plan = docker(host).withTakeOver(true).configure().apply();

        assertEquals(DOCKER_UNDER_NVIDIA.replace("nvidia-container-runtime", "runc"), text(host, DAEMON_JSON));
        assertEquals(List.of("WARNING runtime-taken-over", "WARNING docker-gpus-unavailable"), said(plan));
        assertEquals(
                List.of("engine-edit-refused " + DAEMON_JSON),
                Outcome.refusal(docker(host.remove(NVIDIA_RUNTIME))::remove));
        docker(host.script(NVIDIA_RUNTIME, "")).remove().apply();
        assertEquals(DOCKER_UNDER_NVIDIA, text(host, DAEMON_JSON));
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            {"debug":true,"features":{"cdi":true}} | {"debug":true}             |
            {"features":{"cdi":true,"a":true}}     | {"features":{"a":true}}    |
            {"features":{"cdi":false}}             | {"features":{"cdi":false}} | ERROR undo-edit-kept
            """)
    void removeKeepsWhatOthersHaveChangedSince(String theirs, String left, @Nullable String warning)
            throws IOException {
        FakeHost host = host("27.5.1");
        docker(host).configure().apply();

        EnginePlan plan = docker(host.file(DAEMON_JSON, theirs)).remove().apply();

        assertEquals(left, text(host, DAEMON_JSON));
        assertEquals(Stream.ofNullable(warning).toList(), said(plan));
    }

    @Test
    void editMadeBetweenPlanAndApplyIsNotLost() throws IOException {
        FakeHost host = host("27.5.1");
        EnginePlan plan = docker(host).configure();
        host.file(DAEMON_JSON, "{\"debug\": true}");

        plan.apply();

        assertEquals("{\"features\": {\"cdi\": true},\"debug\": true}", text(host, DAEMON_JSON));
    }

    @Test
    void diffShowsNoCredential() throws IOException {
        String config =
                "{\"log-opts\": {\"splunk-token\": \"s3cret\"}, \"proxies\": {\"http-proxy\": \"http://u:s3cret@p\"}}";

        String diff = docker(host("27.5.1").file(DAEMON_JSON, config))
                .configure()
                .changes()
                .get(0)
                .diff();

        assertTrue(diff.contains("+features.cdi = true") && !diff.contains("s3cret"), diff);
    }

    @Test
    void rootlessDaemonHasItsOwnFilesAndService() throws IOException {
        FakeHost host = EngineHosts.rootlessDocker(host("29.2.0"))
                .file("/home/alice/.config/docker/daemon.json", "{\"features\": {\"cdi\": false}}");
        ContainerEngine docker = Cdi.engine(host, "docker@alice");
        String dropIn = "/home/alice/.config/systemd/user/docker.service.d/zz-cdigen.conf";

        EnginePlan plan = docker.configure().apply();

        assertEquals(
                List.of(
                        "/home/alice/.config/docker/daemon.json",
                        "/home/alice/.local/libexec/cdigen/nvidia-cdi-hook",
                        dropIn),
                names(plan));
        assertTrue(text(host, dropIn).contains("\"PATH=/usr/bin:/sbin:%h/.local/libexec/cdigen\""));
        assertEquals(
                Optional.of("systemctl --user daemon-reload && systemctl --user restart docker"),
                plan.restartCommand());
        assertEquals(
                List.of("/etc/cdi", "/var/run/cdi", "/home/alice/.config/cdi", "/run/user/1000/cdi"),
                docker.show().cdiSpecDirectories().value());
    }

    @Test
    void snapIsGivenTheDirectoryOfItsOwnSpec() throws IOException {
        FakeHost host = EngineHosts.dockerSnap(FakeHost.create(), "29.3.1");

        EnginePlan plan = docker(host).configure().apply();

        assertEquals(List.of("/var/snap/docker/current/config/daemon.json"), names(plan));
        assertEquals(Optional.of("systemctl restart snap.docker.dockerd"), plan.restartCommand());
        assertEquals(
                List.of("/etc/cdi", "/var/run/cdi", "/var/snap/docker/current/etc/cdi"),
                docker(host).show().cdiSpecDirectories().value());
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "{\n\"a\": 1,}",
                "\n[]",
                "{\n// why\n}",
                "{\n\"cdi_spec_dirs\": []}",
                "{\n\"Features\": {\"cdi\": true}}",
                "{\n\"features\": {\"cdi\": \"true\"}}",
                "{\n\"runtimes\": []}"
            })
    void fileThatDockerCannotLoadIsRefusedAtItsLine(String config) throws IOException {
        assertEquals(
                List.of("engine-config-invalid " + DAEMON_JSON + ":2"),
                Outcome.refusal(docker(host("27.5.1").file(DAEMON_JSON, config))::configure));
    }

    @Test
    void fileThatIsNotUtf8IsLeftAlone() throws IOException {
        FakeHost host = host("27.5.1").file(DAEMON_JSON, "{\"labels\": [\"a=é\"]}".getBytes(ISO_8859_1), "rw-r--r--");

        assertEquals(List.of("engine-edit-refused " + DAEMON_JSON), Outcome.refusal(docker(host)::configure));
    }

    @Test
    void editThatCouldNotWorkIsRefused() throws IOException {
        FakeHost byFlag = host("27.5.1")
                .file("/lib/systemd/system/docker.service", "[Service]\nExecStart=/usr/bin/dockerd --feature cdi\n");

        assertEquals(List.of("unsupported docker"), Outcome.refusal(docker(host("24.0.9"))::configure));
        assertEquals(List.of("engine-edit-refused docker.service"), Outcome.refusal(docker(byFlag)::configure));
        assertEquals(
                List.of("engine-edit-refused " + DAEMON_JSON),
                Outcome.refusal(docker(host("27.5.1").file("/etc/NIXOS", ""))::configure));
    }
}
