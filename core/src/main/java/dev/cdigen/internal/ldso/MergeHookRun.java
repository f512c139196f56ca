package dev.cdigen.internal.ldso;

import dev.cdigen.finding.Code;
import dev.cdigen.internal.elf.DriverVersion;
import dev.cdigen.internal.elf.LdSoCache;
import dev.cdigen.internal.elf.LibraryNames;
import dev.cdigen.internal.elf.LoaderAdvice;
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

/** The merge loader's hook: it puts the driver's names into each of the image's caches, and makes a few links. */
final class MergeHookRun {
    private static final HostPath NIX_LOADERS = HostPath.of("/nix/store/*-glibc*/lib/ld-linux-*");

    private final StartedContainer container;
    private final ContainerFiles view;
    private final List<String> words;

    MergeHookRun(StartedContainer container, Hook hook) {
        this.container = container;
        this.view = container.view();
        this.words = hook.args();
    }

    /** Returns the reasons that the hook would leave for caches that it does not merge. */
    List<StartedContainer.Obstacle> run() throws IOException {
        List<HostPath> directories = new ArrayList<>();
        value(MergeHook.LIBRARIES).map(HostPath.ROOT::resolve).ifPresent(directories::add);
        newerCompat().ifPresent(directories::add);
        List<StartedContainer.Obstacle> reasons = new ArrayList<>();
        for (HostPath cache : cacheFiles()) {
            Optional<String> fault = fault(cache);
            if (fault.isEmpty()) {
                merge(container.cache(cache), directories);
            }
            fault.ifPresent(what -> reasons.add(new StartedContainer.Obstacle(
                    Code.IMAGE_CACHE_UNMERGED,
                    "the hook cannot add the driver to " + cache + ", which " + what,
                    "make it a plain file that ldconfig wrote, or " + LoaderAdvice.MOUNTS.text())));
        }
        for (int i = 0; i + 2 < words.size(); i++) {
            if (words.get(i).equals(MergeHook.LINK)) {
                link(words.get(i + 1), HostPath.ROOT.resolve(words.get(i + 2)));
            }
        }
        return reasons;
    }

    private Optional<String> value(String option) {
        return words.stream().dropWhile(word -> !word.equals(option)).skip(1).findFirst();
    }

    /** The hook also heeds a note in the compat library, which lists the drivers that it supports. This does not. */
    private Optional<HostPath> newerCompat() throws IOException {
        Optional<HostPath> directory = value(MergeHook.COMPAT).map(HostPath.ROOT::resolve);
        Optional<DriverVersion> hosts = value(MergeHook.DRIVER_VERSION).flatMap(DriverVersion::parse);
        if (directory.isEmpty() || hosts.isEmpty()) {
            return Optional.empty();
        }
        List<DriverVersion> found = view.tree().list(directory.get()).stream()
                .flatMap(name -> DriverVersion.ofLibcuda(name).stream())
                .toList();
        return directory.filter(compat ->
                found.size() == 1 && found.get(0).major() > hosts.get().major());
    }

    /** A store path that is a mount is the host's, and is left alone. */
    private Set<HostPath> cacheFiles() throws IOException {
        Set<HostPath> files = new TreeSet<>(List.of(LibraryCache.FILE));
        view.tree().glob(NIX_LOADERS).stream()
                .filter(loader -> view.bindOver(loader).isEmpty())
                .forEach(loader -> files.add(LibraryCache.fileOf(loader)));
        return files;
    }

    private Optional<String> fault(HostPath cache) throws IOException {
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

    /** A later directory's names win. */
    private void merge(LibraryCache cache, List<HostPath> directories) throws IOException {
        for (HostPath directory : directories) {
            for (String name : view.tree().list(directory)) {
                HostPath path = directory.append(name);
                Optional<Resolved> file =
                        LibraryNames.isLibrary(name) ? view.tree().findFile(path) : Optional.empty();
                Optional<Elf> elf = file.isPresent() ? view.elf(file.get().path()) : Optional.empty();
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

    /** The hook follows no link and enters no mount. */
    private boolean isOnOwnMount(HostPath path) throws IOException {
        return view.place(path).equals(Optional.of(path)) && view.bindOver(path).isEmpty();
    }
}
