package dev.cdigen.doctor;

import dev.cdigen.finding.Code;
import dev.cdigen.finding.Finding;
import dev.cdigen.host.internal.FileStatus;
import dev.cdigen.spec.ContainerEdits;
import dev.cdigen.spec.DeviceNode;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.stream.Collectors;

/** Says which of a spec's nodes a user other than root cannot open, and what lets them. */
final class NodeAccess {
    private static final String KEEP_GROUPS = "--group-add keep-groups";

    /** A node that is closed to others, with the group that it has on the host. */
    private record Closed(DeviceNode node, long group, boolean openToGroup) {}

    private NodeAccess() {}

    static List<Finding> check(Subject subject, Survey survey, Optional<Engine> engine) throws IOException {
        List<Closed> rootOnly = new ArrayList<>();
        List<Closed> groupOnly = new ArrayList<>();
        for (DeviceNode node : subject.all(ContainerEdits::deviceNodes)) {
            survey.find(Subject.source(node))
                    .flatMap(found -> closed(node, found.status()))
                    .ifPresent(closed -> (closed.openToGroup() ? groupOnly : rootOnly).add(closed));
        }
        List<Finding> notes = new ArrayList<>();
        if (!groupOnly.isEmpty()) {
            groupNote(subject, groupOnly, engine).ifPresent(notes::add);
        }
        if (!rootOnly.isEmpty()) {
            notes.add(Code.NODE_ROOT_ONLY.at(
                    subject.locate(rootOnly.get(0).node()),
                    "only root can open " + paths(rootOnly),
                    "for any other user, give them a group or a wider mode with a udev rule, and "
                            + subject.regenerate()));
        }
        return notes;
    }

    /** Others need what the owner has: MIG's nodes, for one, are only ever read. */
    private static Optional<Closed> closed(DeviceNode node, FileStatus onHost) {
        long mode = node.fileMode().orElse(onHost.mode());
        long needed = (mode >> 6) & 06;
        long group = node.gid().orElse(onHost.gid());
        return !onHost.isDevice() || (mode & needed) == needed || node.uid().orElse(0) != 0
                ? Optional.empty()
                : Optional.of(new Closed(node, group, group != 0 && ((mode >> 3) & needed) == needed));
    }

    private static Optional<Finding> groupNote(Subject subject, List<Closed> nodes, Optional<Engine> engine) {
        List<Closed> ungrouped =
                nodes.stream().filter(closed -> closed.node().gid().isEmpty()).toList();
        if (!ungrouped.isEmpty()) {
            return Optional.of(note(
                    subject,
                    ungrouped,
                    ", and the spec gives them no gid, so in a container they lose that group and joining it does not help",
                    "for a user other than root, add each node's gid, or " + subject.regenerate()));
        }
        List<Long> added = subject.all(ContainerEdits::additionalGids);
        String flags = nodes.stream()
                .map(Closed::group)
                .filter(group -> !added.contains(group))
                .distinct()
                .sorted()
                .map(group -> "--group-add " + group)
                .collect(Collectors.joining(" "));
        if (!flags.isEmpty()) {
            return Optional.of(note(
                    subject,
                    nodes,
                    "",
                    "for a user other than root, run with " + flags + ", or under rootless podman " + KEEP_GROUPS));
        }
        return engine.filter(named -> named.kind() == Engine.Kind.PODMAN)
                .map(podman -> note(
                        subject,
                        nodes,
                        ", which additionalGids cannot carry into a user namespace",
                        "under rootless podman, join the group on the host and run with " + KEEP_GROUPS));
    }

    private static Finding note(Subject subject, List<Closed> nodes, String detail, String fix) {
        return Code.NODE_GROUP_RESTRICTED.at(
                subject.locate(nodes.get(0).node()),
                "only root and their group can open " + paths(nodes) + detail,
                fix);
    }

    private static String paths(List<Closed> nodes) {
        return Phrases.some(
                nodes.stream().map(closed -> closed.node().path()).distinct().toList());
    }
}
