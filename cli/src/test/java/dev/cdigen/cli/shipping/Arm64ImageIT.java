package dev.cdigen.cli.shipping;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.cdigen.cli.vm.Disk;
import dev.cdigen.cli.vm.VirtualMachine;
import dev.cdigen.testing.Exec;
import dev.cdigen.testing.Project;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The chart's image for arm64, on an emulated machine. {@code HelmIT} runs the one for amd64. */
@Tag("slow")
class Arm64ImageIT {
    @Test
    void eachOfItsProgramsRuns(@TempDir Path work) throws IOException {
        Path image = Project.ROOT.resolve("cli/target/cdigen-" + Dist.VERSION + "-image-arm64.tar");
        assertTrue(Files.exists(image), image + " is missing; build with -Pimage");
        Disk disk = Disk.of("jetson", Files.createDirectory(work.resolve("disk")));
        Path root = Files.createDirectories(disk.path("/image"));
        Exec.run("sh", "-ec", "tar -xOf \"$1\" --wildcards '*.tar.gz' | tar -xz -C \"$2\"", "sh", image, root)
                .requireSuccess();

        assertTrue(Exec.run("tar", "-xOf", image, "config.json").out().contains("\"architecture\":\"arm64\""));
        try (VirtualMachine machine = VirtualMachine.boot(disk)) {
            String seen = machine.run("""
                    mkdir /image/proc /image/dev
                    mount --bind /dev /image/dev
                    mount -t proc proc /image/proc
                    chroot /image /bin/sh -ec 'uname -m; /opt/cdigen/bin/cdi --version; kubectl version --client | cut -d: -f1'
                    """).requireSuccess();

            assertEquals("aarch64\n" + Dist.VERSION_RUN.out() + "Client Version\nKustomize Version\n", seen);
        }
    }
}
