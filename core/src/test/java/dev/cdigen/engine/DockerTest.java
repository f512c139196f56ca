package dev.cdigen.engine;

import static dev.cdigen.testing.EngineHosts.DAEMON_JSON;
import static dev.cdigen.testing.EngineHosts.DOCKER_UNDER_NVIDIA;
import static dev.cdigen.testing.EngineHosts.everything;
import static dev.cdigen.testing.EngineHosts.text;
import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.cdigen.Cdi;
import dev.cdigen.change.FileChange;
import dev.cdigen.generate.DeviceNaming;
import dev.cdigen.generate.GenerateOptions;
import dev.cdigen.host.Host;
import dev.cdigen.setup.SetupOptions;
import dev.cdigen.testing.EngineHosts;
import dev.cdigen.testing.FakeHost;
import dev.cdigen.testing.Outcome;
import dev.cdigen.testing.Server;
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
    void releaseWithCdiOnNeedsNoFileAndATakeOverNeedsASpec() throws IOException {
        ContainerEngine docker = docker(host("28.5.2"));

        assertEquals(List.of(), names(docker.configure()));
        assertEquals(List.of("spec-missing /etc/cdi"), Outcome.refusal(docker.withTakeOver(true)::configure));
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
    void aCountThroughCdiNeedsTheGpusIndices() throws IOException {
        Server server = Server.inMemory().withCdi().withDocker("29.2.0");
        GenerateOptions byUuid = GenerateOptions.defaults().withNaming(List.of(DeviceNaming.UUID));

        Cdi.setup(server.files()).plan(SetupOptions.defaults().withSpec(byUuid)).apply();

        assertTrue(Cdi.doctor(server.files()).examine().findings().stream()
                .anyMatch(finding -> finding.message().startsWith("`docker run --gpus 1`")));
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

        EnginePlan plan = docker.configure().apply();

        assertEquals(List.of("/home/alice/.config/docker/daemon.json"), names(plan));

        assertEquals(Optional.of("systemctl --user restart docker"), plan.restartCommand());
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
                .file(
                        "/lib/systemd/system/docker.service",
                        "[Service]\nExecStart=/usr/bin/dockerd --feature cdi=false\n");

        assertEquals(List.of("engine-edit-refused docker.service"), Outcome.refusal(docker(byFlag)::configure));
        assertEquals(
                List.of("engine-edit-refused " + DAEMON_JSON),
                Outcome.refusal(docker(host("27.5.1").file("/etc/NIXOS", ""))::configure));
    }
}
