package dev.cdigen.cli.shipping;

import static dev.cdigen.cli.shipping.PackageManager.APT;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertNotEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.cdigen.cli.ProofHost;
import dev.cdigen.cli.vm.Imitations;
import dev.cdigen.testing.Exec;
import java.io.IOException;
import java.nio.file.Path;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/**
 * The package cdigen-toolkit under real apt, dnf and Docker. The driver is an imitation, and NVIDIA's packages are
 * stand-ins whose programs give no GPU. So a container that has one shows that cdigen gave it.
 */
@Tag("slow")
class SwapIT {
    private static final String GPUS = "gpu0=open gpu1=open driver=570.86.15\n";
    private static final String NO_GPU = "gpu0=denied gpu1=denied driver=none\n";
    private static final String TOOLKIT =
            "libnvidia-container-tools libnvidia-container1 nvidia-container-toolkit nvidia-container-toolkit-base";

    private static final String NVIDIA_RUNTIME =
            "{\"runtimes\": {\"nvidia\": {\"path\": \"nvidia-container-runtime\"}}}";

    private static final String FUNCTIONS = "image=" + Imitations.IMAGE + "\n" + """
            run() { docker run --rm --network none "$@" $image /probe once; }
            enter() { docker exec through /probe once; }
            programs() { cksum /usr/bin/nvidia-c* /usr/local/sbin/runc /etc/docker/daemon.json 2>/dev/null || :; }
            """;

    @TempDir
    static Path packages;

    @TempDir
    Path work;

    private ProofHost host;
    private PackageManager manager;

    @BeforeAll
    static void buildPackages() throws IOException {
        PackageManager.buildPackages(packages);
    }

    @AfterEach
    void stop() {
        host.close();
    }

    /** Starts a host with NVIDIA's packages, on which the container {@code through} runs under NVIDIA's runtime. */
    private void start(PackageManager chosen, String install) throws IOException {
        start(ProofHost.Engine.DOCKER_28, chosen, install);
    }

    private void start(ProofHost.Engine docker, PackageManager chosen, String install) throws IOException {
        manager = chosen;
        host = ProofHost.with(docker, work).withProbe(work);
        host.sh("rm /usr/local/bin/cdi\n" + manager.configuration(packages) + install);
        host.restart();
        sh("docker run -d --name through --network none --runtime nvidia $image");
    }

    private Exec run(String script) throws IOException {
        return host.run(manager.functions(packages) + FUNCTIONS + script);
    }

    private String sh(String script) throws IOException {
        return run(script).requireSuccess();
    }

    @ParameterizedTest
    @EnumSource
    void swapsInOneStepKeepsJetPackUpgradesAndGoesBack(PackageManager chosen) throws IOException {
        start(chosen, "add_jetpack");
        String nvidias = sh("programs");
        String before = sh("installed");
        sh("""
                cat >/run/on-removal <<END
                #!/bin/sh
                docker exec through /probe once >/dev/null && docker run --rm --network none --gpus all $image /probe once >/dev/null
                echo \\$? >>/run/seen
                END
                chmod +x /run/on-removal
                """);

        Exec swap = run("add $plain $swap; rm /run/on-removal");

        swap.requireSuccess();
        assertEquals("0\n0\n0\n", sh("cat /run/seen"), "a container was entered and one started at each removal");
        assertEquals(
                "cdigen cdigen-toolkit libnvidia-container1 nvidia-container nvidia-docker2 nvidia-l4t-init\n",
                sh("installed"));
        assertEquals(NO_GPU + GPUS + GPUS, sh("enter; run --gpus all; run --runtime nvidia"), swap.toString());
        assertEquals("", sh("grep -l '^# NVIDIA' /usr/bin/nvidia-c* || :; verify nvidia-l4t-init"));
        assertEquals(GPUS, sh("docker stop through >&2; docker start through >&2; cdi doctor >&2; enter"));

        String ours = sh("programs");
        Exec upgrade = run("add_again $plain $swap; programs; verify cdigen-toolkit");
        assertEquals(ours, upgrade.requireSuccess());
        assertFalse(upgrade.err().contains("doctor:"), "an upgrade runs no setup");

        sh("go_back");
        assertEquals("cdigen " + before, sh("installed"));
        assertEquals(GPUS + NO_GPU, sh("verify " + TOOLKIT + "; enter; run --gpus all; cdi doctor >&2"));
        assertEquals(before + nvidias + GPUS, sh("remove cdigen; installed; programs; enter; docker stop through >&2"));
        assertEquals("", run("ls -d /usr/lib/cdigen /usr/bin/cdi /etc/cdigen").out());
    }

