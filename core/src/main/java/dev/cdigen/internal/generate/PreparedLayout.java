package dev.cdigen.internal.generate;

import static java.util.Objects.requireNonNull;

import dev.cdigen.internal.collect.Lists;
import dev.cdigen.internal.discover.DriverFile;
import dev.cdigen.internal.discover.DriverFile.Trait;
import dev.cdigen.internal.discover.DriverLibrary;
import dev.cdigen.internal.discover.Inventory;
import dev.cdigen.internal.edit.DirectoryEntry;
import dev.cdigen.internal.elf.LibraryNames;
import dev.cdigen.internal.elf.MergeHook;
import dev.cdigen.internal.host.ContainerPath;
import dev.cdigen.internal.host.FileStatus;
import dev.cdigen.internal.host.HostPath;
import dev.cdigen.internal.host.Resolved;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * Divides the driver's files between a prepared directory and mounts of their own. Each mount slows a container's
 * start, and one whose source has a version in its path keeps a stopped container from starting after an upgrade. So
 * most files go in the directory's tree, which the hook shows at the container's root.
 *
 * <p>Each file has one real path in the container, its home, and its other names are links to that, so that no process
 * loads it twice.
 */
final class PreparedLayout {
    /** Holds every name that goes into the cache, and no other library. */
    static final ContainerPath LIBRARIES = ContainerPath.of("/usr/lib/cdi-nvidia");

    private static final ContainerPath TREE = LIBRARIES.append(MergeHook.TREE);

    /** Matches a path with a desktop driver's version in it. */
    private static final Pattern VERSIONED = Pattern.compile("\\b\\d{3}\\.\\d+\\b");

    /** Matches the paths of what a driver's package installs, as opposed to settings, sockets and WSL's own mounts. */
    private static final Pattern INSTALLED = Pattern.compile("/(?!usr/lib/wsl/)(?:usr|lib|lib64|opt)/.*");

    /** Programs built with Nix have this in their run path. */
    private static final ContainerPath NIX_DRIVER = ContainerPath.of("/run/opengl-driver/lib");

    /** Where each library is mounted if the prepared directory cannot hold it, as when generating from a snapshot. */
    private static final ContainerPath MOUNTED_ONCE = ContainerPath.of("/usr/lib/cdi-nvidia-files");

    /** Cloud hosts keep the driver here. No image has files of its own there, so the hook's links serve as mounts would. */
    private static final ContainerPath CLOUD_PREFIX = ContainerPath.of("/usr/local/nvidia");

    private static final ContainerPath NIX_STORE = ContainerPath.of(HostPath.NIX_STORE.toString());

    private final PreparedStore store;

    /** The paths at and below which the spec mounts something else. */
    private final List<ContainerPath> otherMounts;

    /** The directories that the spec mounts from the prepared one. */
    private final Set<ContainerPath> mountedWhole = new TreeSet<>(Set.of(LIBRARIES));

    /** Each container directory that holds only the driver's files, with the one whose entries it shows. */
    private final Map<ContainerPath, ContainerPath> directories = new TreeMap<>();

    private final Map<ContainerPath, DirectoryEntry> entries = new HashMap<>();
    private final Map<HostPath, ContainerPath> homes = new HashMap<>();
    private final List<DriverFile> mounted = new ArrayList<>();
    private final SortedMap<ContainerPath, ContainerPath> links = new TreeMap<>();

