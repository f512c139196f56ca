package dev.cdigen.cli;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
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
import java.util.List;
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

    private static final String SPEC = "/etc/cdi/nvidia.json";
    private static final String DEVICE = "nvidia.com/gpu=all";

    private static final String PROBE =
            "test -c /dev/nvhost-ctrl-gpu && echo node; echo \"<$NVIDIA_VISIBLE_DEVICES>\"; test -s " + Hosts.ARM_LIB
                    + "/nvidia/libcuda.so.1 && echo library";
    private static final String WITH_GPU = "node\n<void>\nlibrary\n";
    private static final String WITHOUT_GPU = "<>\n";

    /** Privileges, limits and the kernel's file systems, each of which a base spec replaces. */
    private static final String CONFINEMENT = """
            busybox grep -E '^(Cap|NoNewPrivs|Seccomp|Uid|Gid|Groups)' /proc/self/status; busybox cat /proc/self/limits
            busybox awk '$2 ~ "^/(proc|sys|dev|run)($|/)" { print $2, $3, $4 }' /proc/self/mounts | busybox sort
            """;

    /** What the two scripts print in a container. */
    private record Seen(String probe, String confinement) {}

    @TempDir
    Path scratch;

    static Stream<Installed> releasesWithCdi() throws IOException {
        return Installed.all().stream().filter(release -> !release.is("1.6"));
    }

    static List<Installed> releases() throws IOException {
        return Installed.all();
    }

    @ParameterizedTest
    @MethodSource("releasesWithCdi")
    void aContainerGetsTheDeviceThroughTheDefaultRuntime(Installed release) throws IOException {
        ContainerdHost host = jetson();
        assertEquals(0, host.run("configure", "--set-as-default").exitCode());

        try (LiveContainerd daemon = boot(release, host)) {
            assertEquals(WITH_GPU, inPod(daemon, "", true).probe());
            assertTrue(Files.readString(daemon.work().resolve("runtime.log")).contains(" create "));
        }
    }

    @ParameterizedTest
    @MethodSource("releasesWithCdi")
    void plainRuncGivesTheDeviceOnlyToAContainerThatAsks(Installed release) throws IOException {
        ContainerdHost host = jetson();
        assertEquals(0, host.run("configure", "--plain-runc").exitCode());

        try (LiveContainerd daemon = boot(release, host)) {
            assertEquals(WITH_GPU, inPod(daemon, "nvidia", true).probe());
            assertEquals(WITHOUT_GPU, inPod(daemon, "nvidia", false).probe());
            assertFalse(Files.exists(daemon.work().resolve("runtime.log")));
        }
    }

    @ParameterizedTest
    @MethodSource("releases")
    void aBaseSpecGivesItsRuntimesPodsTheDeviceAndIsOtherwiseTheDefault(Installed release) throws IOException {
        ContainerdHost host = jetson();
        assertEquals(0, host.run("configure", "--inject", DEVICE).exitCode());

        try (LiveContainerd daemon = boot(release, host)) {
            Seen injected = inPod(daemon, "nvidia", false);
            Seen plain = inPod(daemon, "", false);

            assertEquals(WITH_GPU, injected.probe());
            assertEquals(WITHOUT_GPU, plain.probe());
            assertEquals(plain.confinement(), injected.confinement());
            assertTrue(
                    plain.confinement().contains("CapBnd")
                            && plain.confinement().contains("/dev/pts"),
                    plain.confinement());
        }
    }

    @ParameterizedTest
    @MethodSource("releases")
    void podsStillStartOnceTheDriverIsGoneAndTheBaseSpecIsRefreshed(Installed release) throws IOException {
        ContainerdHost host = jetson();
        host.run("configure", "--inject", DEVICE, "--set-as-default");
        host.files().remove(SPEC);
        assertEquals(0, host.run("refresh").exitCode());

        try (LiveContainerd daemon = boot(release, host)) {
            assertEquals(WITHOUT_GPU, inPod(daemon, "", false).probe());
        }
    }

    private ContainerdHost jetson() throws IOException {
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
                .planWrite(host.local(SPEC), SpecFormat.JSON)
                .apply();
        // The imitation nodes have no numbers until the daemon's root is made.
        host.files()
                .file(
                        SPEC,
                        Files.readString(host.local(SPEC))
                                .replaceAll(
                                        "\"path\": \"/dev/[^\"]+\"",
                                        "$0, \"type\": \"c\", \"major\": 1, \"minor\": 5"));
        return host;
    }

    private LiveContainerd boot(Installed release, ContainerdHost host) throws IOException {
        Path image = image();
        LiveContainerd daemon = new LiveContainerd(release, host, scratch);
        try {
            daemon.importImage(image);
            return daemon;
        } catch (IOException | AssertionError e) {
            daemon.close();
            throw e;
        }
    }

    private static Seen inPod(LiveContainerd daemon, String handler, boolean asks) throws IOException {
        String pod = Protobuf.text(
                daemon.call("RunPodSandbox", new Protobuf().message(1, pod()).text(2, handler)), 1);
        try {
            String container = start(daemon, pod, asks);
            return new Seen(exec(daemon, container, PROBE), exec(daemon, container, CONFINEMENT));
        } finally {
            daemon.call("RemovePodSandbox", new Protobuf().text(1, pod));
        }
    }

    private static String exec(LiveContainerd daemon, String container, String script) throws IOException {
        return Protobuf.text(
                daemon.call("ExecSync", new Protobuf().text(1, container).text(2, "sh", "-c", script)), 1);
    }

    private static Protobuf pod() {
        return new Protobuf()
                .message(1, new Protobuf().text(1, "gpu").text(2, "uid").text(3, "default"))
                .message(8, new Protobuf().message(2, new Protobuf().message(1, new Protobuf().number(1, NODE))));
    }

    private static String start(LiveContainerd daemon, String pod, boolean asks) throws IOException {
        Protobuf config = new Protobuf()
                .message(1, new Protobuf().text(1, "cuda"))
                .message(2, new Protobuf().text(1, IMAGE))
                .message(15, new Protobuf().message(2, new Protobuf().message(3, new Protobuf().number(1, NODE))));
        if (asks) {
            config.message(17, new Protobuf().text(1, DEVICE));
        }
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
