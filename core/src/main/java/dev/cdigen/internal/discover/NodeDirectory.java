package dev.cdigen.internal.discover;

import dev.cdigen.internal.host.FileStatus;
import dev.cdigen.internal.host.HostPath;
import dev.cdigen.internal.host.Resolved;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

/**
 * Lists the device nodes in a directory. They are added as nodes, since a bind mount gets no cgroup rule and cannot be
 * opened.
 */
final class NodeDirectory {
    static final HostPath DEV = HostPath.of("/dev");

    private NodeDirectory() {}

    /** Returns the nodes at any depth; none unless the directory is below {@code /dev}. No link is followed. */
    static List<RootedPath> nodes(RootedPath directory) throws IOException {
        List<RootedPath> nodes = new ArrayList<>();
        for (String name : directory.path().startsWith(DEV) ? directory.list() : List.<String>of()) {
            RootedPath child = directory.append(name);
            Optional<FileStatus> status = child.tree().findEntry(child.path()).map(Resolved::status);
            if (status.filter(FileStatus::isDevice).isPresent()) {
                nodes.add(child);
            } else if (status.filter(FileStatus::isDirectory).isPresent()) {
                nodes.addAll(nodes(child));
            }
        }
        return nodes;
    }
}
