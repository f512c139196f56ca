package dev.cdigen.doctor;

import dev.cdigen.discover.DiscoverOptions;
import dev.cdigen.discover.internal.Gpu;
import dev.cdigen.discover.internal.Inventory;
import dev.cdigen.finding.Code;
import dev.cdigen.finding.Finding;
import dev.cdigen.spec.ContainerEdits;
import dev.cdigen.spec.Device;
import dev.cdigen.spec.DeviceNode;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Compares the devices that the specs offer with the GPUs and MIG instances that the host has now. */
final class GpuChanges {
    private static final Pattern UUID_NAME = Pattern.compile("(?:GPU|MIG)-\\p{XDigit}{8}-[-\\p{XDigit}]+");
    private static final Pattern INDEX_NAME = Pattern.compile("(?:gpu|mig)?(\\d+(?::\\d+)?)");

    /** The nodes that tell one GPU or MIG instance from another. */
    private static final Pattern OWN_NODE = Pattern.compile("/dev/nvidia\\d+|/dev/nvidia-caps/nvidia-cap\\d+");

    private final List<Gpu> gpus;
    private final boolean seesAll;

    GpuChanges(Inventory now, DiscoverOptions options) {
        this.gpus = now.gpus();
        this.seesAll = options.deviceIds().isEmpty() || options.deviceIds().contains("all");
    }

    List<Finding> in(SpecSet specs) {
        List<Subject> forGpus =
                specs.subjects().stream().filter(Subject::isForGpus).toList();
        List<Finding> findings = new ArrayList<>();
        forGpus.forEach(subject -> outdated(subject).ifPresent(findings::add));
        if (findings.isEmpty() && specs.isWhole()) {
            forGpus.stream()
                    .filter(Subject::isMainGpuSpec)
                    .findFirst()
                    .flatMap(main -> notOffered(main, forGpus))
                    .ifPresent(findings::add);
        }
        return findings;
    }

    private Optional<Finding> outdated(Subject subject) {
        Map<String, Device> changes = new LinkedHashMap<>();
        for (Device device : subject.devices()) {
            change(device, subject).ifPresent(change -> changes.put(change, device));
        }
        return changes.values().stream()
                .findFirst()
                .map(first -> Code.SPEC_STALE.at(
                        subject.locate(first),
                        "the GPUs have changed since the spec was written: " + Phrases.some(changes.keySet()),
                        subject.regenerate()));
    }

    private Optional<String> change(Device device, Subject subject) {
        String name = device.name();
        Matcher index = INDEX_NAME.matcher(name);
        boolean byIndex = subject.isMainGpuSpec() && index.matches();
        if (!byIndex && !UUID_NAME.matcher(name).matches()) {
            return Optional.empty();
        }
        Optional<Gpu> named = gpus.stream()
                .filter(gpu -> byIndex
                        ? gpu.index().equals(index.group(1))
                        : gpu.uuid().equalsIgnoreCase(name))
                .findFirst();
        if (named.isEmpty()) {
            // A GPU whose UUID is not known could be the one.
            boolean certain = seesAll
                    && (byIndex || gpus.stream().noneMatch(gpu -> gpu.uuid().isEmpty()));
            return certain ? Optional.of("the host has no device " + name) : Optional.empty();
        }
        Set<String> given = ownNodes(device.edits().deviceNodes());
        Set<String> needed = ownNodes(named.get());
        // Generators do not agree on whether a board's own GPU comes first.
        boolean unordered = byIndex && gpus.stream().anyMatch(Gpu::integrated);
        return unordered || named.get().integrated() || given.isEmpty() || given.containsAll(needed)
                ? Optional.empty()
                : Optional.of("device " + name + " now needs " + String.join(" with ", needed));
    }

    private Optional<Finding> notOffered(Subject main, List<Subject> subjects) {
        Set<String> given = ownNodes(subjects.stream()
                .flatMap(subject -> subject.all(ContainerEdits::deviceNodes).stream())
                .toList());
        List<Gpu> missing = gpus.stream()
                .filter(gpu -> !gpu.integrated() && !given.containsAll(ownNodes(gpu)))
                .toList();
        if (missing.isEmpty() || given.isEmpty()) {
            return Optional.empty();
        }
        String names = Phrases.some(missing.stream().map(Gpu::index).toList());
        // A GPU added in front would have moved the indices of those behind it, so a gap is a choice.
        boolean chosen = !missing.equals(gpus.subList(gpus.size() - missing.size(), gpus.size()));
        return Optional.of(
                chosen
                        ? Code.GPU_NOT_OFFERED.at(
                                main.file().name(),
                                "no spec offers GPU " + names,
                                "if that is not meant, " + main.regenerate())
                        : Code.SPEC_STALE.at(
                                main.file().name(),
                                "the GPUs have changed since the spec was written: no spec offers GPU " + names,
                                main.regenerate()
                                        + "; if it is meant to have only some, give cdi doctor the same --device-id"));
    }

    private static Set<String> ownNodes(Gpu gpu) {
        return own(gpu.nodes().stream().map(node -> node.path().toString()));
    }

    private static Set<String> ownNodes(List<DeviceNode> nodes) {
        return own(nodes.stream().map(DeviceNode::path));
    }

    private static Set<String> own(Stream<String> paths) {
        return paths.filter(OWN_NODE.asMatchPredicate()).collect(Collectors.toCollection(TreeSet::new));
    }
}
