package dev.cdigen.internal.plugin;

import dev.cdigen.finding.Code;
import dev.cdigen.finding.Finding;
import dev.cdigen.finding.Job;
import dev.cdigen.internal.finding.Advice;
import dev.cdigen.internal.finding.Findings;
import dev.cdigen.internal.gpu.GpuLayout;
import dev.cdigen.internal.gpu.GpuResource;
import dev.cdigen.internal.gpu.PciGpu;
import dev.cdigen.internal.host.GpuReport;
import dev.cdigen.internal.oci.Definition;
import dev.cdigen.kubelet.GpuOffer;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.OptionalInt;
import java.util.stream.IntStream;

/** Gives each device of the specs its resource and its replicas, and leaves out those that no pod could use. */
record DeviceCatalog(GpuLayout layout, DeviceHealth health, OfferOptions options, Findings findings) {

    /** Returns whether a spec's device is a MIG device, each of which has nodes for its instances. */
    static boolean isMig(Definition device) {
        return DistinctGpus.nodes(device.device().edits()).stream().anyMatch(node -> node.contains("/nvidia-caps/"));
    }

    List<OfferedDevice> offer(List<Definition> devices) throws IOException {
        List<GpuReport.Card> cards = layout.report().gpus();
        Optional<String> violation = options.violation(cards);
        if (violation.isPresent()) {
            leaveOut(
                    "--mig-strategy single",
                    violation.get() + ", so nothing is offered",
                    "divide every GPU into one profile, or use --mig-strategy mixed");
            return List.of();
        }
        for (GpuReport.Card card : cards) {
            if (card.migEnabled() && card.instances().isEmpty()) {
                leaveOut(
                        card.bus(),
                        "MIG is on and it has no instance, so it is not offered",
                        "create instances with `nvidia-smi mig -cgi PROFILE -C`, or turn MIG off");
            }
        }
        List<OfferedDevice> offered = new ArrayList<>();
        for (Definition device : devices) {
            offer(device).ifPresent(offered::add);
        }
        return List.copyOf(offered);
    }

    private Optional<OfferedDevice> offer(Definition device) throws IOException {
        Optional<PciGpu> gpu = health.physicalGpu(device);
        Optional<GpuReport.Card> card = gpu.flatMap(found -> layout.card(found.address()));
        Optional<GpuReport.Instance> instance = card.flatMap(found -> instanceOf(found, device));
        if (isMig(device) && instance.isEmpty()) {
            leaveOut(
                    device.qualifiedName(),
                    "the profile of this MIG device is unknown, so it is not offered",
                    "read the GPU monitor's log, or if it was destroyed, write the spec again"
                            + Advice.asRoot(Job.REFRESH.mention()));
            return Optional.empty();
        }
        if (!isMig(device) && card.filter(GpuReport.Card::migEnabled).isPresent()) {
            if (!card.get().instances().isEmpty()) {
                leaveOut(
                        device.qualifiedName(),
                        "this GPU has been divided since the spec was written, so it is not offered",
                        "write the spec again" + Advice.asRoot(Job.REFRESH.mention()));
            }
            return Optional.empty();
        }
        Optional<Finding> fault = health.fault(device, instance);
        fault.ifPresent(findings::add);
        OptionalInt numaNode = gpu.map(PciGpu::numaNode).orElse(OptionalInt.empty());
        return Optional.of(new OfferedDevice(
                instance.map(options::resourceOf).orElse(GpuResource.NAME),
                gpu.map(PciGpu::address).orElse(""),
                instance.isEmpty(),
                IntStream.range(0, options.replicas())
                        .mapToObj(replica -> new GpuOffer.Unit(
                                id(device, replica), device.qualifiedName(), fault.isEmpty(), numaNode))
                        .toList()));
    }

    /** Finds a MIG device by its name in the spec: its UUID, or else one that ends in its index, as {@code 2:1} does. */
    private static Optional<GpuReport.Instance> instanceOf(GpuReport.Card card, Definition device) {
        String name = device.device().name();
        return card.instances().stream()
                .filter(instance -> name.equals(instance.uuid()) || name.endsWith(":" + instance.index()))
                .filter(instance -> !instance.profile().isEmpty())
                .findFirst();
    }

    private String id(Definition device, int replica) {
        return device.device().name() + (options.replicas() == 1 ? "" : GpuResource.REPLICA_SEPARATOR + replica);
    }

    private void leaveOut(String place, String message, String fix) {
        findings.add(Code.GPU_LEFT_OUT.at(place, message, fix));
    }
}
