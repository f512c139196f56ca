package dev.cdigen.cli.vm;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.cdigen.testing.Exec;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Docker and Compose after {@code cdi setup}. The driver is an imitation, and NVIDIA's runtime a script around runc. */
class DockerIT {
    private static final String DRIVER = "540.4.0";
    private static final String WITH_GPU = "gpu0=open gpu1=denied driver=" + DRIVER + "\n";
    private static final String WITHOUT_GPU = "gpu0=denied gpu1=denied driver=none\n";
    private static final String DEVICE = "--device nvidia.com/gpu=all";

    /** The guest has no network, and so no use for a firewall. */
    private static final String DAEMON = """
            {
              "bridge": "none",
              "iptables": false,
              "ip6tables": false
            }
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

    /** The guest's packages were only unpacked, so no script has made the link. */
    private static final String START = """
            rm -r /var/run; ln -s ../run /var/run
            mknod /dev/nvidia0 c 7 0; mknod /dev/nvhost-ctrl-gpu c 1 3
            systemctl start docker
            docker load -i image.tar
            """;

    private static final String TOOLKIT = """
            printf '#!/bin/sh\\nexec runc "$@"\\n' >/usr/bin/nvidia-container-runtime
            chmod +x /usr/bin/nvidia-container-runtime
            sed -i '1a "default-runtime": "nvidia", "runtimes": {"nvidia": {"path": "nvidia-container-runtime"}},' \\
              /etc/docker/daemon.json
            systemctl reset-failed docker; systemctl restart docker
            """;

    @TempDir
    Path work;

    @ParameterizedTest
    @CsvSource({"docker-26, true", "docker-28, false"})
    void givesContainersTheGpuFromABareDriverAndWithoutTheToolkit(String system, boolean cdiIsOff) throws IOException {
        Disk disk = Disk.of(system, Files.createDirectory(work.resolve("disk")))
                .withCdi()
                .copy(Imitations.jetson(work.resolve("jetson"), DRIVER), "/")
                .copy(Imitations.image(work.resolve("image")), "/root/image.tar")
                .file("/etc/nv_tegra_release", "# R36 (release), REVISION: 4.0\n")
                .file("/etc/group", "root:x:0:\ndocker:x:999:\n")
                .file("/etc/docker/daemon.json", DAEMON)
                .file("/root/compose.yaml", COMPOSE);
        try (VirtualMachine machine = VirtualMachine.boot(disk)) {
            machine.run(START).requireSuccess();

            String setUp = machine.run("cdi setup --restart").requireSuccess();
            assertEquals(cdiIsOff, setUp.contains("restarted docker\n"), setUp);
            assertTrue(setUp.contains("doctor: no problem found\ntry: docker run --rm " + DEVICE), setUp);
            assertEquals(WITH_GPU, probe(machine, "first", DEVICE));
            machine.run("docker compose up -d").requireSuccess();
            assertEquals(WITH_GPU, firstLine(machine, "root-train-1"));
            Exec gpusFlag = machine.run("docker run --network none --gpus all " + Imitations.IMAGE);
            assertTrue(gpusFlag.err().contains("could not select device driver"), gpusFlag.toString());

            machine.run(TOOLKIT + "docker create --name older --network none " + DEVICE + " " + Imitations.IMAGE
                            + " /probe")
                    .requireSuccess();
            String takenOver = machine.run("cdi setup --take-over --restart").requireSuccess();
            assertTrue(takenOver.contains("restarted docker\n"), takenOver);
            machine.run("rm /usr/bin/nvidia-container-runtime; docker start older")
                    .requireSuccess();
            assertEquals(WITH_GPU, firstLine(machine, "older"));
            // The image asks NVIDIA's runtime for every GPU, which no longer counts.
            assertEquals(WITHOUT_GPU, probe(machine, "unasked", "--runtime nvidia"));
        }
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
