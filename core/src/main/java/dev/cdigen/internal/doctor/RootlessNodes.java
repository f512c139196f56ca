package dev.cdigen.internal.doctor;

import dev.cdigen.finding.Code;
import dev.cdigen.finding.Finding;
import dev.cdigen.finding.Severity;
import dev.cdigen.internal.engine.User;
import dev.cdigen.internal.finding.Findings;
import dev.cdigen.internal.host.FileStatus;
import dev.cdigen.internal.host.Resolved;
import dev.cdigen.internal.host.VisibleHost;
import dev.cdigen.spec.DeviceNode;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

/** Can each user of a rootless engine open the GPU's nodes? Such a container has the host's own nodes, bound into it. */
final class RootlessNodes {
    private static final int READ_AND_WRITE = 6;

    private RootlessNodes() {}

    static List<Finding> check(ExaminedSpec spec, Examination examination) throws IOException {
        List<Finding> findings = new ArrayList<>();
        for (ExaminedEngine engine : examination.readersOf(spec)) {
            Optional<User> user = engine.installation().user();
            List<DeviceNode> closed = user.isEmpty() ? List.of() : closedTo(user.get(), spec, examination.host());
            if (!closed.isEmpty()) {
                findings.add(Findings.withSeverity(
                        Severity.WARNING,
                        Code.NODE_GROUP_RESTRICTED.at(
                                spec.locate(closed.get(0)),
                                "the containers of " + engine + " get no GPU, as that user cannot open "
                                        + Phrases.some(closed.stream()
                                                .map(DeviceNode::path)
                                                .toList()),
                                "add the user to the nodes' group, or widen their mode with a udev rule")));
            }
        }
        return findings;
    }

    /** DRM nodes are left out: a desktop opens them to whoever is logged in, by an ACL that the mode does not show. */
    private static List<DeviceNode> closedTo(User user, ExaminedSpec spec, VisibleHost host) throws IOException {
        List<DeviceNode> closed = new ArrayList<>();
        for (DeviceNode node : spec.essentialNodes()) {
            Optional<FileStatus> status = host.peek(ExaminedSpec.source(node)).map(Resolved::status);
            if (status.isPresent() && !user.may(READ_AND_WRITE, status.get(), host)) {
                closed.add(node);
            }
        }
        return closed;
    }
}
