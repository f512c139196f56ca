package dev.cdigen.internal.ldso;

import dev.cdigen.finding.Code;
import dev.cdigen.generate.Loader;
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

/** Simulates the merge hook, which adds the driver to each of the image's caches and makes a few links. */
final class MergeHookRun {
    private static final HostPath NIX_LOADERS = HostPath.of("/nix/store/*-glibc*/lib/ld-linux-*");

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
        List<HostPath> directories = new ArrayList<>();
        value(MergeHook.LIBRARIES).map(HostPath.ROOT::resolve).ifPresent(directories::add);
        newerCompat().ifPresent(directories::add);
        List<SimulatedContainer.StartProblem> reasons = new ArrayList<>();
        for (HostPath cache : cacheFiles()) {
            Optional<String> unmergeableReason = unmergeableReason(cache);
            if (unmergeableReason.isEmpty()) {
                merge(container.cache(cache), directories);
            }
            unmergeableReason.ifPresent(what -> reasons.add(new SimulatedContainer.StartProblem(
                    Code.IMAGE_CACHE_UNMERGED,
                    "the hook cannot add the driver to " + cache + ", which " + what,
                    "make it a plain file that ldconfig wrote, or " + ImageComparison.useLoader(Loader.MOUNTS))));
        }
        for (int i = 0; i + 2 < args.size(); i++) {
            if (args.get(i).equals(MergeHook.LINK)) {
                link(args.get(i + 1), HostPath.ROOT.resolve(args.get(i + 2)));
            }
        }
        return reasons;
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
        if (!isOnOwnMount(cache)) {
            return Optional.of("lies behind a link or a mount");
        }
        Optional<Resolved> file = view.tree().find(cache);
        if (file.isPresent() && !file.get().status().isFile()) {
            return Optional.of("is no regular file");
        }
        byte[] content = file.isPresent() ? view.read(cache) : new byte[0];
        return content.length == 0 || LdSoCache.hasHeader(content) ? Optional.empty() : Optional.of("is damaged");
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

    private void link(String target, HostPath path) throws IOException {
        if (isOnOwnMount(path) && view.tree().findEntry(path).isEmpty()) {
            view.link(path, target);
        }
    }

    /** Returns whether the hook can reach {@code path}: it follows no symbolic link and enters no mount. */
    private boolean isOnOwnMount(HostPath path) throws IOException {
        return view.place(path).equals(Optional.of(path)) && view.bindOver(path).isEmpty();
    }
}
