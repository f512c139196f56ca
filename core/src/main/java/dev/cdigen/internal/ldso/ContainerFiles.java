package dev.cdigen.internal.ldso;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.cdigen.internal.elf.LibraryNames;
import dev.cdigen.internal.host.Elf;
import dev.cdigen.internal.host.FileStatus;
import dev.cdigen.internal.host.HostPath;
import dev.cdigen.internal.host.Lookup;
import dev.cdigen.internal.host.Machine;
import dev.cdigen.internal.host.Resolved;
import dev.cdigen.internal.host.Tree;
import dev.cdigen.spec.Mount;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;

/**
 * A simulated container file system: an image, the files written over it, and the mounts on top. Like any
 * {@link Machine} it follows no symbolic link; its {@link Tree} does, and stays inside the container.
 */
public final class ContainerFiles implements Machine {
    /** Where a mounted prefix, such as a store path or a driver root, keeps its libraries. */
    private static final List<String> LIBRARY_DIRECTORIES =
            List.of("", "lib", "lib64", "lib/x86_64-linux-gnu", "lib/aarch64-linux-gnu");

    private static final FileStatus PLAIN_FILE = FileStatus.of(FileStatus.Type.FILE, 0644);

    private final Machine host;
    private final Optional<Machine> image;
    private final Map<HostPath, Bind> binds = new HashMap<>();
    private final Map<HostPath, Written> written = new HashMap<>();
    private final Set<HostPath> removed = new HashSet<>();
    private final Map<FileOrigin, Optional<FileStatus>> statuses = new HashMap<>();
    private final Map<FileOrigin, Optional<Elf>> elves = new HashMap<>();
    private Tree tree = new Tree(this);

    /** An applied mount. Without a source it shows an empty file or directory. */
    public record Bind(Mount mount, HostPath point, FileStatus status, Optional<HostPath> source) {
        public boolean isReadOnly() {
            return mount.options().lastIndexOf("ro") > mount.options().lastIndexOf("rw");
        }
    }

    private record Written(FileStatus status, String text) {}

    /** Without an image, the container has only what the spec brings. */
    public ContainerFiles(Machine host, Optional<Machine> image) {
        this.host = host;
        this.image = image;
    }

    /** Returns the files as they are now. */
    public Tree tree() {
        return tree;
    }

    public void mount(Bind bind) throws IOException {
        makeDirectories(bind.point().parent());
        if (bind.status().isDirectory()) {
            binds.keySet().removeIf(point -> point.startsWith(bind.point()));
            written.keySet().removeIf(path -> path.startsWith(bind.point()));
        }
        binds.put(bind.point(), bind);
        put(bind.point(), bind.status(), "");
    }

    /** Writes a file, unless its directory is behind a symbolic link loop. */
    public void write(HostPath path, String text) throws IOException {
        Optional<HostPath> directory = place(path.parent());
        if (directory.isPresent()) {
            put(directory.get().append(path.name()), PLAIN_FILE, text);
        }
    }

    /** Makes a link at a path that has no link among its parents. */
    public void link(HostPath path, String target) throws IOException {
        put(path, FileStatus.link(target), "");
    }

    /** Removes a file or link that has no link among its parents. */
    void remove(HostPath path) {
        written.remove(path);
        removed.add(path);
        tree = new Tree(this);
    }

    /** Resolves {@code path}, which need not exist. Returns empty for a symbolic link loop. */
    public Optional<HostPath> place(HostPath path) throws IOException {
        Lookup lookup = tree.lookUp(path);
        return lookup instanceof Lookup.Absent absent
                ? Optional.of(absent.path())
                : lookup.found().map(Resolved::path);
    }

    private void put(HostPath path, FileStatus status, String text) throws IOException {
        makeDirectories(path.parent());
        removed.remove(path);
        written.put(path, new Written(status, text));
        tree = new Tree(this);
    }

    private void makeDirectories(HostPath directory) throws IOException {
        if (!directory.isRoot() && new Tree(this).findEntry(directory).isEmpty()) {
            put(directory, FileStatus.DIRECTORY, "");
        }
    }

    /** Returns the mount that {@code path} is, or lies in. */
    public Optional<Bind> bindOver(HostPath path) {
        Bind bind = binds.get(path);
        return bind != null || path.isRoot() ? Optional.ofNullable(bind) : bindOver(path.parent());
    }

