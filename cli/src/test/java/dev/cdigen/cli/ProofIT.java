package dev.cdigen.cli;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertNotEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.cdigen.cli.ProofHost.Engine;
import dev.cdigen.testing.Exec;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** {@code cdi doctor --run} and the end of {@code cdi setup}, under real engines. The driver is an imitation. */
class ProofIT {
    private static final String SAW = ": CUDA 12.8 on 2 x Imitation GPU";
    private static final String DEVICE = " run --device nvidia.com/gpu=all";
    private static final String VARIABLE = " --env NVIDIA_VISIBLE_DEVICES=all";
    private static final String BY_RUNTIME = "passed: podman run --runtime nvidia" + VARIABLE + SAW;
    private static final String SPEC = "/etc/cdi/nvidia.json";

    /** Starts a proof as a terminal would, in a process group of its own, and waits until its container hangs. */
    private static final String HANGING = """
            set -m
            env --default-signal=INT cdi doctor --run >/dev/null 2>&1 &
            await 'cat /proc/[0-9]*/comm | grep -x probe'
            """;

    /** The host sets CONTAINERS_CONF, with which podman reads no drop-in. So that file is made to include setup's. */
    private static final String WITH_DROP_INS = """
            [ -e /usr/bin/podman ] || exit 0
            mkdir /usr/lib/real; mv /usr/bin/podman /usr/lib/real
            cat >/usr/bin/podman <<'END'
            #!/bin/sh
            cat /etc/containers/containers.conf /etc/containers/containers.conf.d/* >/run/containers.conf 2>/dev/null
            CONTAINERS_CONF=/run/containers.conf exec /usr/lib/real/podman "$@"
            END
            chmod +x /usr/bin/podman
            """;

    @TempDir
    Path work;

    private ProofHost host(Engine engine) throws IOException {
        ProofHost host = ProofHost.with(engine, work);
        host.sh(WITH_DROP_INS);
        return host;
    }

    private static List<String> trials(String output) {
        return output.lines()
                .filter(line -> line.matches("(passed|failed|not tried): .*"))
                .toList();
    }

    private static void assertFails(ProofHost host, String command, String... parts) throws IOException {
        Exec run = host.run(command);
        assertEquals(1, run.exitCode(), run.toString());
        assertFalse(run.out().contains("no problem found"), run.out());
        assertTrue(
                run.err()
                        .lines()
                        .anyMatch(line -> line.endsWith("[proof-failed]")
                                && List.of(parts).stream().allMatch(line::contains)),
                run.toString());
        assertEquals("", host.leftovers());
    }

    @Test
    void dockerStartedByHandIsProvedOnceNoRestartIsPending() throws IOException {
        try (ProofHost host = host(Engine.DOCKER)) {
            assertEquals(List.of(), trials(host.sh("cdi setup")));
            assertFails(host, "cdi doctor --run", "could not select device driver", "restart the engine");

            host.restart();

            assertEquals(
                    List.of(
                            "passed: docker" + DEVICE + SAW,
                            "passed: docker run --gpus all" + SAW,
                            "passed: docker run --runtime nvidia" + VARIABLE + SAW),
                    trials(host.sh("DOCKER_HOST=unix:///run/none DOCKER_CONTEXT=none cdi setup")));
            assertEquals("", host.leftovers());
            assertEquals(List.of(), trials(host.sh("cdi setup --check; cdi setup --dry-run; cdi doctor")));

            host.sh("rm /etc/cdi/cdigen-runtime.table");
            assertFails(host, "cdi doctor --run", "--gpus all failed", "the table of cdigen's runtime is missing");

            Exec stopped = host.run("stop; cdi doctor --run");
            assertEquals(1, stopped.exitCode());
            assertTrue(stopped.err().contains("[proof-not-run]"), stopped.err());
            assertEquals(List.of("not tried: a container under docker: it is not running"), trials(stopped.out()));
        }
    }

    @ParameterizedTest
    @EnumSource(names = {"CONTAINERD_1", "CONTAINERD_2"})
    void containerdIsProvedThroughCtrAndPodsAreNotClaimed(Engine engine) throws IOException {
        String byName = "ctr" + DEVICE + " under containerd";
        try (ProofHost host = host(engine).setUp("")) {
            assertEquals(
                    List.of(
                            engine == Engine.CONTAINERD_1
                                    ? "not tried: " + byName + ": ctr takes a CDI name only from containerd 2.0"
                                    : "passed: " + byName + SAW,
                            "passed: ctr run --gpus 0 under containerd: CUDA 12.8 on Imitation GPU",
                            "passed: ctr run --runc-binary /usr/bin/nvidia-container-runtime" + VARIABLE
                                    + " under containerd" + SAW,
                            "not tried: a pod under containerd: only a kubelet should start one"),
                    trials(host.sh("cdi doctor --run")));
            assertEquals("", host.leftovers());
        }
    }

