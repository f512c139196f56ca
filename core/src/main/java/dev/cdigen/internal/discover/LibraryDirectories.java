package dev.cdigen.internal.discover;

import dev.cdigen.discover.DiscoverOptions;
import dev.cdigen.finding.Option;
import dev.cdigen.internal.collect.Lists;
import dev.cdigen.internal.elf.LdSoCache;
import dev.cdigen.internal.elf.LdSoConf;
import dev.cdigen.internal.elf.LibraryNames;
import dev.cdigen.internal.elf.SystemDirectories;
import dev.cdigen.internal.host.HostPath;
import dev.cdigen.internal.host.Resolved;
import java.io.IOException;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;

/** The directories in which a host may keep the driver's libraries, in the order of search. */
final class LibraryDirectories {

    private static final String NIXOS = "/run/opengl-driver/lib";
    private static final List<String> VENDOR = List.of(
            "/usr/lib/x86_64-linux-gnu/nvidia/current",
            "/usr/lib/aarch64-linux-gnu/nvidia/current",
            "/usr/lib64/nvidia",
            "/usr/local/nvidia/lib64",
            "/");

    private final Roots roots;
    private final DiscoverOptions options;
    private final Map<HostPath, RootedPath> byLocation = new LinkedHashMap<>();
    private final List<LdSoCache.Entry> cached = new ArrayList<>();

    LibraryDirectories(Roots roots, DiscoverOptions options) {
        this.roots = roots;
        this.options = options;
    }

    /** Returns the directories that the options name. */
    List<RootedPath> named() throws IOException {
        return Lists.map(
                options.librarySearchPaths(),
                directory -> roots.namedDirectory(Option.LIBRARY_SEARCH_PATHS, directory));
    }

    /** Returns the directories that exist, each once. The search is lazy, because a Jetson may never need it. */
    List<RootedPath> all() throws IOException {
        if (byLocation.isEmpty()) {
            find();
        }
        return List.copyOf(byLocation.values());
    }

    /** Returns those that hold a {@code libcuda} of any version. */
    List<RootedPath> withLibcuda() throws IOException {
        return Lists.filter(
                all(), directory -> directory.list().stream().anyMatch(name -> name.startsWith("libcuda.so.")));
    }

    /**
     * Returns the file that a 64-bit program on the host gets for {@code name}. The directories that the options name
     * stand for its {@code LD_LIBRARY_PATH}; then comes the cache, and then what a new cache would hold.
     */
    Optional<HostPath> loaded(String name) throws IOException {
        List<RootedPath> searched = all();
        List<RootedPath> candidates = new ArrayList<>();
        named().forEach(directory -> candidates.add(directory.append(name)));
        cached.stream()
                .filter(entry -> entry.name().equals(name))
                .forEach(entry -> candidates.add(roots.inDriver(entry.path())));
        searched.forEach(directory -> candidates.add(directory.append(name)));
        for (RootedPath candidate : candidates) {
            Optional<HostPath> file = candidate.findFile().map(Resolved::path);
            if (file.isPresent()
                    && roots.machine()
                            .elf(file.get())
                            .filter(elf -> elf.bits() == 64)
                            .isPresent()) {
                return file;
            }
        }
        return Optional.empty();
    }

    private void find() throws IOException {
        for (RootedPath place : named()) {
            add(place);
        }
        add(roots.inDriver(NIXOS));
        RootedPath configuration = roots.inDriver("/etc/ld.so.conf");
        for (HostPath directory : LdSoConf.directories(configuration.tree(), configuration.path())) {
            add(new RootedPath(configuration.tree(), directory));
        }
        addAll(SystemDirectories.all());
        addCached();
        addAll(VENDOR);
        // Debian's alternatives link the SONAME into a system directory, and keep the files elsewhere.
        for (RootedPath directory : List.copyOf(byLocation.values())) {
            Optional<Resolved> libcuda = directory.append(DriverLibrary.LIBCUDA).findFile();
            if (libcuda.isPresent() && !libcuda.get().path().isInNixStore()) {
                add(roots.pathOf(libcuda.get()).parent());
            }
        }
    }

    private void addCached() throws IOException {
        Optional<Resolved> cache = roots.inDriver("/etc/ld.so.cache").findFile();
        if (cache.isEmpty()) {
            return;
        }
        // Skip entries in the system directories, which are nearly all of them and are already searched.
        Set<String> done = new HashSet<>(SystemDirectories.all());
        cached.addAll(LdSoCache.parse(roots.machine().read(cache.get().path())));
        for (LdSoCache.Entry entry : cached) {
            String directory =
                    entry.path().substring(0, Math.max(0, entry.path().lastIndexOf('/')));
            if (directory.startsWith("/") && !done.contains(directory) && LibraryNames.isDriverOwn(entry.name())) {
                done.add(directory);
                add(roots.inDriver(directory));
            }
        }
    }

    private void addAll(List<String> directories) throws IOException {
        for (String directory : directories) {
            add(roots.inDriver(directory));
        }
    }

    private void add(RootedPath place) throws IOException {
        Optional<Resolved> found = place.tree().findDirectory(place.path());
        if (found.isPresent()) {
            // Keep NixOS's directory under that name, which Nix programs use. Resolve any other to its real path.
            byLocation.putIfAbsent(
                    found.get().path(), place.path().toString().equals(NIXOS) ? place : roots.pathOf(found.get()));
        }
    }
}
