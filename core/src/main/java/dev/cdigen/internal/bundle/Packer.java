package dev.cdigen.internal.bundle;

import dev.cdigen.finding.Code;
import dev.cdigen.finding.Option;
import dev.cdigen.internal.discover.DriverFile;
import dev.cdigen.internal.discover.Inventory;
import dev.cdigen.internal.discover.TegraLists;
import dev.cdigen.internal.finding.Findings;
import dev.cdigen.internal.host.ContainerPath;
import dev.cdigen.internal.host.HostPath;
import dev.cdigen.internal.host.Resolved;
import dev.cdigen.internal.host.Tree;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** Puts a host's files into a {@link NodeLayout}. A node is a container, so it gets them at their container paths. */
record Packer(Tree host, NodeLayout layout, Findings findings, Map<HostPath, ContainerPath> packed) {
    Packer(Tree host, Findings findings) {
        this(host, new NodeLayout(findings), findings, new HashMap<>());
    }

    /** Files go first, so that a link never takes the place of one. */
    void addDriver(Inventory inventory) throws IOException {
        for (DriverFile file : inventory.files()) {
            if (file.link().isEmpty() && !file.isDirectory()) {
                add(file.path(), file.source());
            }
        }
        for (DriverFile file : inventory.files()) {
            if (file.link().isPresent()) {
                layout.add(Member.link(file.path(), file.linkTarget()));
            }
        }
        for (DriverFile file : inventory.files()) {
            if (file.isDirectory()) {
                add(layout.destination(file.path()), file.source());
            }
        }
        for (DriverFile mount : inventory.extraMounts()) {
            provide(ContainerPath.of(mount.source().path().toString()), mount.source());
        }
    }

    /** Puts the lists where NVIDIA's runtime reads them. It goes by name, so a linked list keeps its link's name. */
    void addLists(List<HostPath> lists, String driverRoot) throws IOException {
        Map<HostPath, String> names = new HashMap<>();
        Resolved root = host.find(host.machine().requirePath(Option.DRIVER_ROOT, driverRoot))
                .orElseThrow();
        for (Tree tree : List.of(host, host.rootedAt(root))) {
            for (HostPath list : tree.glob(HostPath.of(TegraLists.DIRECTORY + "/*.csv"))) {
                tree.findFile(list).ifPresent(file -> names.put(file.path(), list.name()));
            }
        }
        for (HostPath list : lists) {
            add(
                    ContainerPath.of(TegraLists.DIRECTORY).append(names.getOrDefault(list, list.name())),
                    host.find(list).orElseThrow());
        }
    }

    /** Adds a list that was given as text, under the last part of its name. */
    void addList(String name, String text) {
        String file = ContainerPath.of("/" + name).name();
        layout.add(Member.written(
                ContainerPath.of(TegraLists.DIRECTORY).append(file.endsWith(".csv") ? file : file + ".csv"),
                0644,
                text));
    }

    /** Makes {@code path} lead to {@code source} in the node: by a link, if that is packed already. */
    void provide(ContainerPath path, Resolved source) throws IOException {
        ContainerPath elsewhere = packed.get(source.path());
        if (elsewhere == null) {
            add(layout.destination(path), source);
        } else if (!layout.follow(path).equals(layout.follow(elsewhere))) {
            if (layout.isTaken(path)) {
                add(layout.destination(path), source);
            } else {
                layout.add(Member.link(path, elsewhere.toString()));
            }
        }
    }

    /** Adds a file, or a directory with all that is in it. Device nodes, sockets and pipes stay out. */
    void add(ContainerPath path, Resolved source) throws IOException {
        Optional<Member> member = member(path, source);
        if (member.isPresent() && layout.add(member.get())) {
            descend(path, source);
        }
    }

    private void descend(ContainerPath path, Resolved source) throws IOException {
        packed.putIfAbsent(source.path(), path);
        if (!source.status().isDirectory()) {
            return;
        }
        for (String name : host.list(source.path())) {
            Resolved child = host.findEntry(source.path().append(name)).orElseThrow();
            Optional<Member> member = member(path.append(name), child);
            if (member.isPresent() && layout.offer(member.get())) {
                descend(path.append(name), child);
            }
        }
    }

    private Optional<Member> member(ContainerPath path, Resolved source) throws IOException {
        // Without set-ID bits: every member belongs to root, whoever owned it on the host.
        int mode = source.status().mode() & 0777;
        return switch (source.status().type()) {
            case FILE -> Optional.of(new Member(path, mode, copy(source.path())));
            case DIRECTORY -> Optional.of(new Member(path, mode, new Member.Directory()));
            case LINK -> Optional.of(Member.link(path, source.status().target()));
            case CHAR, BLOCK, SOCKET, FIFO -> Optional.empty();
        };
    }

    private Member.Copy copy(HostPath file) {
        Path local = host.machine().localPath(file).orElseThrow();
        if (!Files.isReadable(local)) {
            findings.add(Code.IO_FAILED.at(file, "permission denied", "run as root"));
        }
        return new Member.Copy(file, local);
    }
}
