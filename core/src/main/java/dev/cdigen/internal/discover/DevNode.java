package dev.cdigen.internal.discover;

import dev.cdigen.internal.host.ContainerPath;
import dev.cdigen.internal.host.Resolved;

/**
 * A device node.
 *
 * @param path where a container has it
 * @param source the node itself, since engines follow no link to one
 */
public record DevNode(ContainerPath path, Resolved source) {
    public long gid() {
        return source.status().gid();
    }

    /** Returns whether a user other than root needs the node's group to read and write it. */
    public boolean isGroupRestricted() {
        return gid() != 0 && (source.status().mode() & 06) != 06;
    }
}
