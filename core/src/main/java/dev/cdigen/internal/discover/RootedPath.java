package dev.cdigen.internal.discover;

import dev.cdigen.internal.collect.Lists;
import dev.cdigen.internal.host.FileStatus;
import dev.cdigen.internal.host.Glob;
import dev.cdigen.internal.host.HostPath;
import dev.cdigen.internal.host.Resolved;
import dev.cdigen.internal.host.Tree;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

/**
 * A path, and the root that it is written from.
 *
 * @param tree the host, the driver root or the device root
 * @param path as a process with that root would write it, and so as a container has it
 */
record RootedPath(Tree tree, HostPath path) {
    static final HostPath DEV = HostPath.of("/dev");

    RootedPath append(String names) {
        return new RootedPath(tree, path.append(names));
    }

    RootedPath parent() {
        return new RootedPath(tree, path.parent());
    }

    RootedPath sibling(String name) {
        return new RootedPath(tree, path.parent().append(name));
    }

    String name() {
        return path.name();
    }

    Optional<Resolved> find() throws IOException {
        return tree.find(path);
    }

    Optional<Resolved> findFile() throws IOException {
        return tree.findFile(path);
    }

    /** Returns what is at this very path, which may be a link. */
    Optional<FileStatus> entry() throws IOException {
        return tree.findEntry(path).map(Resolved::status);
    }

    boolean leadsTo(HostPath file) throws IOException {
        return find().map(Resolved::path).equals(Optional.of(file));
    }

    /** Returns whether this path's status is known. A snapshot may have only its name, in a directory listing. */
    boolean isRecorded() throws IOException {
        Optional<Resolved> directory = parent().find();
        return directory.isEmpty()
                || tree.machine().knows(directory.get().path().append(name()));
    }

    boolean isDirectory() throws IOException {
        return tree.findDirectory(path).isPresent();
    }

    List<String> list() throws IOException {
        return tree.list(path);
    }

    /** Returns what is at this very path or, if nothing is, what matches it as a pattern. */
    List<RootedPath> expand() throws IOException {
        if (tree.findEntry(path).isPresent()) {
            return List.of(this);
        }
        return Glob.isPattern(path.toString())
                ? Lists.map(tree.glob(path), match -> new RootedPath(tree, match))
                : List.of();
    }

    /** Returns the path with its root in front, for messages. */
    @Override
    public String toString() {
        return tree.root().append(path.toString()).toString();
    }

    /**
     * Returns the device nodes under this directory, if it is in {@code /dev}. No link is followed. A spec must list them one by one, since a bind mount gets no cgroup rule.
     */
    List<RootedPath> deviceNodes() throws IOException {
        List<RootedPath> nodes = new ArrayList<>();
        for (String name : path.startsWith(DEV) ? list() : List.<String>of()) {
            RootedPath child = append(name);
            Optional<FileStatus> status = child.entry();
            if (status.filter(FileStatus::isDevice).isPresent()) {
                nodes.add(child);
            } else if (status.filter(FileStatus::isDirectory).isPresent()) {
                nodes.addAll(child.deviceNodes());
            }
        }
        return nodes;
    }
}
