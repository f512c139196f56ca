package dev.cdigen.cli.vm;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.cdigen.testing.Exec;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Docker and Compose after {@code cdi setup}. The driver is an imitation, and NVIDIA's runtime a script around runc. */
@Tag("slow")
class DockerIT {
    private static final String DRIVER = "540.4.0";
    private static final String WITH_GPU = "gpu0=open gpu1=denied driver=" + DRIVER + "\n";
    private static final String WITHOUT_GPU = "gpu0=denied gpu1=denied driver=none\n";
    private static final String RUNTIME = "/usr/bin/nvidia-container-runtime";
    private static final String DEVICE = "--device nvidia.com/gpu=all";

    /** The guest has no network, and so no use for a firewall. */
    private static final String DAEMON = """
            {
              %s"bridge": "none",
              "iptables": false,
              "ip6tables": false
            }
            """;

    private static final String NVIDIA_AS_DEFAULT = """
            "default-runtime": "nvidia", "runtimes": {"nvidia": {"path": "nvidia-container-runtime"}},
            """;

    /** As docs/setup.md gives it. */
    private static final String COMPOSE = """
            services:
              train:
                image: %s
                command: [/probe]
                network_mode: none
                deploy:
                  resources:
                    reservations:
                      devices:
                        - driver: cdi
                          device_ids: [nvidia.com/gpu=all]
                          capabilities: [gpu]
            """.formatted(Imitations.IMAGE);

    private static final String START = """
            mknod /dev/nvidia0 c 7 0; mknod /dev/nvhost-ctrl-gpu c 1 3
            systemctl start docker
            docker load -i image.tar
            """;

    @TempDir
    Path work;

    /** Every program is slow to start on an emulated processor, so each release takes one of the two ways. */
    @Test
    void docker28GivesContainersTheGpuFromABareDriver() throws IOException {
        // Packages were only unpacked, and an emulated dockerd may be too slow to say its release.
        Disk disk = disk("docker-28", "")
                .file("/var/lib/dpkg/status", "Package: docker.io\nStatus: install ok installed\nVersion: 28.5.2\n");
        try (VirtualMachine machine = VirtualMachine.boot(disk)) {
            machine.run(START).requireSuccess();

            String setUp = machine.run("cdi setup").requireSuccess();

            assertFalse(setUp.contains("restart"), setUp);
            assertTrue(setUp.contains("doctor: no problem found\ntry: docker run --rm " + DEVICE), setUp);
            assertEquals(WITH_GPU, probe(machine, "first", DEVICE));
            assertEquals(WITH_GPU, composed(machine));
            Exec gpusFlag = machine.run("docker run --network none --gpus all " + Imitations.IMAGE);
            assertTrue(gpusFlag.err().contains("could not select device driver"), gpusFlag.toString());
        }
    }

    @Test
    void docker26GetsCdiAndOutlivesTheToolkit() throws IOException {
        Disk disk = disk("docker-26", NVIDIA_AS_DEFAULT).file(RUNTIME, "#!/bin/sh\nexec runc \"$@\"\n");
        try (VirtualMachine machine = VirtualMachine.boot(disk)) {
            machine.run(START + "docker create --name older --network none " + Imitations.IMAGE + " /probe")
                    .requireSuccess();

            String setUp = machine.run("cdi setup --take-over --restart").requireSuccess();
            machine.run("rm " + RUNTIME + "; docker start older").requireSuccess();

            assertTrue(setUp.contains("restarted docker\npassed: docker run " + DEVICE), setUp);
            // The image asks NVIDIA's runtime for every GPU, which no longer counts.
            assertEquals(WITHOUT_GPU, firstLine(machine, "older"));
            assertEquals(WITH_GPU, probe(machine, "newer", DEVICE));
            assertEquals(WITH_GPU, composed(machine));
        }
    }

    private Disk disk(String system, String settings) throws IOException {
        return Disk.of(system, Files.createDirectory(work.resolve("disk")))
                .withCdi()
                .copy(Imitations.jetson(work.resolve("jetson"), DRIVER), "/")
                .copy(Imitations.image(work.resolve("image")), "/root/image.tar")
                .file("/etc/nv_tegra_release", "# R36 (release), REVISION: 4.0\n")
                .file("/etc/group", "root:x:0:\ndocker:x:999:\n")
                .file("/etc/docker/daemon.json", DAEMON.formatted(settings))
                .file("/root/compose.yaml", COMPOSE);
    }

    private static String composed(VirtualMachine machine) throws IOException {
        machine.run("docker compose up -d").requireSuccess();
        return firstLine(machine, "root-train-1");
    }

    private static String probe(VirtualMachine machine, String name, String options) throws IOException {
        machine.run("docker run -d --name %s --network none %s %s /probe".formatted(name, options, Imitations.IMAGE))
                .requireSuccess();
        return firstLine(machine, name);
    }

    private static String firstLine(VirtualMachine machine, String container) throws IOException {
        return machine.await("docker logs " + container + " >log; grep -m1 . log");
    }
}