    @Test
    void podman4PassesWithEachLoader() throws IOException {
        try (ProofHost host = host(Engine.PODMAN_4)) {
            for (String loader : List.of("merge", "mounts", "env")) {
                assertEquals(
                        List.of("passed: podman" + DEVICE + SAW, BY_RUNTIME),
                        trials(host.sh("cdi setup --loader " + loader)));
            }
            assertEquals("", host.leftovers());
        }
    }

    @Test
    void podman5IsAlsoAskedWithGpus() throws IOException {
        try (ProofHost host = host(Engine.PODMAN_5)) {
            assertEquals(
                    List.of("passed: podman" + DEVICE + SAW, "passed: podman run --gpus all" + SAW, BY_RUNTIME),
                    trials(host.sh("cdi setup")));
            assertEquals("", host.leftovers());
        }
    }

    @Test
    void gpuThatOthersUseIsNoFailure() throws IOException {
        try (ProofHost host = host(Engine.PODMAN_4)) {
            assertTrue(host.sh("cdi setup --env IMITATE=exclusive")
                    .contains("(no context: its compute mode is exclusive"));
            assertTrue(host.sh("cdi setup --env IMITATE=busy").contains("(no context: it is busy)"));
            assertTrue(host.sh("cdi setup --env IMITATE=full").contains("(no context: its memory is full)"));
        }
    }

    @Test
    void brokenDriverFailsSetupWithItsCause() throws IOException {
        try (ProofHost host = host(Engine.PODMAN_4)) {
            assertFails(
                    host,
                    "cdi setup --env IMITATE=mismatch",
                    "SYSTEM_DRIVER_MISMATCH (803)",
                    "reboot after a driver upgrade");
            assertFails(host, "IMITATE=broken cdi setup --env IMITATE=broken", "in cuInit", "outside a container");
        }
    }

    @ParameterizedTest
    @EnumSource(names = {"DOCKER", "PODMAN_4"})
    void brokenHostFailsWithTheEnginesMessageAndTheCause(Engine engine) throws IOException {
        record Fault(String script, String message, String cause) {}
        List<Fault> faults = List.of(
                new Fault(
                        "sed -i 's#/dev/nvidia-uvm\"#/dev/null\"#' " + SPEC,
                        "CUDA_ERROR_UNKNOWN (999)",
                        "lacks a device node"),
                new Fault(
                        "sed -i 's#\"/var/lib/cdigen/[^\"]*hook\"#\"/bin/true\"#' " + SPEC,
                        "libcuda.so.1: cannot open",
                        "or cannot find them"),
                new Fault(
                        "sed -i 's#\"/var/lib/cdigen/[^\"]*hook\"#\"/bin/false\"#' " + SPEC,
                        "error running hook",
                        "a hook of the request"),
                new Fault(
                        "sed -i '/hostPath/s#/var/lib/cdigen#/gone#' " + SPEC,
                        "/gone/",
                        "a file that the spec mounts is gone"),
                new Fault(
                        "sed -i 's#/dev/nvidia1\"#/dev/nvidia9\"#' " + SPEC,
                        "/dev/nvidia9",
                        "a device node that the spec names is gone"),
                new Fault("chmod -x /usr/sbin/runc", "runc", "starts no container, even without a GPU"));
        try (ProofHost host = host(engine).setUp("")) {
            host.sh("cp " + SPEC + " /run/good");
            for (Fault fault : faults) {
                host.sh("cp /run/good " + SPEC + "\n" + fault.script());
                assertFails(
                        host, "trap 'chmod +x /usr/sbin/runc' EXIT; cdi doctor --run", fault.message(), fault.cause());
            }
        }
    }

    @ParameterizedTest
    @EnumSource(names = {"DOCKER", "CONTAINERD_2", "PODMAN_5"})
    void timeoutInterruptAndKillLeaveNothingBehind(Engine engine) throws IOException {
        try (ProofHost host = host(engine).setUp("--env IMITATE=well")) {
            host.sh("sed -i s/=well/=hang/ " + SPEC);

            assertFails(host, "cdi doctor --run --run-timeout 3", "no answer within 3 s", "hangs");

            assertEquals(130, host.run(HANGING + "kill -INT -$!; wait $!").exitCode());
            assertEquals("", host.leftovers());

            assertEquals(137, host.run(HANGING + "kill -KILL -$!; wait $!").exitCode());
            assertNotEquals("", host.leftovers());
            host.sh("sed -i s/=hang/=well/ " + SPEC + "; cdi doctor --run");
            assertEquals("", host.leftovers());
        }
    }
}