    PreparedLayout(Inventory inventory, List<DriverFile> files, PreparedStore store) {
        this.store = store;
        this.otherMounts = Stream.concat(
                        files.stream().filter(DriverFile::isDirectory), inventory.extraMounts().stream())
                .map(DriverFile::path)
                .toList();
        directories.put(LIBRARIES, LIBRARIES);
        directories.putAll(DriverDirectories.of(inventory, Set.of(NIX_DRIVER, Inventory.DIRECTORY_32)));
        Stream.of(NIX_DRIVER, Inventory.DIRECTORY_32)
                .filter(directories::containsKey)
                .forEach(mountedWhole::add);
        Map<String, HostPath> names = inventory.libraries().stream()
                .collect(Collectors.toMap(
                        DriverLibrary::name, library -> library.file().source().path()));
        // The order matters: the first path of a file becomes its home.
        files.stream()
                .sorted(Comparator.comparing((DriverFile file) -> !hasOwnName(file))
                        .thenComparing(file -> !file.path().startsWith(NIX_STORE))
                        .thenComparing(file -> directoryOf(file).isEmpty())
                        .thenComparing(file -> !mustKeepPath(file)))
                .forEach(file -> add(file, names));
        for (DriverLibrary library : inventory.libraries()) {
            put(LIBRARIES.append(library.name()), library.file());
            if (directories.containsKey(NIX_DRIVER)) {
                put(NIX_DRIVER.append(library.name()), library.file());
            }
        }
        linkCloudPaths(inventory.libraries());
        linkDirectories();
    }

    /** Returns the directories of the tree that hold only the driver's files, which the hook may mount whole. */
    List<ContainerPath> ownDirectories() {
        return Lists.filter(directories.keySet(), directory -> !mountedWhole.contains(directory));
    }

    /** Returns the links that the hook must make, each with its target. */
    SortedMap<ContainerPath, ContainerPath> links() {
        return links;
    }

    /** Returns the entries by their paths in the prepared directory. */
    Map<String, DirectoryEntry> entries() {
        Map<String, DirectoryEntry> byPath = new HashMap<>();
        entries.forEach((path, entry) -> byPath.put(entryName(path), entry));
        return byPath;
    }

    /** Returns what to mount, once the prepared directory is known to be at {@code prepared}. */
    List<DriverFile> mounts(HostPath prepared) {
        List<DriverFile> mounts = new ArrayList<>();
        mountedWhole.forEach(
                path -> mounts.add(mount(path, prepared.append(entryName(path)), FileStatus.Type.DIRECTORY)));
        for (DriverFile file : mounted) {
            ContainerPath home = homes.get(file.source().path());
            mounts.add(
                    home != null && entries.containsKey(home)
                            ? mount(file.path(), prepared.append(entryName(home)), FileStatus.Type.FILE)
                            : file);
        }
        return mounts;
    }

    private static DriverFile mount(ContainerPath path, HostPath source, FileStatus.Type type) {
        Resolved prepared = new Resolved(source, FileStatus.of(type, 0));
        return new DriverFile(path, prepared, Optional.empty(), Optional.empty(), "the prepared directory", Set.of());
    }

    private void add(DriverFile file, Map<String, HostPath> names) {
        String name = file.path().name();
        HostPath source = file.source().path();
        Optional<ContainerPath> directory = directoryOf(file);
        if (directory.isPresent()) {
            if (!file.isDirectory()) {
                ContainerPath shown = requireNonNull(directories.get(directory.get()));
                put(stored(shown).append(file.path().below(directory.get())), file);
            }
        } else if (!mustKeepPath(file)
                && LibraryNames.isDriverOwn(name)
                && names.containsValue(source)
                && source.equals(names.getOrDefault(name, source))) {
            put(LIBRARIES.append(name), file);
        } else if (belongsInTree(file)) {
            put(stored(file.path()), file);
        } else {
            mounted.add(file);
            if (mustKeepPath(file) && hasOwnName(file)) {
                homes.putIfAbsent(source, file.path());
            }
        }
    }

    private boolean belongsInTree(DriverFile file) {
        HostPath source = file.source().path();
        if (!file.source().status().isFile()
                || !INSTALLED.matcher(file.path().toString()).matches()
                || source.startsWith(HostPath.NIX_STORE)
                || store.entryFor(source).isEmpty()
                || otherMounts.stream().anyMatch(file.path()::startsWith)) {
            return false;
        }
        // Only a mount reaches into a volume, as for manifests. And in a committed image, a link at a name that images
        // use too would take the place of theirs.
        boolean betterMounted =
                file.isManifest() || source.name().equals("nvidia-smi") || FileMounts.takesCommonName(file);
        return !betterMounted || VERSIONED.matcher(source.toString()).find();
    }

