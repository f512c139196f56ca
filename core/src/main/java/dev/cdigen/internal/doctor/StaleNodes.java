package dev.cdigen.internal.doctor;

import dev.cdigen.discover.DiscoverOptions;
import dev.cdigen.discover.Mode;
import dev.cdigen.finding.Finding;
import dev.cdigen.internal.discover.Sources;
import dev.cdigen.internal.host.FileStatus;
import dev.cdigen.internal.host.HostPath;
import dev.cdigen.internal.host.Resolved;
import dev.cdigen.internal.host.VisibleHost;
import dev.cdigen.spec.ContainerEdits;
import dev.cdigen.spec.DeviceNode;
import java.io.IOException;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** Checks that the host has a spec's device nodes, with their types and numbers. One finding for each cause. */
final class StaleNodes {
    private StaleNodes() {}

    static List<Finding> check(ExaminedSpec spec, Examination examination) throws IOException {
        VisibleHost host = examination.host();
        Map<String, DeviceNode> gone = new LinkedHashMap<>();
        Map<String, DeviceNode> notNodes = new LinkedHashMap<>();
        Map<String, DeviceNode> renumbered = new LinkedHashMap<>();
        for (DeviceNode node : spec.all(ContainerEdits::deviceNodes)) {
            HostPath path = ExaminedSpec.source(node);
            if (!needsHostNode(node, spec)) {
                continue;
            }
            if (host.lacks(path)) {
                gone.putIfAbsent(path.toString(), node);
                continue;
            }
            // Engines follow no link to a node, but skip the lookup if the spec gives its type and numbers.
            Optional<FileStatus> status =
                    hasTypeAndNumbers(node) ? host.find(path).map(Resolved::status) : host.entry(path);
            status.flatMap(now -> wrongKind(node, now)).ifPresent(kind -> notNodes.putIfAbsent(path + kind, node));
            status.flatMap(now -> newNumbers(node, now))
                    .ifPresent(change -> renumbered.putIfAbsent(path + change, node));
        }
        // Missing nodes are expected while the driver or a GPU is missing, and regenerating would not help.
        DriverState driver = examination.driver();
        if (spec.isForGpus() && (driver.isNotReady() || driver.hasLostGpuOf(spec))) {
            gone.clear();
        }
        String fix = examination.regenerate(spec);
        List<Finding> findings = new ArrayList<>();
        String fixForGone = gone.isEmpty() || canRegenerate(spec, examination)
                ? fix
                : "load their driver again, or remove this file if they are gone for good";
        findings.addAll(Phrases.stale(spec, gone, "the host lacks device nodes: ", fixForGone));
        findings.addAll(Phrases.stale(spec, notNodes, "not a usable device node: ", fix));
        findings.addAll(Phrases.stale(spec, renumbered, "device numbers have changed: ", fix));
        return findings;
    }

    /** Returns whether the spec can be regenerated. An extra spec cannot once the host has none of its devices. */
    private static boolean canRegenerate(ExaminedSpec spec, Examination examination) throws IOException {
        Optional<Mode> mode = Sources.extraOfKind(spec.content().kind());
        VisibleHost host = examination.host();
        return mode.isEmpty()
                || spec.isForGpus()
                || host.attempt(() -> Sources.extras(host.machine(), examination.discovery()))
                        .map(present ->
                                present.stream().map(DiscoverOptions::mode).anyMatch(mode.get()::equals))
                        .orElse(true);
    }

    /** Returns whether the host must have the node. Another vendor's spec may create one from numbers alone. */
    private static boolean needsHostNode(DeviceNode node, ExaminedSpec spec) {
        return !node.type().equals(Optional.of("p"))
                && (!hasTypeAndNumbers(node) || node.hostPath().isPresent() || spec.isForGpus());
    }

    private static boolean hasTypeAndNumbers(DeviceNode node) {
        return node.type().isPresent() && node.major() != 0;
    }

    private static Optional<String> wrongKind(DeviceNode node, FileStatus now) {
        if (now.isLink()) {
            return Optional.of(" is a link to " + now.target());
        }
        if (!now.isDevice()) {
            return now.type() == FileStatus.Type.FIFO && node.type().isEmpty()
                    ? Optional.empty()
                    : Optional.of(now.isDirectory() ? " is a directory" : " is no device");
        }
        boolean block = now.type() == FileStatus.Type.BLOCK;
        return node.type()
                .filter(type -> type.equals("b") != block)
                .map(type -> " has type " + (block ? "b" : "c") + " and not " + type);
    }

    private static Optional<String> newNumbers(DeviceNode node, FileStatus now) {
        return now.isDevice() && node.major() != 0 && (node.major() != now.major() || node.minor() != now.minor())
                ? Optional.of(
                        " was " + node.major() + ":" + node.minor() + " and is " + now.major() + ":" + now.minor())
                : Optional.empty();
    }
}
