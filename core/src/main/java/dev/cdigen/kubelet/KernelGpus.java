package dev.cdigen.kubelet;

import dev.cdigen.finding.Code;
import dev.cdigen.finding.Finding;
import dev.cdigen.finding.Job;
import dev.cdigen.internal.discover.ProcDriver;
import dev.cdigen.internal.host.GpuReport;
import dev.cdigen.internal.host.HostPath;
import dev.cdigen.internal.host.Tree;
import dev.cdigen.internal.oci.Definition;
import java.io.IOException;
import java.util.Optional;
import java.util.OptionalInt;
import java.util.SortedSet;

/** What {@code /dev}, {@code /proc} and {@code /sys} say of a spec's GPUs. Nothing opens a GPU, so nothing hangs on one. */
final class KernelGpus {
    private final Tree host;
    private final GpuReport driver;

    KernelGpus(Tree host) throws IOException {
        this.host = host;
        this.driver = ProcDriver.read(host);
    }

    /** Returns why a pod cannot use {@code gpu}, if it cannot. */
    Optional<Finding> fault(Definition gpu) throws IOException {
        SortedSet<String> nodes = DistinctGpus.nodes(gpu.device().edits());
        nodes.addAll(DistinctGpus.nodes(gpu.spec().edits()));
        for (String node : nodes) {
            if (host.find(HostPath.ROOT.append(node)).isEmpty()) {
                return unhealthy(gpu, node + " is gone");
            }
        }
        // A node outlives its GPU. Only a discrete GPU has a UUID, and only those are sure to be in /proc.
        String name = gpu.device().name();
        if (name.matches("(GPU|MIG)-.+")
                && card(gpu).filter(card -> mayBe(card, name)).isEmpty()) {
            return unhealthy(gpu, "the driver no longer lists this GPU");
        }
        return Optional.empty();
    }

    OptionalInt numaNode(Definition gpu) throws IOException {
        String bus = card(gpu).map(GpuReport.Card::bus).orElse("");
        Optional<String> text = host.text(HostPath.of("/sys/bus/pci/devices/" + bus + "/numa_node"));
        int node = GpuReport.number(text.orElse("").strip());
        return node < 0 ? OptionalInt.empty() : OptionalInt.of(node);
    }

    private Optional<GpuReport.Card> card(Definition gpu) {
        SortedSet<String> nodes = DistinctGpus.nodes(gpu.device().edits());
        return driver.gpus().stream()
                .filter(card -> nodes.stream().anyMatch(node -> node.endsWith("/nvidia" + card.minor())))
                .findFirst();
    }

    private static boolean mayBe(GpuReport.Card card, String name) {
        return name.startsWith("MIG-") || card.uuid().isEmpty() || card.uuid().equals(name);
    }

    private static Optional<Finding> unhealthy(Definition gpu, String reason) {
        return Optional.of(Code.GPU_UNHEALTHY.at(
                gpu.qualifiedName(),
                reason + ", so no new pod gets it",
                "look in the kernel's log; if the change is meant, run " + Job.GENERATE + " again"));
    }
}
