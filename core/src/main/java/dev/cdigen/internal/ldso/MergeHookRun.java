package dev.cdigen.internal.ldso;

import dev.cdigen.finding.Code;
import dev.cdigen.internal.collect.Lists;
import dev.cdigen.internal.elf.DriverVersion;
import dev.cdigen.internal.elf.LdSoCache;
import dev.cdigen.internal.elf.LibraryNames;
import dev.cdigen.internal.elf.MergeHook;
import dev.cdigen.internal.host.Elf;
import dev.cdigen.internal.host.HostPath;
import dev.cdigen.internal.host.Resolved;
import dev.cdigen.spec.Hook;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.Stream;

/** Simulates the merge hook, which shows the driver's files, adds it to each of the image's caches, and makes links. */
final class MergeHookRun {
    private static final HostPath NIX_LOADERS = HostPath.of("/nix/store/*-glibc*/lib/ld-linux-*");

    private static final HostPath NIX_DRIVER = HostPath.of("/run/opengl-driver/lib");

    /** Where a mount point of another loader may be left, besides the directories that {@code ldconfig} scans. */
    private static final List<HostPath> OTHER_LOADERS = Stream.of(
                    "/usr/local/nvidia/lib64", "/usr/local/nvidia/lib", "/usr/lib/nvidia-cdi")
            .map(HostPath::of)
            .toList();

    private final SimulatedContainer container;
    private final ContainerFiles view;
    private final List<String> args;

    MergeHookRun(SimulatedContainer container, Hook hook) {
        this.container = container;
        this.view = container.view();
        this.args = hook.args();
    }

    /** Applies the hook, and returns a problem for each cache that it cannot merge. */
    List<SimulatedContainer.StartProblem> run() throws IOException {
        HostPath libraries = HostPath.ROOT.resolve(value(MergeHook.LIBRARIES).orElse("/"));
        showTree(libraries.append(MergeHook.TREE), HostPath.ROOT);
        Optional<HostPath> compat = newerCompat();
        List<HostPath> directories =
                Stream.concat(Stream.of(libraries), compat.stream()).toList();
        UncachedLibraries uncached = new UncachedLibraries(view);
        List<SimulatedContainer.StartProblem> reasons = new ArrayList<>();
        for (HostPath cache : cacheFiles()) {
            Optional<String> unmergeableReason = unmergeableReason(cache);
            if (unmergeableReason.isPresent()) {
                reasons.add(new SimulatedContainer.StartProblem(
                        Code.IMAGE_CACHE_UNMERGED,
                        "the hook cannot add the driver to " + cache + ", which " + unmergeableReason.get(),
                        "make it a plain file that ldconfig wrote"));
                linkWholeDriver(directories);
                continue;
            }
            merge(container.cache(cache), directories);
            if (cache.equals(LibraryCache.FILE)) {
                uncached.addTo(
                        container.cache(cache), view.tree().findFile(cache).isPresent() && isLost(cache));
            }
        }
        for (HostPath directory : Lists.concat(uncached.directories(), OTHER_LOADERS)) {
            removeLeftovers(directory, libraries);
        }
        for (int i = 0; i + 2 < args.size(); i++) {
            if (args.get(i).equals(MergeHook.LINK)) {
                link(chosen(args.get(i + 1), libraries, compat), HostPath.ROOT.resolve(args.get(i + 2)));
            }
        }
        if (view.tree().findDirectory(HostPath.NIX_STORE).isPresent()) {
            link(libraries.toString(), NIX_DRIVER);
        }
        return reasons;
    }

    /** Links stand for all of the hook's ways to show a file, since each leads a loader to the same one. */
    private void showTree(HostPath source, HostPath path) throws IOException {
        if (view.tree().findDirectory(source).isPresent()) {
            for (String name : view.tree().list(source)) {
                showTree(source.append(name), path.append(name));
            }
        } else if (view.tree().findEntry(source).isPresent() && !link(source.toString(), path)) {
            Optional<HostPath> own = view.tree().findFile(path).map(Resolved::path);
            if (own.isPresent() && view.bindOver(own.get()).isEmpty()) {
                view.link(own.get(), source.toString());
            }
        }
    }

    private String chosen(String target, HostPath libraries, Optional<HostPath> compat) throws IOException {
        HostPath given = HostPath.ROOT.resolve(target);
        Optional<HostPath> own =
                compat.filter(any -> given.startsWith(libraries)).map(dir -> dir.append(given.name()));
        return own.isPresent() && view.tree().findFile(own.get()).isPresent()
                ? own.get().toString()
                : target;
    }

