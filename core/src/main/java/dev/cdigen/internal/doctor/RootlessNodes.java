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

/** Checks that each rootless engine's user can open the GPU's nodes, which such an engine bind-mounts from the host. */
final class RootlessNodes {
    private static final int READ_AND_WRITE = 6;

    private RootlessNodes() {}

    static List<Finding> check(ExaminedSpec spec, Examination examination) throws IOException {
        List<Finding> findings = new ArrayList<>();
        for (ExaminedEngine engine : examination.readersOf(spec)) {
            Optional<User> user = engine.installation().user();
            List<DeviceNode> denied = user.isEmpty() ? List.of() : deniedTo(user.get(), spec, examination.host());
            if (!denied.isEmpty()) {
                findings.add(Findings.withSeverity(
                        Severity.WARNING,
                        Code.NODE_GROUP_RESTRICTED.at(
                                spec.locate(denied.get(0)),
                                "the containers of " + engine + " get no GPU, as that user cannot open "
                                        + Phrases.some(denied.stream()
                                                .map(DeviceNode::path)
                                                .toList()),
                                "add the user to the nodes' group, or widen their mode with a udev rule")));
            }
        }
        return findings;
    }

    /**
     * Returns the essential nodes that the user cannot open. DRM nodes are skipped: a desktop grants those by an ACL.
     */
    private static List<DeviceNode> deniedTo(User user, ExaminedSpec spec, VisibleHost host) throws IOException {
        List<DeviceNode> denied = new ArrayList<>();
        for (DeviceNode node : spec.essentialNodes()) {
            Optional<FileStatus> status = host.peek(ExaminedSpec.source(node)).map(Resolved::status);
            if (status.isPresent() && !user.may(READ_AND_WRITE, status.get(), host)) {
                denied.add(node);
            }
        }
        return denied;
    }
}
