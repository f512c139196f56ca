package dev.cdigen.internal.plugin;

import dev.cdigen.finding.Code;
import dev.cdigen.finding.Finding;
import dev.cdigen.internal.collect.Lists;
import dev.cdigen.internal.finding.Advice;
import dev.cdigen.internal.gpu.GpuFaults;
import dev.cdigen.internal.gpu.PciGpu;
import dev.cdigen.internal.gpu.PciGpus;
import dev.cdigen.internal.host.GpuReport;
import dev.cdigen.internal.host.HostPath;
import dev.cdigen.internal.host.Tree;
import dev.cdigen.internal.oci.Definition;
import java.io.IOException;
import java.util.Optional;
import java.util.SortedSet;

/** Matches a spec's device to its physical GPU, and says whether a pod can use it. */
record DeviceHealth(Tree host, PciGpus gpus, GpuFaults faults) {

    /** Returns why a pod cannot use {@code device}, which may be this MIG {@code instance}, if it cannot. */
    Optional<Finding> fault(Definition device, Optional<GpuReport.Instance> instance) throws IOException {
        Optional<Finding> logged =
                physicalGpu(device).flatMap(gpu -> faults.findingFor(gpu.address(), instance, device.qualifiedName()));
        if (logged.isPresent()) {
            return logged;
        }
        SortedSet<String> nodes = DistinctGpus.nodes(device.device().edits());
        nodes.addAll(DistinctGpus.nodes(device.spec().edits()));
        for (String node : nodes) {
            if (host.find(HostPath.ROOT.append(node)).isEmpty()) {
                return unhealthy(device, node + " is gone");
            }
        }
        if (gpus.failed().stream().anyMatch(gpu -> hasNodeOf(device, gpu))) {
            return unhealthy(device, "this GPU has fallen off the bus");
        }
        // A device node outlives its GPU. Only a discrete GPU has a UUID, and only those are sure to be in /proc.
        String name = device.device().name();
        if (name.matches("(GPU|MIG)-.+")
                && physicalGpu(device).filter(gpu -> mayBe(gpu, name)).isEmpty()) {
            return unhealthy(device, "the driver no longer lists this GPU");
        }
        return Optional.empty();
    }

    Optional<PciGpu> physicalGpu(Definition device) {
        return Lists.first(gpus.all(), gpu -> hasNodeOf(device, gpu));
    }

    private static boolean hasNodeOf(Definition device, PciGpu gpu) {
        return DistinctGpus.nodes(device.device().edits()).stream()
                .anyMatch(node -> node.endsWith("/nvidia" + gpu.minor()));
    }

    private static boolean mayBe(PciGpu gpu, String name) {
        return name.startsWith("MIG-") || gpu.uuid().isEmpty() || gpu.uuid().equals(name);
    }

    private static Optional<Finding> unhealthy(Definition device, String reason) {
        return Optional.of(Code.GPU_UNHEALTHY.at(
                device.qualifiedName(),
                reason + ", so no new pod gets it",
                "if that is meant, write the spec again, or else read the driver's messages" + Advice.DRIVER_LOG));
    }
}
