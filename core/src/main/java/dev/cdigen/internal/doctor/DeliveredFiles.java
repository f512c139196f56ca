package dev.cdigen.internal.doctor;

import dev.cdigen.internal.collect.Lists;
import dev.cdigen.internal.elf.LibraryNames;
import dev.cdigen.internal.elf.MergeHook;
import dev.cdigen.internal.generate.PreparedStore;
import dev.cdigen.internal.host.ContainerPath;
import dev.cdigen.internal.host.Elf;
import dev.cdigen.internal.host.HostPath;
import dev.cdigen.internal.host.Resolved;
import dev.cdigen.internal.host.VisibleHost;
import dev.cdigen.spec.ContainerEdits;
import dev.cdigen.spec.Mount;
import java.io.IOException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Predicate;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** The files and links that a spec puts in a container. */
public final class DeliveredFiles {
    /** Deep enough for {@code share/vulkan/icd.d} in a mounted prefix. */
    private static final int MAX_DEPTH = 4;

    private static final int MAX_PATHS = 50_000;

    /** NVIDIA's link hook takes TARGET::LINK. The groups are the target's last name and the link. */
    private static final Pattern LINK = Pattern.compile("([^/=,:]{1,255})/?::(/[^,]*)");

    private final VisibleHost host;
    private final List<Item> files = new ArrayList<>();
    private final Set<ContainerPath> paths = new HashSet<>();
    private final Set<String> names = new HashSet<>();
    private final List<Mount> missingMounts = new ArrayList<>();
    private final List<Item> damaged = new ArrayList<>();
    private boolean allFilesReadable = true;

    /**
     * A regular file in the container.
     *
     * @param mount the mount that is this file or holds it
     * @param elf its headers, if it is a library
     */
    public record Item(ContainerPath path, Resolved source, Mount mount, Optional<Elf> elf) {
        /** Returns whether the spec mounts this file explicitly, and not just as part of a directory. */
        public boolean isNamed() {
            return path.equals(destination(mount)) || PreparedStore.isPrepared(mount.hostPath());
        }

        public boolean hasSoname(String soname) {
            return elf.filter(headers -> headers.soname().equals(soname)).isPresent();
        }
    }

    private DeliveredFiles(VisibleHost host) {
        this.host = host;
    }

    static DeliveredFiles of(ExaminedSpec spec, VisibleHost host) throws IOException {
        DeliveredFiles delivered = new DeliveredFiles(host);
        for (Mount mount : spec.binds()) {
            HostPath source = HostPath.of(mount.hostPath());
            if (host.lacks(source)) {
                delivered.missingMounts.add(mount);
            }
            delivered.add(destination(mount), source, mount, 0);
        }
        List<String> hookWords = spec.all(ContainerEdits::hooks).stream()
                .flatMap(hook -> Stream.concat(Stream.of(hook.path()), hook.args().stream()))
                .toList();
        if (hookWords.stream().anyMatch(word -> word.contains("ldcache") || word.contains("ldconfig"))) {
            delivered.files.forEach(delivered::noteSonameLink);
        }
        delivered.noteLinks(hookWords);
        return delivered;
    }

    public List<Item> files() {
        return files;
    }

    /** Returns the mounts whose source the host lacks. */
    public List<Mount> missingMounts() {
        return missingMounts;
    }

    /** Returns the driver's libraries that are empty, and {@code libcuda} if it is no library at all. */
    public List<Item> damaged() {
        return damaged;
    }

    /** Returns whether no mount is missing or damaged. If one is, other findings would only follow from it. */
    public boolean hasNoMissingMounts() {
        return missingMounts.isEmpty() && damaged.isEmpty();
    }

    /** Returns whether every mount could be read. If not, a file that seems missing may be there. */
    public boolean allFilesReadable() {
        return allFilesReadable;
    }

    /** Returns whether a file or link has this name, counting the links that a cache hook makes. */
    public boolean provides(String name) {
        return names.contains(name);
    }

    /** Returns whether the spec mounts a library explicitly, and so is meant to support its use. */
    public boolean mountsByName(String soname) {
        return files.stream().anyMatch(item -> item.isNamed() && item.hasSoname(soname));
    }

    public boolean has(ContainerPath path) {
        return paths.contains(path);
    }

    public boolean hasAny(Predicate<ContainerPath> wanted) {
        return paths.stream().anyMatch(wanted);
    }

    private static ContainerPath destination(Mount mount) {
        return ContainerPath.of("/" + mount.containerPath());
    }

    private void add(ContainerPath path, HostPath onHost, Mount mount, int depth) throws IOException {
        note(path);
        Optional<Resolved> source = depth == 0 ? host.find(onHost) : host.peek(onHost);
        if (source.isEmpty()) {
            allFilesReadable &= depth > 0;
        } else if (source.get().status().isFile()) {
            addFile(path, source.get(), mount);
        } else if (source.get().status().isDirectory()
                && (depth < MAX_DEPTH || PreparedStore.isPrepared(mount.hostPath()))
                && mayHoldLibraries(source.get().path())) {
            Optional<List<String>> children = paths.size() < MAX_PATHS ? host.list(source.get()) : Optional.empty();
            allFilesReadable &= children.isPresent();
            for (String name : children.orElse(List.of())) {
                // The merge hook shows a prepared directory's tree at the container's root.
                boolean isTree =
                        depth == 0 && name.equals(MergeHook.TREE) && PreparedStore.isPrepared(mount.hostPath());
                add(
                        isTree ? ContainerPath.of("/") : path.append(name),
                        source.get().path().append(name),
                        mount,
                        depth + 1);
            }
        }
    }

    private static boolean mayHoldLibraries(HostPath directory) {
        return Stream.of("/dev", "/proc", "/sys", "/tmp/nvidia-mps", "/lib/firmware", "/usr/lib/firmware")
                .map(HostPath::of)
                .noneMatch(directory::startsWith);
    }

    private void addFile(ContainerPath path, Resolved source, Mount mount) throws IOException {
        boolean library = LibraryNames.isLibrary(path.name());
        Optional<Elf> elf = library ? host.elf(source) : Optional.empty();
        Item item = new Item(path, source, mount, elf);
        files.add(item);
        if (item.isNamed()
                && elf.isEmpty()
                && LibraryNames.isDriverOwn(path.name())
                && (path.name().startsWith("libcuda.so") ? host.isNoElf(source) : host.isEmpty(source))) {
            damaged.add(item);
        }
    }

    /** Records the SONAME link that ldconfig makes, guessing from the file name if it is unreadable. */
    private void noteSonameLink(Item item) {
        String soname =
                item.elf().map(Elf::soname).orElseGet(() -> item.path().name().replaceFirst("\\.so\\..*", ".so.1"));
        if (LibraryNames.isLibrary(soname)) {
            note(item.path().parent().append(soname));
        }
    }

    /** Records the hooks' links that resolve, by file name: a target's path may cross the image's links. */
    private void noteLinks(List<String> hookWords) {
        Map<ContainerPath, String> pending = new HashMap<>();
        for (String word : hookWords) {
            Matcher link = LINK.matcher(word);
            while (link.find()) {
                pending.put(ContainerPath.of(link.group(2)), link.group(1));
            }
        }
        List<ContainerPath> resolved;
        do {
            resolved = Lists.filter(pending.keySet(), link -> names.contains(pending.get(link)));
            resolved.forEach(this::note);
            resolved.forEach(pending::remove);
        } while (!resolved.isEmpty());
    }

    private void note(ContainerPath path) {
        paths.add(path);
        names.add(path.name());
    }
}
