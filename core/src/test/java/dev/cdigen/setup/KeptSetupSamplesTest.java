package dev.cdigen.setup;

import static dev.cdigen.setup.SetupRuns.USUAL;
import static dev.cdigen.setup.SetupRuns.assertUndoes;
import static dev.cdigen.setup.SetupRuns.located;
import static dev.cdigen.setup.SetupRuns.refresh;
import static dev.cdigen.setup.SetupRuns.setUp;
import static dev.cdigen.setup.SetupRuns.undo;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.cdigen.finding.Severity;
import dev.cdigen.testing.Project;
import dev.cdigen.testing.Server;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/**
 * What earlier releases stored still opens and undoes. Each sample's {@code after} is what the release's own command
 * made of its {@code before}, and must never be regenerated.
 */
class KeptSetupSamplesTest {
    @TempDir
    Path scratch;

    private Server server() throws IOException {
        Server server = Server.in(scratch);
        for (String program : List.of("nvidia-container-runtime", "crun", "containerd-shim-runc-v2")) {
            server.files().script("/usr/bin/" + program, "#!/bin/sh\n");
        }
        server.files().remove("/etc/systemd");
        return server;
    }

    private Server with(String sample) throws IOException {
        Server server = server();
        Path top = Project.ROOT.resolve("core/src/test/resources/" + sample);
        try (Stream<Path> tree = Files.walk(top)) {
            for (Path file : tree.filter(Files::isRegularFile).toList()) {
                server.with("/" + top.relativize(file), Files.readString(file));
            }
        }
        return server;
    }

    @ParameterizedTest
    @ValueSource(strings = {"set-aside", "docker", "docker-configured", "containerd", "cri-o", "podman", "k3s"})
    void aSetupByRelease020IsUndoneToTheByteAtOnceOrAfterOtherRuns(String name) throws IOException {
        Map<String, String> before = with("setup-0.2.0/" + name + "/before").state();
        assertUndoes(with("setup-0.2.0/" + name + "/after"), before);

        Server server = with("setup-0.2.0/" + name + "/after");
        server.files().remove("/dev/nvidia-uvm-tools");
        refresh(server);
        setUp(server, USUAL);
        server.files().node("/dev/nvidia-uvm-tools");
        assertUndoes(server, before);
    }

    @ParameterizedTest
    @CsvSource({
        "docker, /etc/docker/daemon.json",
        "docker-configured, /etc/docker/daemon.json",
        "containerd, /etc/containerd/config.toml",
        "cri-o, /etc/crio/crio.conf.d/99-nvidia.toml",
        "podman, /etc/containers/containers.conf",
        "k3s, /etc/rancher/k3s/config.yaml"
    })
    void aTakeOverByRelease020IsUndoneAroundAnUnrelatedEdit(String name, String config) throws IOException {
        Server expected = withUnrelatedEdit(with("setup-0.2.0/" + name + "/before"), config);
        Server server = withUnrelatedEdit(with("setup-0.2.0/" + name + "/after"), config);

        assertEquals(List.of(), located(Severity.ERROR, undo(server)));

        assertEquals(expected.text(config), server.text(config));
        assertEquals(List.of(), Server.differences(expected.state(), server.state()));
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
        docker            | /etc/docker/daemon.json              | "path": "/usr/bin/nvidia-container-runtime"
        docker-configured | /etc/docker/daemon.json              | "path": "/usr/bin/nvidia-container-runtime"
        containerd        | /etc/containerd/config.toml          | BinaryName = "/usr/bin/nvidia-container-runtime"
        cri-o             | /etc/crio/crio.conf.d/99-nvidia.toml | runtime_path = "/usr/bin/nvidia-container-runtime"
        """)
    void aRuntimeThatRelease020MadePlainRunsOursAndThatTheSameRunc(String name, String config, String setting)
            throws IOException {
        Server server = with("setup-0.2.0/" + name + "/after");
        server.files().remove(RuntimeSetupTest.RUNTIME);

        setUp(server, USUAL);

        assertTrue(server.text(config).contains(setting), server.text(config));
        assertTrue(RuntimeSetupTest.settings(server, RuntimeSetupTest.RUNTIME)
                .runtimes()
                .get(0)
                .endsWith("runc"));
    }

    @Test
    void k3sGetsBackTheDefaultThatRelease020TookFromIt() throws IOException {
        Server server = with("setup-0.2.0/k3s/after");

        setUp(server, USUAL);

        String file = "/etc/rancher/k3s/config.yaml";
        assertEquals(with("setup-0.2.0/k3s/before").text(file), server.text(file));
    }

    @Test
    void aSpecPutInThePlaceOfRelease020sIsNotTakenForIt() throws IOException {
        Server server = with("setup-0.2.0/set-aside/after").with("/etc/cdi/nvidia.json", Server.OTHER_SPEC);

        undo(server);

        assertEquals(Server.OTHER_SPEC, server.text("/etc/cdi/nvidia.json"));
        assertTrue(server.text("/etc/cdi/nvidia.json.cdigen-kept").contains("MADE_BY=hand"));
    }

    @Test
    void aSpecOfRelease020WithAnEditByHandIsKeptOnce() throws IOException {
        Server server = with("setup-0.2.0/set-aside/after");
        String edited = server.text("/etc/cdi/nvidia.json").replace("NVIDIA_VISIBLE_DEVICES=void", "MINE=1");
        server.with("/etc/cdi/nvidia.json", edited);

        refresh(server);
        setUp(server, USUAL);

        assertEquals(edited, server.text("/etc/cdi/nvidia.json.cdigen-kept"));
        assertFalse(server.text("/etc/cdi/nvidia.json").contains("MINE=1"));
        assertFalse(server.has("/etc/cdi/nvidia.json.cdigen-kept-2"));
    }

    @Test
    void checksumsOfVersion1TellOurSpecFromAnEditedOne() throws IOException {
        Server server = with("spec-checksums-1");

        setUp(server, USUAL);

        assertFalse(server.has("/etc/cdi/nvidia.json.cdigen-aside"));
        assertTrue(server.has("/etc/cdi/cdigen-management.json.cdigen-aside"));
    }

    private static Server withUnrelatedEdit(Server server, String config) throws IOException {
        assertTrue(server.text(config).contains("\"info\""));
        return server.with(config, server.text(config).replace("\"info\"", "\"debug\""));
    }
}
