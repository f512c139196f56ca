package dev.cdigen.cli.shipping;

import static dev.cdigen.cli.shipping.PackageManager.APT;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.cdigen.testing.Exec;
import dev.cdigen.testing.Project;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** The packages as lintian sees them, and through boots of an imitation Jetson under a real systemd. */
@Tag("slow")
class PackagesIT {
    private static final String RUNTIME_IS_OURS = "grep -q cdigen-runtime-settings /usr/bin/nvidia-container-runtime";

    @TempDir
    Path work;

    /** The licence is the owner's to choose. */
    @Test
    void lintianMissesOnlyTheLicence() throws IOException {
        Exec lintian = Exec.run("lintian", "--display-level", "=error", Dist.DEB, Dist.SWAP_DEB);

        assertEquals(
                List.of("E: cdigen-toolkit: no-copyright-file", "E: cdigen: no-copyright-file"),
                lintian.out().lines().sorted().toList());
    }

    @Test
    void scriptsArePlainPosixShell() throws IOException {
        Exec.run(
                        "env",
                        "-C",
                        Project.ROOT,
                        "sh",
                        "-c",
                        "shellcheck cli/packaging/deb/*/p* cli/packaging/package/*-step")
                .requireSuccess();
    }

    @Test
    void theRpmHasTheFilesOfTheDebianPackage() throws IOException {
        String deb = "dpkg -c $0 | awk '/^-/ && !/changelog/ { print $1, substr($6, 2) }' | sort";
        String rpm = "rpm -qp --qf '[%{FILEMODES:perms} %{FILENAMES}\\n]' $0 | grep ^- | sort";
        String files = Exec.run("sh", "-c", deb, Dist.DEB).requireSuccess();

        assertTrue(files.contains("-rwxr-xr-x /usr/lib/cdigen/bin/cdi\n"), files);
        assertEquals(files, Exec.run("sh", "-c", rpm, Dist.RPM).requireSuccess());
    }

    /** An image is built with no driver, or in a chroot, whose first process has another root. */
    @ParameterizedTest
    @ValueSource(
            strings = {
                "mv /dev/nv* /run; add $plain $swap; mv /run/nv* /dev",
                "mount -t tmpfs tmpfs /proc/1; add $plain $swap; umount /proc/1"
            })
    void anImageSwapsAtItsFirstBoot(String install) throws Exception {
        String build = SetupIT.SERVICES + "add nvidia-container-toolkit; " + install
                + "; grep -q NVIDIA /usr/bin/nvidia-container-runtime";
        try (BootedMachine machine = boot(build)) {
            machine.sh(
                    RUNTIME_IS_OURS + "; grep -q nvhost-ctrl-gpu /run/cdi/nvidia.json; [ ! -e /usr/bin/nvidia-ctk ]");
            // The stand-in for Docker keeps the config that it was last started with.
            machine.sh("grep -q '\"cdi\": true' /run/loaded");
            assertEquals(
                    "enabled\ndisabled\n",
                    machine.run("systemctl is-enabled cdigen cdigen-toolkit").out());
        }
    }

    @Test
    void aSetUpOfRelease020OutlastsTheUpgradeAndTheSwap() throws Exception {
        Path old = Files.copy(Project.TOOLS.resolve("releases/cdigen_0.2.0_all.deb"), work.resolve("old.deb"));
        try (BootedMachine machine = boot("add nvidia-container-toolkit " + old)) {
            String apt = APT.functions(work.resolve("packages"));
            machine.sh("cdi setup --env KEPT=yes");

            machine.sh(apt + "add $plain");

            assertEquals(Dist.VERSION_RUN, machine.settled().run("cdi --version"));
            machine.sh("rm -r /run/cdi; systemctl start cdigen; systemctl is-active cdigen.path; cdi doctor");
            machine.sh("grep -q KEPT=yes /run/cdi/nvidia.json; grep -q NVIDIA /usr/bin/nvidia-container-runtime");

            machine.sh(apt + "add $swap; grep -q KEPT=yes /run/cdi/nvidia.json; " + RUNTIME_IS_OURS);

            machine.settled().sh(apt + "remove cdigen");
            assertEquals(
                    "",
                    machine.sh(
                            "find /usr/lib /usr/bin /etc -maxdepth 4 -name '*cdigen*' -o -name 'nvidia-container-runtime' -type f"));
        }
    }

    private BootedMachine boot(String build) throws Exception {
        Path packages = Files.createDirectory(work.resolve("packages"));
        PackageManager.buildPackages(packages);
        return BootedMachine.boot(
                        work,
                        BootedMachine.installing(BootedMachine.jetson(work.resolve("host")), "/")
                                + "rm -f /usr/bin/podman /usr/bin/containerd\n"
                                + APT.configuration(packages)
                                + build)
                .settled();
    }
}