    /** Returns the ELF headers of the file to which {@code path} resolves, if it is one. */
    Optional<Elf> elfAt(HostPath path) throws IOException {
        Optional<Resolved> file = tree.findFile(path);
        return file.isEmpty() ? Optional.empty() : elf(file.get().path());
    }

    private List<Bind> binds() {
        return binds.values().stream().sorted(Comparator.comparing(Bind::point)).toList();
    }

    public FileOrigin source(HostPath path) {
        Optional<Bind> bind = bindOver(path);
        return bind.isEmpty()
                ? new FileOrigin(false, path)
                : new FileOrigin(
                        true,
                        bind.get()
                                .source()
                                .orElse(bind.get().point())
                                .append(path.below(bind.get().point())));
    }

    /** Returns the machine that holds what is at {@code path}; none for what exists only in this view. */
    private Optional<Machine> backing(HostPath path) {
        Optional<Bind> bind = bindOver(path);
        if (removed.contains(path) || (written.containsKey(path) && !binds.containsKey(path))) {
            return Optional.empty();
        }
        return bind.isEmpty() ? image : bind.get().source().map(source -> host);
    }

    @Override
    public Optional<FileStatus> stat(HostPath path) throws IOException {
        Written entry = written.get(path);
        Optional<Machine> machine = backing(path);
        if (entry != null || machine.isEmpty()) {
            return Optional.ofNullable(entry).map(Written::status);
        }
        FileOrigin source = source(path);
        Optional<FileStatus> status = statuses.get(source);
        if (status == null) {
            status = stat(machine.get(), source.path());
            statuses.put(source, status);
        }
        return status;
    }

    /** Stats a path. A library that a snapshot has only in a directory listing counts as a regular file. */
    private static Optional<FileStatus> stat(Machine machine, HostPath path) throws IOException {
        Optional<FileStatus> status = machine.stat(path);
        boolean onlyListed = !machine.knows(path)
                && LibraryNames.isLibrary(path.name())
                && machine.list(path.parent()).contains(path.name());
        return onlyListed ? Optional.of(PLAIN_FILE) : status;
    }

    @Override
    public List<String> list(HostPath directory) throws IOException {
        Set<String> names = new TreeSet<>();
        Optional<Machine> machine = backing(directory);
        if (machine.isPresent()) {
            names.addAll(machine.get().list(source(directory).path()));
        }
        written.keySet().stream()
                .filter(path -> !path.isRoot() && path.parent().equals(directory))
                .forEach(path -> names.add(path.name()));
        names.removeIf(name -> removed.contains(directory.append(name)));
        return List.copyOf(names);
    }

    @Override
    public byte[] read(HostPath file) throws IOException {
        Optional<Machine> machine = backing(file);
        return machine.isPresent()
                ? machine.get().read(source(file).path())
                : written.getOrDefault(file, new Written(PLAIN_FILE, "")).text().getBytes(UTF_8);
    }

    @Override
    public Optional<Elf> elf(HostPath file) throws IOException {
        Optional<Machine> machine = backing(file);
        if (machine.isEmpty()) {
            return Optional.empty();
        }
        FileOrigin source = source(file);
        Optional<Elf> elf = elves.get(source);
        if (elf == null) {
            elf = machine.get().elf(source.path());
            elves.put(source, elf);
        }
        return elf;
    }

    /** Returns the container paths of the mounted host files that could be libraries. */
    List<HostPath> mountedFiles() throws IOException {
        List<HostPath> files = new ArrayList<>();
        for (Bind bind : binds()) {
            if (!bind.status().isDirectory()) {
                files.add(bind.point());
                continue;
            }
            for (String below : LIBRARY_DIRECTORIES) {
                HostPath directory = bind.point().append(below);
                tree.list(directory).stream()
                        .filter(LibraryNames::isLibrary)
                        .forEach(name -> files.add(directory.append(name)));
            }
        }
        return files;
    }

    /** Returns the first mounted file with this SONAME. An unreadable file is matched by its file name. */
    public Optional<HostPath> findMounted(String soname) throws IOException {
        String stem = soname.split("\\.so", 2)[0];
        for (HostPath path : mountedFiles()) {
            Optional<Resolved> file = path.name().startsWith(stem) ? tree.findFile(path) : Optional.empty();
            if (file.isPresent()
                    && elf(file.get().path())
                            .map(Elf::soname)
                            .orElse(path.name())
                            .equals(soname)) {
                return Optional.of(path);
            }
        }
        return Optional.empty();
    }
}
