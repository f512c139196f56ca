package dev.cdigen.engine;

import static org.junit.jupiter.api.Assertions.assertEquals;

import dev.cdigen.Cdi;
import dev.cdigen.finding.Option;
import dev.cdigen.host.Host;
import dev.cdigen.internal.host.HostPath;
import dev.cdigen.internal.host.Machine;
import dev.cdigen.testing.EngineHosts;
import dev.cdigen.testing.FakeHost;
import dev.cdigen.testing.Outcome;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class FindingEnginesTest {
    private static final String CONFIG = "/etc/containerd/config.toml";

    private static List<String> found(Host host) throws IOException {
        return Cdi.engines(host).stream().map(ContainerEngine::name).toList();
    }

    @Test
    void eachEngineAndEachRootlessUserIsFoundWithItsRelease() throws IOException {
        FakeHost host = EngineHosts.podman(EngineHosts.docker(FakeHost.create(), "28.5.2"), "5.4.2");
        assertEquals(List.of(), found(FakeHost.create()));

        assertEquals(
                List.of("docker:28.5.2", "docker@alice:28.5.2", "podman:5.4.2", "podman@alice:5.4.2"),
                found(EngineHosts.rootlessDocker(EngineHosts.rootlessPodman(host))));
    }

    @Test
    void releaseComesFromWhateverInstalledTheProgram() throws IOException {
        FakeHost podman = FakeHost.create().script("/usr/bin/podman", "");
        String inStore = "/nix/store/0a1b-podman-5.2.3/bin/podman";

        assertEquals(
                List.of("podman:5.6.1"),
                found(podman.directory("/var/lib/pacman/local/podman-compose-1.5.0-1")
                        .directory("/var/lib/pacman/local/podman-5.6.1-2")));
        assertEquals(
                List.of("podman:5.5.2"),
                found(podman.remove("/var").file("/lib/apk/db/installed", "C:x\nP:podman\nV:5.5.2-r3\n")));
        assertEquals(
                List.of("podman:5.2.3"),
                found(FakeHost.create().script(inStore, "").link("/run/current-system/sw/bin/podman", inStore)));
        assertEquals(List.of("docker:29.3.1"), found(EngineHosts.dockerSnap(FakeHost.create(), "29.3.1")));
    }

    @Test
    void packageThatIsRemovedOrOutrankedByALocalBuildSaysNothing() throws IOException {
        FakeHost host = EngineHosts.docker(FakeHost.create(), "28.5.2");
        String status = EngineHosts.text(host, "/var/lib/dpkg/status");
        host.file(
                "/var/lib/dpkg/status",
                "Package: docker.io\nStatus: deinstall ok config-files\nVersion: 20.10.24\n\n" + status);

        assertEquals(List.of("docker:28.5.2"), found(host));
        assertEquals(List.of("docker"), found(host.script("/usr/local/bin/dockerd", "")));
    }

    @Test
    void configThatOutlivedDockerIsNoEngine() throws IOException {
        FakeHost host = FakeHost.create().file(EngineHosts.DAEMON_JSON, "{}");

        assertEquals(List.of("docker"), found(host));
        assertEquals(List.of(), found(host.script("/bin/sh", "")));
    }

    @Test
    void onlyTheLocalHostRunsAProgram(@TempDir Path directory) throws IOException {
        FakeHost.in(directory)
                .script("/usr/bin/podman", "#!/bin/sh\necho podman version 9.9.9\n")
                .script("/failing", "#!/bin/sh\necho 1.0.0; exit 1\n");
        Machine local = Machine.of(Host.local());

        assertEquals(List.of("podman"), found(Host.under(directory)));
        assertEquals(
                Optional.of("podman version 9.9.9\n"), local.versionOutput(HostPath.of(directory + "/usr/bin/podman")));
        assertEquals(Optional.empty(), local.versionOutput(HostPath.of(directory + "/failing")));
    }

    @Test
    void dockersContainerdCountsOnlyOnceAKubeletOfItsOwnUsesIt() throws IOException {
        FakeHost host = EngineHosts.containerd(EngineHosts.docker(FakeHost.create(), "26.1.5"), "1.7.24")
                .file(CONFIG, "version = 2\n");

        assertEquals(List.of("docker:26.1.5"), found(host));
        assertEquals(List.of("containerd:1.7.24", "docker:26.1.5"), found(host.directory("/var/lib/kubelet/pods")));
        assertEquals(List.of("docker:26.1.5", "k3s"), found(host.file(EngineHosts.K3S_CONFIG, "version = 3\n")));
    }

    @Test
    void containerdWithNoConfigCountsUnlessItIsAnotherEnginesOrHasARival() throws IOException {
        FakeHost host = EngineHosts.containerd(FakeHost.create(), "1.7.24");

        assertEquals(List.of("containerd:1.7.24"), found(host));
        assertEquals(List.of("cri-o"), found(host.script("/usr/bin/crio", "")));
        assertEquals(List.of("docker:26.1.5"), found(EngineHosts.docker(host.remove("/usr/bin/crio"), "26.1.5")));
    }

    @Test
    void configThatAUnitNamesIsTheOneThatIsRead() throws IOException {
        FakeHost host = EngineHosts.docker(FakeHost.create(), "27.5.1")
                .file(
                        "/lib/systemd/system/docker.service",
                        "[Service]\nExecStart=/usr/bin/dockerd --config-file /old\n")
                .file(
                        "/etc/systemd/system/docker.service.d/a.conf",
                        "[Service]\nExecStart=\nExecStart=/usr/bin/dockerd \\\n  \"--config-file=/srv/a b.json\"\n")
                .file("/srv/a b.json", "{\"features\": {\"cdi\": true}}");

        assertEquals(
                new Setting<>(true, Optional.of("/srv/a b.json:1")),
                Cdi.engine(host, "docker").show().cdiEnabled());
    }

    @Test
    void engineOrUserThatIsNotThereIsRefused() {
        assertEquals(
                List.of("unsupported " + Option.ENGINE_NAME),
                Outcome.refusal(Cdi.engine(FakeHost.create(), "docker")::configure));
        assertEquals(List.of("option-invalid bob"), Outcome.refusal(Cdi.engine(FakeHost.create(), "podman@bob")::show));
    }
}