    private void removeLeftovers(HostPath directory, HostPath libraries) throws IOException {
        for (String name : view.tree().list(directory)) {
            Optional<HostPath> entry = LibraryNames.isLibrary(name)
                            && view.tree().findFile(libraries.append(name)).isPresent()
                    ? ownEntry(directory.append(name))
                    : Optional.empty();
            if (entry.isPresent() && isLeftover(entry.get())) {
                view.remove(entry.get());
            }
        }
    }

    private void linkWholeDriver(List<HostPath> directories) throws IOException {
        for (HostPath system : List.of(HostPath.of("/usr/lib64"), HostPath.of("/usr/lib"))) {
            for (int i = directories.size() - 1;
                    i >= 0 && view.tree().findDirectory(system).isPresent();
                    i--) {
                for (String name : view.tree().list(directories.get(i))) {
                    if (LibraryNames.isLibrary(name)) {
                        link(directories.get(i).append(name).toString(), system.append(name));
                    }
                }
            }
        }
    }

    private Optional<String> value(String option) {
        return args.stream().dropWhile(word -> !word.equals(option)).skip(1).findFirst();
    }

    /**
     * Returns the image's compat directory if its driver is newer than the host's. Unlike the real hook, this ignores
     * the ELF note that lists the supported drivers.
     */
    private Optional<HostPath> newerCompat() throws IOException {
        Optional<HostPath> directory = value(MergeHook.COMPAT).map(HostPath.ROOT::resolve);
        Optional<DriverVersion> hostVersion = value(MergeHook.DRIVER_VERSION).flatMap(DriverVersion::parse);
        if (directory.isEmpty() || hostVersion.isEmpty()) {
            return Optional.empty();
        }
        List<DriverVersion> found = view.tree().list(directory.get()).stream()
                .flatMap(name -> DriverVersion.ofLibcuda(name).stream())
                .toList();
        return directory.filter(compat ->
                found.size() == 1 && found.get(0).major() > hostVersion.get().major());
    }

    /** Returns the image's caches. A mounted Nix store path belongs to the host, so the hook skips it. */
    private Set<HostPath> cacheFiles() throws IOException {
        Set<HostPath> files = new TreeSet<>(List.of(LibraryCache.FILE));
        view.tree().glob(NIX_LOADERS).stream()
                .filter(loader -> view.bindOver(loader).isEmpty())
                .forEach(loader -> files.add(LibraryCache.fileOf(loader)));
        return files;
    }

    private Optional<String> unmergeableReason(HostPath cache) throws IOException {
        Optional<Resolved> file = view.tree().find(cache);
        if (file.isEmpty()) {
            return ownEntry(cache).isPresent() ? Optional.empty() : Optional.of("cannot be made in a mount");
        }
        if (!file.get().status().isFile()) {
            return Optional.of("is no regular file");
        }
        return isLost(cache) || LdSoCache.hasHeader(view.read(file.get().path()))
                ? Optional.empty()
                : Optional.of("is damaged");
    }

    /** Returns whether a cache is as a power cut leaves one: empty, or full of zeros. */
    private boolean isLost(HostPath cache) throws IOException {
        byte[] content = view.read(view.place(cache).orElseThrow());
        return content.length == 0 || content[0] == 0;
    }

    /** Adds the libraries of each directory to the cache. A later directory wins. */
    private void merge(LibraryCache cache, List<HostPath> directories) throws IOException {
        for (HostPath directory : directories) {
            for (String name : view.tree().list(directory)) {
                HostPath path = directory.append(name);
                Optional<Elf> elf = LibraryNames.isLibrary(name) ? view.elfAt(path) : Optional.empty();
                elf.ifPresent(headers ->
                        cache.replace(LdSoCache.Entry.of(name, path.toString(), headers), "the merged cache"));
            }
        }
    }

    /** Makes a link, in place of a leftover but of nothing else, and returns whether it did. */
    private boolean link(String target, HostPath path) throws IOException {
        Optional<HostPath> entry = ownEntry(path);
        if (entry.isEmpty() || !isLeftover(entry.get())) {
            return false;
        }
        view.link(entry.get(), target);
        return true;
    }

    /** Returns whether a path leads to nothing, or to the empty file that a mount leaves. */
    private boolean isLeftover(HostPath path) throws IOException {
        Optional<Resolved> file = view.tree().find(path);
        return file.isEmpty()
                || (file.get().status().isFile()
                        && view.bindOver(file.get().path()).isEmpty()
                        && view.elf(file.get().path()).isEmpty()
                        && view.read(file.get().path()).length == 0);
    }

    /** Returns {@code path} without links among its parents, unless it is on a mount, where the hook writes nothing. */
    private Optional<HostPath> ownEntry(HostPath path) throws IOException {
        return view.place(path.parent())
                .map(parent -> parent.append(path.name()))
                .filter(entry -> view.bindOver(entry).isEmpty());
    }
}
