package dev.cdigen.doctor;

import dev.cdigen.finding.Code;
import dev.cdigen.finding.Finding;
import dev.cdigen.host.internal.FileStatus;
import dev.cdigen.host.internal.HostPath;
import dev.cdigen.host.internal.Resolved;
import dev.cdigen.spec.ContainerEdits;
import dev.cdigen.spec.DeviceNode;
import dev.cdigen.spec.Mount;
import java.io.IOException;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** Compares a spec's mounts and nodes with what the host has at their paths. Each kind of fault is one finding. */
final class StalePaths {
    private StalePaths() {}

    static List<Finding> ofMounts(Subject subject, Survey survey) throws IOException {
        Map<String, Mount> gone = new LinkedHashMap<>();
        for (Mount mount : subject.binds()) {
            if (survey.lacks(HostPath.of(mount.hostPath()))) {
                gone.putIfAbsent(mount.hostPath(), mount);
            }
        }
        return summary(subject, gone, "containers will not start, because the host lacks what the spec mounts: ");
    }

    static List<Finding> ofNodes(Subject subject, Survey survey, Driver driver) throws IOException {
        Map<String, DeviceNode> gone = new LinkedHashMap<>();
        Map<String, DeviceNode> notNodes = new LinkedHashMap<>();
        Map<String, DeviceNode> renumbered = new LinkedHashMap<>();
        for (DeviceNode node : subject.all(ContainerEdits::deviceNodes)) {
            HostPath path = Subject.source(node);
            if (!standsForAHostNode(node, subject)) {
                continue;
            }
            if (survey.lacks(path)) {
                gone.putIfAbsent(path.toString(), node);
                continue;
            }
            // Engines follow no link to a node, but they do not look at all if the spec says everything.
            Optional<FileStatus> status =
                    isSelfContained(node) ? survey.find(path).map(Resolved::status) : survey.entry(path);
            status.flatMap(now -> wrongKind(node, now)).ifPresent(kind -> notNodes.putIfAbsent(path + kind, node));
            status.flatMap(now -> newNumbers(node, now))
                    .ifPresent(change -> renumbered.putIfAbsent(path + change, node));
        }
        // The nodes come with the driver, and until then no new spec can be written.
        if (driver.isNotReady() && subject.isForGpus()) {
            gone.clear();
        }
        List<Finding> findings =
                new ArrayList<>(summary(subject, gone, "the host lacks device nodes that the spec names: "));
        findings.addAll(summary(subject, notNodes, "engines cannot use what the host has in place of a device node: "));
        findings.addAll(
                summary(subject, renumbered, "device numbers have changed, so a container gets the wrong device: "));
        return findings;
    }

    /** Another vendor's spec may make a node from numbers alone, at a path that the host never had. */
    private static boolean standsForAHostNode(DeviceNode node, Subject subject) {
        return !node.type().equals(Optional.of("p"))
                && (!isSelfContained(node) || node.hostPath().isPresent() || subject.isForGpus());
    }

    private static boolean isSelfContained(DeviceNode node) {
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

    private static List<Finding> summary(Subject subject, Map<String, ?> faults, String lead) {
        return faults.values().stream()
                .limit(1)
                .map(first -> Code.SPEC_STALE.at(
                        subject.locate(first), lead + Phrases.some(faults.keySet()), subject.regenerate()))
                .toList();
    }
}
