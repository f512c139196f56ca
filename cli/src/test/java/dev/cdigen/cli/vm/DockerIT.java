package dev.cdigen.cli.vm;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Docker under systemd, with its cgroups, after {@code cdi setup}. The driver is an imitation. */
@Tag("slow")
class DockerIT {
    private static final String DRIVER = "540.4.0";
    private static final String WITH_GPU = "gpu0=open gpu1=denied driver=" + DRIVER + "\n";

    /** The guest has no network, and so no use for a firewall. */
    private static final String DAEMON = """
            {"bridge": "none", "iptables": false, "ip6tables": false}
            """;

    private static final String START = """
            mknod /dev/nvidia0 c 7 0; mknod /dev/nvhost-ctrl-gpu c 1 3
            systemctl start docker
            docker load -i image.tar
            """;

    @TempDir
    Path work;

    /** Every program is slow to start on an emulated processor, so {@code DropInIT} has the other releases and ways. */
    @Test
    void gpusWorksFromABareDriverAndOutlastsAReloadAndAnUpdate() throws IOException {
        try (VirtualMachine machine = VirtualMachine.boot(disk("26.1.5"))) {
            machine.run(START).requireSuccess();

            String setUp = machine.run("cdi setup --restart").requireSuccess();

            assertTrue(
                    setUp.contains("restarted docker\n") && setUp.contains("try: docker run --rm --gpus all"), setUp);
            String reports = machine.run("""
                    docker info -f '{{.CgroupDriver}}'
                    docker run -d --name job --network none --gpus all %s >/dev/null
                    systemctl daemon-reload; docker exec job /probe once
                    docker update --cpu-shares 512 job >/dev/null; docker exec job /probe once
                    """.formatted(Imitations.IMAGE)).requireSuccess();
            assertEquals("systemd\n" + WITH_GPU + WITH_GPU, reports);
        }
    }

    /** Packages were only unpacked, and an emulated dockerd may be too slow to say its release. */
    private Disk disk(String release) throws IOException {
        return Disk.of("docker-" + release.substring(0, 2), Files.createDirectory(work.resolve("disk")))
                .withCdi()
                .copy(Imitations.jetson(work.resolve("jetson"), DRIVER), "/")
                .copy(Imitations.image(work.resolve("image")), "/root/image.tar")
                .file(
                        "/var/lib/dpkg/status",
                        "Package: docker.io\nStatus: install ok installed\nVersion: " + release + "\n")
                .file("/etc/nv_tegra_release", "# R36 (release), REVISION: 4.0\n")
                .file("/etc/group", "root:x:0:\ndocker:x:999:\n")
                .file("/etc/docker/daemon.json", DAEMON);
    }
}
