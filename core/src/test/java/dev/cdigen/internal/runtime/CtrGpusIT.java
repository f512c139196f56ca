package dev.cdigen.internal.runtime;

import static org.junit.jupiter.api.Assertions.assertLinesMatch;

import dev.cdigen.spec.ContainerEdits;
import dev.cdigen.spec.Device;
import dev.cdigen.spec.DeviceNode;
import dev.cdigen.spec.Spec;
import dev.cdigen.testing.Exec;
import dev.cdigen.testing.Podman;
import dev.cdigen.testing.PrivateRoot;
import dev.cdigen.testing.Project;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Real containerd finds the program as {@code runc}, and real {@code ctr --gpus} finds it as the marker. */
class CtrGpusIT {
    /** Arguments: the work directory, and containerd's programs. */
    private static final String SCRIPT = """
            work=$1
            """ + PrivateRoot.BUILD + """
            mkdir -p "root$work" root/run/containerd-bin
            mount --bind "$work" "root$work"
            mount --bind "$2" root/run/containerd-bin
            """ + PrivateRoot.ENTER + """
            export PATH=$work/bin:/run/containerd-bin:/usr/sbin:/usr/bin
            printf 'version = 2\\nroot = "/run/data"\\ndisabled_plugins = ["io.containerd.grpc.v1.cri"]\\n' >/run/config.toml
            containerd --config /run/config.toml >/run/containerd.log 2>&1 &
            until [ -S /run/containerd/containerd.sock ]; do kill -0 $!; sleep 0.05; done
            start() {
              ctr run --rm --env NVIDIA_VISIBLE_DEVICES=all "$@" --rootfs "$work/image" "cdigen-$RANDOM" \\
                /bin/sh -c 'if [ -c /dev/gpu ]; then /bin/cat /dev/gpu; else echo no node; fi' 2>&1 || true
            }
            start
            start --gpus 0
            start --gpus 7
            start --gpus 0 --annotation io.kubernetes.cri.container-type=container
            """;

    @ParameterizedTest
    @ValueSource(strings = {"bookworm", "forky"})
    void theFlagAloneGivesANodeThatTheCgroupAllows(String release, @TempDir Path work) throws IOException {
        // No driver has this number, so an open that the cgroup allows fails in another way than one that it denies.
        DeviceNode node = DeviceNode.builder("/dev/gpu")
                .type("c")
                .major(60)
                .fileMode(0666)
                .build();
        new Installation(work)
                .specs(Spec.builder("nvidia.com/gpu")
                        .addDevice(Device.of(
                                "0",
                                ContainerEdits.builder().addDeviceNode(node).build()))
                        .build());
        Podman.busybox(work.resolve("image"));
        Files.createDirectory(work.resolve("view"));
        Path programs = Project.TOOLS.resolve("containerd/" + release + "/usr/bin");

        Exec run = Exec.run(
                "unshare",
                "--mount",
                "--pid",
                "--net",
                "--fork",
                "--kill-child",
                "bash",
                "-euc",
                SCRIPT,
                "ctr",
                work,
                programs);

        List<String> said = run.requireSuccess().lines().toList();
        assertLinesMatch(
                List.of(
                        "no node",
                        "cat: can't open '/dev/gpu': No such device or address",
                        "ctr: .*cdigen-runtime: unknown device '7'.*",
                        "cdigen-runtime: .* the kubelet allocated none to it.*",
                        "no node"),
                said,
                run.out());
    }
}
