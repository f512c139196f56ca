package dev.cdigen.cli;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertNotNull;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.cdigen.Cdi;
import dev.cdigen.internal.host.HostPath;
import dev.cdigen.internal.host.Machine;
import dev.cdigen.internal.oci.Catalog;
import dev.cdigen.internal.oci.Definition;
import dev.cdigen.internal.runtime.RuntimeProgram;
import dev.cdigen.internal.text.JsonObject;
import dev.cdigen.setup.SetupOptions;
import dev.cdigen.testing.EngineHosts;
import dev.cdigen.testing.Exec;
import dev.cdigen.testing.FakeHost;
import dev.cdigen.testing.Hosts;
import dev.cdigen.testing.Podman;
import dev.cdigen.testing.Server;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;

/** {@code cdi setup --root}, killed at each write, and judged by podman and containerd. The driver is an imitation. */
class SetupSafetyIT {
    private static final String HOOK = "/usr/bin/nvidia-container-runtime-hook";
    private static final String DEVICE = "nvidia.com/gpu=all";

    @TempDir
    Path scratch;

    private static Run setUp(Server server, String... options) {
        return Run.cdi(arguments(server, options).toArray());
    }

    private static List<String> arguments(Server server, String... options) {
        return Stream.concat(Stream.of("setup", "--root", server.files().root().toString()), Stream.of(options))
                .toList();
    }

    private Server server() throws IOException {
        return withRealNodes(Server.in(scratch).withCdi().withToolkit());
    }

    private static Server withRealNodes(Server server) throws IOException {
        for (HostPath node : server.files().specialFiles().keySet()) {
            Files.delete(server.local(node.toString()));
            Exec.run("mknod", "-m", "666", server.local(node.toString()), "c", 1, 5)
                    .requireSuccess();
        }
        return server;
    }

    private Server copy(Server server) throws IOException {
        Path copy = Files.createTempDirectory(scratch, "copy");
        Exec.run("cp", "-aT", server.files().root(), copy).requireSuccess();
        return new Server(FakeHost.in(copy));
    }

    /** A kill may come between making a directory and noting that, which leaves it empty. */
    private static Map<String, String> files(Server server) throws IOException {
        Map<String, String> state = server.state();
        state.values().removeIf("directory"::equals);
        state.keySet().removeIf(path -> path.endsWith(".cdigen-undo"));
        return state;
    }

    /** There is a sync just after each rename or deletion, so this stops in every state there is. */
    @ParameterizedTest
    @ValueSource(strings = {"--take-over", "--undo"})
    void aKillLeavesAWorkingHostThatCanBeFinishedOrUndone(String job) throws IOException {
        Server untouched = server().withDocker("26.1.5")
                .with(Server.DAEMON_JSON, Server.NVIDIA_AS_DEFAULT)
                .with("/etc/cdi/nvidia.yaml", Server.OTHER_SPEC)
                .with("/var/lib/dpkg/diversions", "");
        untouched.files().script(HOOK, "#!/bin/sh\n").directory("/var/lib/dpkg/info");
        Server finished = copy(untouched);
        assertEquals(0, setUp(finished, "--take-over").exitCode());
        Set<String> configs = Set.of(Server.NVIDIA_AS_DEFAULT, finished.text(Server.DAEMON_JSON));
        for (int sync = 1; ; sync++) {
            Server killed = copy(job.equals("--undo") ? finished : untouched);
            Exec run = Syncs.inject("signal=KILL:when=" + sync, ContainerdHost.cdi(arguments(killed, job)));
            if (run.exitCode() == 0) {
                assertTrue(sync > 15, "only " + sync + " syncs");
                return;
            }
            String when = "after sync " + sync;
            assertEquals(128 + 9, run.exitCode(), run.err());
            assertTrue(configs.contains(killed.text(Server.DAEMON_JSON)), when);
            assertWorks(killed, when);

            Server again = copy(killed);
            assertEquals(0, setUp(again, "--take-over").exitCode(), when);
            assertEquals(List.of(), Server.differences(files(finished), files(again)), when);
            for (Server server : List.of(again, killed)) {
                assertEquals(0, setUp(server, "--undo").exitCode(), when);
                assertEquals(List.of(), Server.differences(files(untouched), files(server)), when);
                assertFalse(server.has("/etc/cdigen/setup.json.cdigen-undo"), when);
            }
        }
    }

    @Test
    void aWarningIsPrintedBeforeTheFirstWrite() throws IOException {
        Server server = server().withDocker("26.1.5").with("/etc/cdi/site.yaml", """
                {"cdiVersion": "0.5.0", "kind": "nvidia.com/gpu", "devices": [
                  {"name": "render", "containerEdits": {"deviceNodes": [{"path": "/dev/nvidia0"}]}},
                  {"name": "all", "containerEdits": {"deviceNodes": [{"path": "/dev/nvidia0"}]}}]}
                """);

        Exec run = Syncs.inject("signal=KILL:when=1", ContainerdHost.cdi(arguments(server)));

        assertEquals(128 + 9, run.exitCode(), run.err());
        assertTrue(run.err().contains("can no longer ask for nvidia.com/gpu=render"), run.err());
    }