    @ParameterizedTest
    @EnumSource
    void thePlainPackageChangesNothingAndARefusedSwapLeavesNvidiasPrograms(PackageManager chosen) throws IOException {
        start(chosen, "add nvidia-docker2; cp $(command -v runc) /usr/local/sbin");
        String nvidias = sh("programs");
        assertEquals(nvidias, sh("add $plain; programs; [ ! -e /etc/cdigen ]"));
        assertEquals(Dist.jetsonSpec(), sh("cd /; cdi generate --format json --snapshot " + Dist.JETSON));

        Exec refused = run("add $swap");

        assertNotEquals(0, refused.exitCode());
        assertTrue(refused.err().contains("[docker-gpus-unavailable]"), refused.err());
        assertEquals(nvidias + NO_GPU + NO_GPU, sh("programs; enter; run --gpus all"));
        assertEquals(GPUS, sh("rm /usr/local/sbin/runc; add $swap; run --gpus all"));

        Exec undo = run("cdi setup --undo");
        assertEquals(1, undo.exitCode());
        assertTrue(undo.err().startsWith("cdigen-toolkit: error: this package has replaced"), undo.err());
        assertEquals(GPUS, sh("run --gpus all"));

        // With no toolkit to come back, the runtime outlasts the package.
        assertEquals(NO_GPU + GPUS, sh("remove cdigen-toolkit; enter; run --gpus all"));
    }

    /** Docker 26 has CDI off, so a restart is pending. */
    @ParameterizedTest
    @EnumSource
    void aSwapIsProvedBeforeTheRestartAndBothPackagesCanBeRemoved(PackageManager chosen) throws IOException {
        start(
                ProofHost.Engine.DOCKER,
                chosen,
                "add nvidia-container-toolkit; mkdir -p /etc/docker; echo '" + NVIDIA_RUNTIME
                        + "' >/etc/docker/daemon.json");

        String said = sh("add $plain $swap 2>&1");

        assertTrue(said.contains("not tried: docker run --device nvidia.com/gpu=all: it needs the restart"), said);
        assertTrue(said.contains("passed: docker run --gpus all"), said);
        assertFalse(said.contains("--undo"), said);
        assertEquals(GPUS, sh("run --gpus all"));
        assertEquals("libnvidia-container1\n" + NO_GPU, sh("remove cdigen; installed; [ ! -e /etc/cdigen ]; enter"));
    }

    @Test
    void goingBackFromAnInstallationThatStoppedHalfwayLeavesNoDiversion() throws IOException {
        start(APT, "add nvidia-docker2");
        sh("dpkg -i $plain; dpkg --auto-deconfigure --unpack $swap");

        assertEquals(NO_GPU, sh("go_back; verify " + TOOLKIT + "; enter"));
    }

    @ParameterizedTest
    @EnumSource(names = {"DOCKER", "DOCKER_28"})
    void aHostThatFailsItsChecksGetsNvidiasProgramsBack(ProofHost.Engine docker) throws IOException {
        start(docker, APT, "add nvidia-docker2; echo CDIGEN_OPTIONS=--env IMITATE=mismatch >/etc/default/cdigen");
        String nvidias = sh("programs");

        Exec failed = run("add $plain $swap");

        assertNotEquals(0, failed.exitCode());
        assertTrue(failed.err().contains("put NVIDIA's programs back"), failed.err());
        assertEquals(nvidias + NO_GPU, sh("programs; enter; [ ! -e /etc/cdigen/setup.json ]"));
        // The option is apt's default, which container images turn off.
        String unneeded = sh("apt-get -s -o APT::AutoRemove::SuggestsImportant=true autoremove");
        assertFalse(unneeded.contains("Remv libnvidia-container1"), unneeded);
        assertEquals(nvidias, sh("go_back; verify " + TOOLKIT + "; programs"));
    }

    @Test
    void withoutAptUtilsTheProgramsComeBackAtTheEndAndInstallingTheToolkitGoesBack() throws IOException {
        start(APT, "add nvidia-docker2; rm /usr/bin/apt-extracttemplates");

        assertEquals(NO_GPU + GPUS, sh("add $plain $swap; enter; run --gpus all"));
        assertEquals(
                NO_GPU + NO_GPU, sh("add nvidia-container-toolkit; verify " + TOOLKIT + "; enter; run --gpus all"));
        assertEquals("cdigen\n", sh("installed | grep -o 'cdigen[^ ]*'"));
    }

    @Test
    void dpkgAloneSwapsAHostThatWasTakenOver() throws IOException {
        start(APT, "add nvidia-docker2");
        sh("dpkg -i $plain; cdi setup --take-over; dpkg --auto-deconfigure -i $swap");

        assertEquals(NO_GPU + GPUS, sh("enter; run --gpus all; verify cdigen-toolkit"));
        assertEquals(NO_GPU, sh("go_back; verify " + TOOLKIT + "; run --gpus all"));
    }
}
