package dev.cdigen.internal.plugin;

import dev.cdigen.internal.oci.Definition;
import dev.cdigen.spec.ContainerEdits;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.SortedSet;
import java.util.TreeSet;
import java.util.function.BinaryOperator;
import java.util.stream.Collectors;

/** Finds the GPUs behind a spec's devices. Names that have the same device nodes are one GPU. */
final class DistinctGpus {
    private static final Comparator<Definition> BY_NAME = Comparator.comparing(Definition::qualifiedName);

    /** Prefers a UUID to an index: the kubelet stores which pod has which name, and an index can pass to another GPU. */
    private static final Comparator<Definition> STABLE_NAME_FIRST = Comparator.comparing(
                    (Definition gpu) -> !gpu.device().name().matches("tegra|(GPU|MIG)-.+"))
            .thenComparing(BY_NAME);

    private DistinctGpus() {}

    /** Returns one device for each GPU, by name. {@code all} counts as a GPU only where there is no other. */
    static List<Definition> among(List<Definition> devices) {
        Map<SortedSet<String>, Definition> byNodes = new HashMap<>();
        for (Definition device : devices) {
            SortedSet<String> nodes = nodes(device.device().edits());
            if (!nodes.isEmpty() && !isAll(device)) {
                byNodes.merge(nodes, device, BinaryOperator.minBy(STABLE_NAME_FIRST));
            }
        }
        return byNodes.isEmpty()
                ? devices.stream().filter(DistinctGpus::isAll).toList()
                : byNodes.values().stream().sorted(BY_NAME).toList();
    }

    /** Returns the host's paths of the device nodes in {@code edits}. */
    static SortedSet<String> nodes(ContainerEdits edits) {
        return edits.deviceNodes().stream()
                .map(node -> node.hostPath().orElse(node.path()))
                .collect(Collectors.toCollection(TreeSet::new));
    }

    private static boolean isAll(Definition device) {
        return device.device().name().equals("all");
    }
}