    /** Several files are written by the fifteenth sync. */
    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void aFailedWriteOrARequestToStopChangesNothing(boolean isStopped) throws IOException {
        Server server = server().withDocker("26.1.5");
        Map<String, String> before = server.state();
        List<String> setup = ContainerdHost.cdi(arguments(server));

        Exec run = isStopped ? Syncs.terminateAt(15, setup) : Syncs.inject("error=ENOSPC:when=15+", setup);

        assertEquals(isStopped ? 128 + 15 : 1, run.exitCode(), run.err());
        assertEquals(List.of(), Server.differences(before, server.state()));
    }

    /** Engines resolve the device, every file that it names is there, a boot would write a spec again, and --gpus works. */
    private static void assertWorks(Server server, String when) throws IOException {
        Definition device = Catalog.read(
                        Machine.of(server.files()), List.of(HostPath.of("/etc/cdi"), HostPath.of("/run/cdi")))
                .devices()
                .get(DEVICE);
        assertNotNull(device, when);
        assertTrue(server.has(HOOK) && server.has("/usr/bin/nvidia-container-runtime"), when);
        if (RuntimeProgram.isOurs(Files.readAllBytes(server.local(HOOK)))) {
            assertTrue(server.has("/usr/local/sbin/runc") && server.has("/run/cdi/cdigen-runtime.table"), when);
        }
        device.spec().edits().mounts().forEach(mount -> assertTrue(server.has(mount.hostPath()), when));
        if (server.has("/etc/systemd/system/multi-user.target.wants/cdigen.service")) {
            assertTrue(server.has("/etc/systemd/system/cdigen.service") && server.has("/etc/cdigen/setup.json"), when);
        }
    }

    /** The walkthrough in docs/jetson.md. */
    @Test
    void k3sOnAJetsonGetsThePluginWhichIsMissedOnlyOnceItHasHadTime() throws IOException {
        FakeHost jetson = Hosts.jetsonOrin(FakeHost.in(scratch))
                .directory("/etc/systemd/system")
                .directory("/var/lib/rancher/k3s/server")
                .file(EngineHosts.K3S_CONFIG, "version = 3\n")
                .file("/var/lib/kubelet/device-plugins/kubelet.sock", "");
        Server server = withRealNodes(new Server(jetson).withCdi());

        Run first = setUp(server, "--kubernetes", "--loader", "mounts");

        assertEquals("""
                /var/run/cdi/nvidia.json offers nvidia.com/gpu to k3s
                changed N files; `cdi setup --undo` puts them back
                restart k3s for this to take effect:
                    # on that host: sudo systemctl restart k3s
                doctor: no problem found
                try: kubectl describe node | grep nvidia.com/gpu
                """, first.out().replaceFirst("\\d+ files", "N files"), first.err());
        assertTrue(server.has("/etc/systemd/system/multi-user.target.wants/cdigen-device-plugin.service"));
        assertTrue(setUp(server, "--kubernetes").err().contains("[plugin-unregistered]"));
    }

    @Test
    void podmanRunsWhatItWrote() throws IOException {
        Server server = Server.in(scratch).withCdi().withToolkit();
        Cdi.setup(server.files())
                .plan(SetupOptions.defaults().withEngines(List.of("podman:4.3.1")))
                .apply();
        Path image = Podman.busybox(scratch.resolve("image"));

        Exec run = Podman.in(scratch)
                .host(server.files())
                .run(
                        image,
                        DEVICE,
                        "sh",
                        "-c",
                        "test -c /dev/nvidia1 -a -s /etc/ld.so.cache && ls /usr/lib/libcuda.so.1");

        assertEquals("/usr/lib/libcuda.so.1\n", run.requireSuccess());
    }

    @ParameterizedTest
    @MethodSource("dev.cdigen.cli.RuntimePodIT#releasesWithCdi")
    void containerdLoadsWhatItWroteForKubernetes(LiveContainerd.Installed release) throws Exception {
        Server server = Server.in(scratch).withCdi().with(ContainerdHost.CONFIG, "version = 2\n");
        SetupOptions options = SetupOptions.defaults()
                .withEngines(List.of("containerd:" + release))
                .withKubernetes(true);
        Cdi.setup(server.files()).plan(options).apply();

        // The server's C library is an imitation too, and runs nothing.
        ContainerdHost host = ContainerdHost.in(scratch).withConfig(server.text(ContainerdHost.CONFIG));
        try (LiveContainerd daemon = new LiveContainerd(release, host, scratch)) {
            JsonObject cri = new JsonObject(daemon.criConfig().orElseThrow());
            assertTrue(cri.flag("enableCDI"));
            assertEquals(
                    Set.of("nvidia", "runc"),
                    cri.object("containerd").object("runtimes").names());
        }
    }
}