    /** Returns where the prepared directory keeps what the container has at {@code path}. */
    private ContainerPath stored(ContainerPath path) {
        return mountedWhole.contains(path) ? path : TREE.append(entryName(path));
    }

    /** Links each directory that shows another's entries, and the sources that the specs of 0.2.0 mount. */
    private void linkDirectories() {
        for (ContainerPath directory : ownDirectories()) {
            ContainerPath shown = stored(requireNonNull(directories.get(directory)));
            if (!shown.equals(stored(directory))) {
                entries.put(stored(directory), relativeLink(stored(directory), shown));
            }
            entries.put(directory, relativeLink(directory, shown));
        }
        if (!mountedWhole.contains(NIX_DRIVER)) {
            entries.put(NIX_DRIVER, relativeLink(NIX_DRIVER, LIBRARIES));
        }
    }

    private static DirectoryEntry relativeLink(ContainerPath link, ContainerPath target) {
        ContainerPath shared = link.parent();
        StringBuilder up = new StringBuilder();
        while (!target.startsWith(shared)) {
            shared = shared.parent();
            up.append("../");
        }
        return new DirectoryEntry.SymbolicLink(up + target.below(shared).substring(1));
    }

    private void linkCloudPaths(List<DriverLibrary> libraries) {
        Map<HostPath, ContainerPath> elsewhere = new HashMap<>(homes);
        // Link to SONAMEs where possible: a stopped container keeps its links, and a driver upgrade changes file names.
        libraries.stream()
                .filter(library ->
                        library.name().equals(library.file().elf().orElseThrow().soname()))
                .forEach(library -> elsewhere.put(library.file().source().path(), LIBRARIES.append(library.name())));
        mounted.stream()
                .filter(file -> !file.path().startsWith(CLOUD_PREFIX))
                .forEach(file -> elsewhere.putIfAbsent(file.source().path(), file.path()));
        for (DriverFile file : mounted) {
            ContainerPath target = elsewhere.get(file.source().path());
            if (target != null && file.path().startsWith(CLOUD_PREFIX) && !mustKeepPath(file)) {
                links.put(file.path(), target);
            }
        }
        mounted.removeIf(file -> links.containsKey(file.path()));
    }

    private Optional<ContainerPath> directoryOf(DriverFile file) {
        return directories.keySet().stream().filter(file.path()::startsWith).findFirst();
    }

    private void put(ContainerPath path, DriverFile file) {
        if (entries.containsKey(path)) {
            return;
        }
        HostPath source = file.source().path();
        if (!homes.containsKey(source)) {
            Optional<DirectoryEntry> entry = store.entryFor(source);
            if (entry.isPresent()) {
                homes.put(source, path);
                entries.put(path, entry.get());
                return;
            }
            ContainerPath mountPoint = MOUNTED_ONCE.append(path.startsWith(TREE) ? path.below(TREE) : entryName(path));
            homes.put(source, mountPoint);
            mounted.add(file.followed().at(mountPoint));
        }
        ContainerPath home = requireNonNull(homes.get(source));
        String target = home.parent().equals(path.parent()) ? home.name() : home.toString();
        entries.put(path, new DirectoryEntry.SymbolicLink(target));
    }

    /** Returns whether the file is loaded by its path, or lies in a Nix store path that is mounted whole. */
    private static boolean mustKeepPath(DriverFile file) {
        return file.is(Trait.NAMED)
                || file.is(Trait.LOADED_BY_PATH)
                || file.path().startsWith(NIX_STORE);
    }

    private static boolean hasOwnName(DriverFile file) {
        return file.path().name().equals(file.source().path().name());
    }

    static String entryName(ContainerPath path) {
        return path.toString().substring(1);
    }
}
