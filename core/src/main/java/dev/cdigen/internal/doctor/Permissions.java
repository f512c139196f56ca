package dev.cdigen.internal.doctor;

import dev.cdigen.discover.Mode;
import dev.cdigen.finding.Code;
import dev.cdigen.finding.Finding;
import dev.cdigen.internal.collect.Lists;
import dev.cdigen.internal.discover.Sources;
import dev.cdigen.internal.engine.Installation;
import dev.cdigen.internal.engine.User;
import dev.cdigen.internal.finding.Advice;
import dev.cdigen.internal.finding.Findings;
import dev.cdigen.internal.host.FileStatus;
import dev.cdigen.internal.host.HostPath;
import dev.cdigen.internal.host.Resolved;
import dev.cdigen.internal.host.VisibleHost;
import dev.cdigen.internal.text.Quoted;
import dev.cdigen.spec.ContainerEdits;
import dev.cdigen.spec.DeviceNode;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.stream.Collectors;

/** Checks the permissions that keep a user other than root from a spec, its nodes or its libraries. */
final class Permissions {
    private static final int READ_AND_WRITE = 6;

    private static final String KEEP_GROUPS = "--group-add keep-groups";

    private static final int READ = 4;
    private static final int READ_AND_ENTER = 5;

    /** A node that other users cannot open, with its group on the host. */
    private record Restricted(DeviceNode node, long group, boolean openToGroup) {}

    private Permissions() {}

    /**
     * Checks that users other than root can open a spec's device nodes. A rootful engine gives each node to the container's
     * user, so this matters only if an engine may run rootless.
     */
    static List<Finding> checkNodes(ExaminedSpec spec, Examination examination) throws IOException {
        List<ExaminedEngine> engines = examination.engines();
        if (!mayBeRootless(engines)) {
            return List.of();
        }
        VisibleHost host = examination.host();
        List<Restricted> rootOnly = new ArrayList<>();
        List<Restricted> groupOnly = new ArrayList<>();
        for (DeviceNode node : spec.all(ContainerEdits::deviceNodes)) {
            host.find(ExaminedSpec.source(node))
                    .flatMap(found -> restricted(node, found.status()))
                    .ifPresent(restricted -> (restricted.openToGroup() ? groupOnly : rootOnly).add(restricted));
        }
        List<Finding> notes = new ArrayList<>();
        if (!groupOnly.isEmpty()) {
            groupNote(spec, groupOnly, examination).ifPresent(notes::add);
        }
        if (spec.content().kind().equals(Sources.kind(Mode.MANAGEMENT).toString())) {
            // The driver restricts these on purpose: they allow reconfiguring MIG.
            rootOnly.removeIf(restricted -> restricted.node().path().startsWith("/dev/nvidia-caps/"));
        }
        if (!rootOnly.isEmpty()) {
            notes.add(Code.NODE_ROOT_ONLY.at(
                    spec.locate(rootOnly.get(0).node()),
                    "only root can open " + paths(rootOnly),
                    "for any other user, give them a group or a wider mode with a udev rule, and "
                            + examination.regenerate(spec)));
        }
        return notes;
    }

    /** Returns whether any engine may run rootless. One without a daemon can be run by any user. */
    private static boolean mayBeRootless(List<ExaminedEngine> engines) throws IOException {
        List<Installation> installations = Lists.map(engines, ExaminedEngine::installation);
        return engines.isEmpty()
                || Lists.any(
                        installations,
                        engine -> engine.user().isPresent()
                                || engine.layout().services().isEmpty());
    }

    /** Returns the node if others lack a permission that its owner has. MIG's nodes, for example, need only reading. */
    private static Optional<Restricted> restricted(DeviceNode node, FileStatus onHost) {
        long mode = node.fileMode().orElse(onHost.mode());
        long needed = (mode >> 6) & 06;
        long group = node.gid().orElse(onHost.gid());
        return !onHost.isDevice() || (mode & needed) == needed || node.uid().orElse(0) != 0
                ? Optional.empty()
                : Optional.of(new Restricted(node, group, group != 0 && ((mode >> 3) & needed) == needed));
    }

