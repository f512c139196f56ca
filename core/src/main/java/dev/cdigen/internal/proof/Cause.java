package dev.cdigen.internal.proof;

import dev.cdigen.finding.Job;
import dev.cdigen.finding.Option;
import dev.cdigen.internal.finding.Advice;
import java.util.List;
import java.util.regex.Pattern;

/**
 * A likely reason why a container got no working GPU. The engines' words are those that {@code ProofIT} draws from
 * Docker 26.1, containerd 2.1, podman 4.3 and 5.8, and runc 1.1. The numbers are those of CUDA's {@code cuda.h}.
 *
 * @param sign a regular expression for the messages that show it
 */
record Cause(String sign, String text, String fix) {
    private static final String SETUP = "set up again" + Advice.asRoot(Job.SETUP.mention());
    private static final String RESTART = "restart the engine, and if that does not help, " + SETUP;
    private static final String DMESG = "read the driver's messages" + Advice.DRIVER_LOG;

    static final Cause NO_CONTAINERS =
            new Cause("", "the engine starts no container, even without a GPU", "fix what the engine's message names");
    static final Cause HANG =
            new Cause("", "the driver or the engine hangs", "see whether nvidia-smi answers, and " + DMESG);
    static final Cause HOST_DRIVER = new Cause(
            "",
            "CUDA fails in the same way outside a container, so the driver or a GPU is at fault",
            DMESG + ", and reboot");
    static final Cause TOOLKIT = new Cause(
            "",
            "NVIDIA's toolkit handles this flag, and fails",
            "use another flag, or replace the toolkit" + Advice.asRoot(Job.SETUP.with(Option.SETUP_TAKE_OVER)));
    static final Cause NOT_RESTARTED = new Cause(
            "could not select device driver|unknown or invalid runtime name",
            "the engine has not been restarted since the set-up",
            RESTART);

    private static final Cause UNKNOWN =
            new Cause("", "the engine cannot add the GPU to a container", "read the engine's log, and " + SETUP);

    /** The causes that lie in the driver, whether or not a container is involved. */
    private static final List<Cause> OF_DRIVER = List.of(
            new Cause(
                    "\\(80[34]\\)",
                    "the driver's libraries and its kernel module differ in version",
                    "reboot after a driver upgrade, or else " + SETUP),
            new Cause(
                    "\\(802\\)",
                    "the GPUs' NVLink fabric is not ready",
                    "start the fabric manager of the driver's version"
                            + Advice.asRoot("systemctl start nvidia-fabricmanager")),
            new Cause(
                    "\\(34\\)|undefined symbol: cu",
                    "the container's libcuda.so.1 is a stub, and not the driver's",
                    "take the stub out of the host's library path, and " + SETUP));

    /** The first that matches counts. */
    private static final List<Cause> OF_CONTAINER = List.of(
            new Cause(
                    "load the driver: libcuda\\.so\\.1: cannot open",
                    "the container lacks the driver's libraries, or cannot find them",
                    SETUP),
            new Cause("load the driver", "a library of the driver is missing from the spec, or is damaged", SETUP),
            new Cause(
                    "the container failed in cu",
                    "the container lacks a device node, such as /dev/nvidia-uvm, or may not open it",
                    "under SELinux run `setsebool -P container_use_devices on`, or else " + SETUP),
            NOT_RESTARTED,
            new Cause(
                    "without running cdigen's runtime|only marks --gpus",
                    "containerd does not find cdigen's runc first on its PATH",
                    RESTART),
            new Cause(
                    "OCI runtime \\S+ not found",
                    "podman does not read the drop-in that defines the runtime, or the runtime's program is gone",
                    "unset CONTAINERS_CONF, and " + SETUP),
            new Cause("unresolvable CDI devices", "the engine does not read the spec, or rejects it", RESTART),
            new Cause(
                    "asks for a GPU, but|is not a table", "the table of cdigen's runtime is missing or damaged", SETUP),
            new Cause(
                    "CDI host device|no device node",
                    "a device node that the spec names is gone",
                    "load the driver, and " + SETUP),
            new Cause("(?i)\\bhook", "a hook of the request is missing or fails", SETUP),
            new Cause(
                    "(?i)(mount|stat).*no such file",
                    "a file that the spec mounts is gone, as after a driver upgrade",
                    SETUP),
            new Cause(
                    "executable file not found|fork/exec|real runtime",
                    "the runtime's program is missing, or cannot run",
                    SETUP));

    /**
     * Returns the cause that a message points to.
     *
     * @param failsOnHost whether the probe fails in the same way outside a container
     */
    static Cause of(String message, boolean failsOnHost) {
        Cause inContainer = first(OF_CONTAINER, message, UNKNOWN);
        return first(OF_DRIVER, message, failsOnHost ? HOST_DRIVER : inContainer);
    }

    private boolean isShownBy(String message) {
        return Pattern.compile(sign).matcher(message).find();
    }

    private static Cause first(List<Cause> causes, String message, Cause otherwise) {
        return causes.stream()
                .filter(cause -> cause.isShownBy(message))
                .findFirst()
                .orElse(otherwise);
    }
}
