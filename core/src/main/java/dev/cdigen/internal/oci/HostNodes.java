package dev.cdigen.internal.oci;

import static java.util.Objects.requireNonNull;

import dev.cdigen.finding.Code;
import dev.cdigen.finding.Finding;
import dev.cdigen.internal.finding.Findings;
import dev.cdigen.internal.host.FileStatus;
import dev.cdigen.internal.host.HostPath;
import dev.cdigen.internal.host.Resolved;
import dev.cdigen.internal.host.Tree;
import dev.cdigen.internal.text.Quoted;
import dev.cdigen.spec.DeviceNode;
import java.io.IOException;
import java.util.Map;
import java.util.Optional;

/** Fills in a device node's missing type, numbers and mode from the host's node. */
record HostNodes(Tree tree) {
    private static final Map<FileStatus.Type, String> TYPES =
            Map.of(FileStatus.Type.CHAR, "c", FileStatus.Type.BLOCK, "b", FileStatus.Type.FIFO, "p");

    /** Returns the node with its type and numbers, or adds a finding if the host cannot supply them. */
    Optional<DeviceNode> complete(DeviceNode node, String location, Findings findings) throws IOException {
        String path = node.hostPath().orElse(node.path());
        Optional<FileStatus> entry =
                path.startsWith("/") ? tree.findEntry(HostPath.of(path)).map(Resolved::status) : Optional.empty();
        Optional<FileStatus> onHost = entry.filter(status -> TYPES.containsKey(status.type()));
        String type = node.type().orElse("");
        if (type.equals("p") || (!type.isEmpty() && node.major() != 0)) {
            return Optional.of(onHost.map(status -> filled(node, type, status)).orElse(node));
        }
        if (onHost.isEmpty()) {
            findings.add(explain(entry, Quoted.of(path), location));
            return Optional.empty();
        }
        String hostType = requireNonNull(TYPES.get(onHost.get().type()));
        if (!type.isEmpty() && !type.equals(hostType)) {
            findings.add(Code.DEVICE_NODE_UNUSABLE.at(
                    location,
                    Quoted.of(path) + " has type " + hostType + " on the host, not " + type,
                    "correct or remove the type"));
            return Optional.empty();
        }
        return Optional.of(filled(node, hostType, onHost.get()));
    }

    private static DeviceNode filled(DeviceNode node, String type, FileStatus onHost) {
        boolean ownNumbers = node.major() != 0 || type.equals("p");
        DeviceNode.Builder filled = DeviceNode.builder(node.path())
                .type(type)
                .major(ownNumbers ? node.major() : onHost.major())
                .minor(ownNumbers ? node.minor() : onHost.minor())
                .fileMode(node.fileMode().orElse(onHost.mode()));
        node.permissions().ifPresent(filled::permissions);
        node.uid().ifPresent(filled::uid);
        node.gid().ifPresent(filled::gid);
        return filled.build();
    }

    private static Finding explain(Optional<FileStatus> entry, String path, String location) {
        Code code = Code.DEVICE_NODE_UNUSABLE;
        if (entry.isEmpty()) {
            return code.at(
                    location, path + " does not exist on the host", "load the driver, or generate the spec again");
        }
        return entry.get().isLink()
                ? code.at(location, path + " is a link, which engines do not follow", "give its target as hostPath")
                : code.at(location, path + " is not a device node", "list it under mounts");
    }
}