    private static Optional<Finding> groupNote(ExaminedSpec spec, List<Restricted> nodes, Examination examination) {
        List<Restricted> ungrouped =
                Lists.filter(nodes, restricted -> restricted.node().gid().isEmpty());
        if (!ungrouped.isEmpty()) {
            return Optional.of(note(
                    spec,
                    ungrouped,
                    ", and the spec gives them no gid, so in a container they lose that group and joining it does not help",
                    "for a user other than root, add each node's gid, or " + examination.regenerate(spec)));
        }
        List<Long> added = spec.all(ContainerEdits::additionalGids);
        String flags = nodes.stream()
                .map(Restricted::group)
                .filter(group -> !added.contains(group))
                .distinct()
                .sorted()
                .map(group -> "--group-add " + group)
                .collect(Collectors.joining(" "));
        if (!flags.isEmpty()) {
            return Optional.of(note(
                    spec,
                    nodes,
                    "",
                    "under rootless podman run with " + KEEP_GROUPS + ", and for a program that drops root with this"
                            + Advice.paste(flags)));
        }
        return examination.engines().stream()
                .findFirst()
                .map(mayBeRootless -> note(
                        spec,
                        nodes,
                        ", which additionalGids cannot carry into a user namespace",
                        "under rootless podman, join the group on the host and run with this"
                                + Advice.paste(KEEP_GROUPS)));
    }

    private static Finding note(ExaminedSpec spec, List<Restricted> nodes, String detail, String fix) {
        return Code.NODE_GROUP_RESTRICTED.at(
                spec.locate(nodes.get(0).node()), "only root and their group can open " + paths(nodes) + detail, fix);
    }

    private static String paths(List<Restricted> nodes) {
        return Phrases.some(nodes.stream()
                .map(restricted -> restricted.node().path())
                .distinct()
                .toList());
    }

    /** Checks that each rootless engine's user can open the GPU's nodes, which such an engine bind-mounts from the host. */
    static List<Finding> checkRootlessUsers(ExaminedSpec spec, Examination examination) throws IOException {
        List<Finding> findings = new ArrayList<>();
        for (ExaminedEngine engine : examination.readersOf(spec)) {
            Optional<User> user = engine.installation().user();
            List<DeviceNode> denied = user.isEmpty() ? List.of() : deniedTo(user.get(), spec, examination.host());
            if (!denied.isEmpty()) {
                findings.add(Findings.asWarning(Code.NODE_GROUP_RESTRICTED.at(
                        spec.locate(denied.get(0)),
                        "the containers of " + engine + " get no GPU, as that user cannot open "
                                + Phrases.some(Lists.map(denied, DeviceNode::path)),
                        "add the user to the nodes' group, or widen their mode with a udev rule")));
            }
        }
        return findings;
    }

    /** Returns the essential nodes that the user cannot open. A desktop grants DRM nodes by an ACL. */
    private static List<DeviceNode> deniedTo(User user, ExaminedSpec spec, VisibleHost host) throws IOException {
        return Lists.filter(spec.essentialNodes(), node -> {
            Optional<FileStatus> status = host.peek(ExaminedSpec.source(node)).map(Resolved::status);
            return status.isPresent() && !user.may(READ_AND_WRITE, status.get(), host);
        });
    }

    /** Checks that users other than root can read a spec and the libraries that it mounts. */
    static List<Finding> checkFiles(ExaminedSpec spec, Examination examination) throws IOException {
        List<Finding> findings = new ArrayList<>();
        for (ExaminedEngine engine : examination.readersOf(spec)) {
            Optional<User> user = engine.installation().user();
            if (user.isPresent() && spec.directory().isPresent()) {
                firstUnreadable(HostPath.of(spec.file().name()), user.get(), examination.host())
                        .ifPresent(path -> findings.add(Code.FILE_ROOT_ONLY.at(
                                spec.file().name(),
                                engine + " cannot read this spec, as " + path + " is closed to that user",
                                "open it to all" + Advice.asRoot("chmod a+rX " + Quoted.forShell(path.toString())))));
            }
        }
        List<DeliveredFiles.Item> libraries = examination.delivered(spec).files().stream()
                .filter(item -> item.isNamed() && item.elf().isPresent())
                .filter(item -> (item.source().status().mode() & READ) == 0)
                .toList();
        if (!libraries.isEmpty()) {
            findings.add(Code.FILE_ROOT_ONLY.at(
                    spec.locate(libraries.get(0).mount()),
                    "a rootless container, or a user other than root, cannot load "
                            + Phrases.some(libraries.stream()
                                    .map(item -> item.source().path())
                                    .distinct()
                                    .toList()),
                    "make them readable by all"
                            + Advice.asRoot("chmod a+r "
                                    + libraries.stream()
                                            .map(item -> Quoted.forShell(
                                                    item.source().path().toString()))
                                            .distinct()
                                            .collect(Collectors.joining(" ")))));
        }
        return findings;
    }

    /** Returns the spec's directory or file, if the user cannot read it. */
    private static Optional<HostPath> firstUnreadable(HostPath file, User user, VisibleHost host) throws IOException {
        return Lists.first(List.of(file.parent(), file), path -> {
            Optional<FileStatus> status = host.peek(path).map(Resolved::status);
            return status.isPresent()
                    && !user.may(status.get().isDirectory() ? READ_AND_ENTER : READ, status.get(), host);
        });
    }
}
