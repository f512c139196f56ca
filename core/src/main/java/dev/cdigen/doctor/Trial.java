package dev.cdigen.doctor;

import java.util.List;

/**
 * One way of asking one engine for GPUs, and what came of it.
 *
 * @param engine such as {@code docker} or {@code podman@alice}
 * @param request as a user would type it, such as {@code docker run --gpus all}; or {@code a pod} or {@code a container}
 * @param outcome whether the container initialised CUDA
 * @param gpus the name of each GPU that the container saw, with a remark if it made no context there
 * @param detail the CUDA version if it passed, and otherwise why not; the wording may change between releases
 */
public record Trial(String engine, String request, Outcome outcome, List<String> gpus, String detail) {

    /** What came of a trial. */
    public enum Outcome {
        /** A container initialised CUDA and named its GPUs. */
        PASSED,
        /** The container did not start, or CUDA failed in it. A finding says why. */
        FAILED,
        /** No container was started, so nothing is known. */
        NOT_TRIED
    }

    /** Copies the list. */
    public Trial {
        gpus = List.copyOf(gpus);
    }
}
