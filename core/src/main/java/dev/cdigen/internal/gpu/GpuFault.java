package dev.cdigen.internal.gpu;

import dev.cdigen.finding.Code;
import dev.cdigen.finding.Finding;
import dev.cdigen.internal.finding.Advice;
import dev.cdigen.internal.host.GpuDetails;
import java.time.Duration;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * The errors from which a GPU, or one of its MIG instances, has not recovered.
 *
 * @param xids each number once, oldest first; none if only {@code nvidia-smi} showed the fault
 * @param time of the last error, since the boot
 * @param recoveryAction what the driver has asked for since the first error; empty if nothing
 * @param binding the GPU's {@linkplain PciGpu#binding binding to the driver} at the last error
 */
record GpuFault(Xid.Scope scope, List<Integer> xids, Duration time, String recoveryAction, String binding) {
    /** Stands for an action that the log has announced, until {@code nvidia-smi} names it. */
    private static final String SOME_ACTION = "Recovery";

    /**
     * How long a GPU stays out if the driver never asks for recovery. Nothing then shows a reset, so the driver's word
     * has to do. The wait keeps a GPU with recurring errors from coming and going.
     */
    static final Duration QUIET_PERIOD = Duration.ofMinutes(5);

    static GpuFault blank(Xid.Scope scope) {
        return new GpuFault(scope, List.of(), Duration.ZERO, "", "");
    }

    GpuFault with(Xid xid, Duration now, String currentBinding) {
        return new GpuFault(
                scope,
                Stream.concat(xids.stream(), Stream.of(xid.number())).distinct().toList(),
                now,
                xid.asksForRecovery() && recoveryAction.isEmpty() ? SOME_ACTION : recoveryAction,
                currentBinding);
    }

    GpuFault withRecoveryAction(String action) {
        return new GpuFault(scope, xids, time, action, binding);
    }

    /** Returns whether {@code gpu}, as {@code nvidia-smi} described it when it was asked at {@code asked}, is well. */
    boolean isOver(GpuDetails gpu, Duration asked) {
        return recoveryAction.isEmpty()
                ? gpu.needsNoRecovery() && asked.compareTo(time.plus(QUIET_PERIOD)) >= 0
                : gpu.needsNoReset() && asked.compareTo(time) > 0;
    }

    /** Returns the warning that names the errors and the remedy. */
    Finding finding(Object place) {
        String instance = scope.gpuInstance() == Xid.Scope.ALL ? "" : " in GPU instance " + scope.gpuInstance();
        String cause = xids.isEmpty()
                ? "the driver asks for \"" + recoveryAction + '"'
                : "the driver logged " + xids.stream().map(Xid::describe).collect(Collectors.joining(", ")) + instance;
        return Code.GPU_UNHEALTHY.at(place, cause + ", so no new pod gets it", remedy());
    }

    private String remedy() {
        if (xids.contains(Xid.OFF_THE_BUS)) {
            return "drain the node, and power it off and on";
        }
        return recoveryAction.contains("Reboot")
                ? "drain the node, and reboot it"
                : "stop the GPU's pods and reset it, and it comes back by itself"
                        + Advice.asRoot("nvidia-smi --gpu-reset -i " + scope.address());
    }
}
