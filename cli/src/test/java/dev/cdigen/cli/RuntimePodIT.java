package dev.cdigen.cli;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.cdigen.Cdi;
import dev.cdigen.cli.LiveContainerd.Installed;
import dev.cdigen.generate.GenerateOptions;
import dev.cdigen.spec.SpecFormat;
import dev.cdigen.testing.Exec;
import dev.cdigen.testing.Hosts;
import dev.cdigen.testing.Podman;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.stream.Stream;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/**
 * A real containerd, with a config that we edited, starts a pod with a device from a spec that we generated. The driver
 * is an imitation, and the NVIDIA runtime is a script that notes each call and passes it to runc.
 */
class RuntimePodIT {
    private static final String IMAGE = "registry.example/busybox:1";

    /** CRI's namespace mode for the node's own, which here is the daemon's private one. */
    private static final int NODE = 2;

    @TempDir
    Path scratch;

    static Stream<Installed> releasesWithCdi() throws IOException {
        return Installed.all().stream().filter(release -> !release.is("1.6"));
    }

    @ParameterizedTest
    @MethodSource("releasesWithCdi")
    void aContainerGetsTheDeviceThroughTheDefaultRuntime(Installed release) throws IOException {
        // A process may not lower its OOM score where the tests themselves run in a container.
        ContainerdHost host = ContainerdHost.in(scratch).withConfig("""
                version = 2
                [%s]
                sandbox_image = "%s"
                enable_cdi = false
                restrict_oom_score_adj = true
                disable_apparmor = true
                """.formatted(ContainerdHost.CRI, IMAGE));
        Hosts.jetsonOrin(host.files());
        Cdi.generate(host.files(), GenerateOptions.defaults())
                .planWrite(host.local("/etc/cdi/nvidia.json"), SpecFormat.JSON)
                .apply();
        assertEquals(0, host.run("configure", "--set-as-default").exitCode());

        try (LiveContainerd daemon = new LiveContainerd(release, host, scratch)) {
            daemon.importImage(image());
            String pod = Protobuf.text(daemon.call("RunPodSandbox", new Protobuf().message(1, pod())), 1);
            try {
                String container = start(daemon, pod);
                String probe = "test -c /dev/nvhost-ctrl-gpu && echo node; echo $NVIDIA_VISIBLE_DEVICES;" + " test -s "
                        + Hosts.ARM_LIB + "/nvidia/libcuda.so.1 && echo library";
                byte[] result = daemon.call(
                        "ExecSync", new Protobuf().text(1, container).text(2, "sh", "-c", probe));

                assertEquals("node\nvoid\nlibrary\n", Protobuf.text(result, 1));
                assertTrue(Files.readAllLines(daemon.work().resolve("runtime.log")).stream()
                        .anyMatch(call -> call.contains(" create ") && call.endsWith(container)));
            } finally {
                daemon.call("RemovePodSandbox", new Protobuf().text(1, pod));
            }
        }
    }

    private static Protobuf pod() {
        return new Protobuf()
                .message(1, new Protobuf().text(1, "gpu").text(2, "uid").text(3, "default"))
                .message(8, new Protobuf().message(2, new Protobuf().message(1, new Protobuf().number(1, NODE))));
    }

    private static String start(LiveContainerd daemon, String pod) throws IOException {
        Protobuf config = new Protobuf()
                .message(1, new Protobuf().text(1, "cuda"))
                .message(2, new Protobuf().text(1, IMAGE))
                .message(15, new Protobuf().message(2, new Protobuf().message(3, new Protobuf().number(1, NODE))))
                .message(17, new Protobuf().text(1, "nvidia.com/gpu=all"));
        Protobuf request = new Protobuf().text(1, pod).message(2, config).message(3, pod());
        String container = Protobuf.text(daemon.call("CreateContainer", request), 1);
        daemon.call("StartContainer", new Protobuf().text(1, container));
        return container;
    }

    /** Packs busybox as {@code docker save} would. It serves as the pause image too. */
    private Path image() throws IOException {
        Path parts = Files.createDirectory(scratch.resolve("parts"));
        Path layer = parts.resolve("layer.tar");
        Exec.run("tar", "-C", Podman.busybox(scratch.resolve("rootfs")), "-cf", layer, ".")
                .requireSuccess();
        Files.writeString(parts.resolve("config.json"), """
                {"architecture": "%s", "os": "linux", "rootfs": {"type": "layers", "diff_ids": ["sha256:%s"]},
                 "config": {"Env": ["PATH=/bin"], "Cmd": ["/bin/busybox", "sleep", "600"]}}
                """.formatted(
                Exec.run("dpkg", "--print-architecture").requireSuccess().strip(),
                Exec.run("sha256sum", layer).requireSuccess().substring(0, 64)));
        Files.writeString(parts.resolve("manifest.json"), """
                [{"Config": "config.json", "RepoTags": ["%s"], "Layers": ["layer.tar"]}]
                """.formatted(IMAGE));
        Path archive = scratch.resolve("image.tar");
        Exec.run("tar", "-C", parts, "-cf", archive, "manifest.json", "config.json", "layer.tar")
                .requireSuccess();
        return archive;
    }
}
