package dev.cdigen.discover.internal;

import dev.cdigen.host.internal.HostPath;
import dev.cdigen.host.internal.Resolved;
import dev.cdigen.linker.internal.LdSoCache;
import dev.cdigen.linker.internal.LdSoConf;
import dev.cdigen.linker.internal.LibraryNames;
import dev.cdigen.linker.internal.SystemDirectories;
import java.io.IOException;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** The directories in which a host may keep the driver's libraries, in the order of search. */
final class LibraryDirectories {
    private static final String OPTION = "--library-search-path";
    private static final String NIXOS = "/run/opengl-driver/lib";
    private static final List<String> VENDOR = List.of(
            "/usr/lib/x86_64-linux-gnu/nvidia/current",
            "/usr/lib/aarch64-linux-gnu/nvidia/current",
            "/usr/lib64/nvidia",
            "/usr/local/nvidia/lib64",
            "/");

    private final Roots roots;
    private final Map<HostPath, Place> byLocation = new LinkedHashMap<>();

    private LibraryDirectories(Roots roots) {
        this.roots = roots;
    }

    /** Returns the directories that the options name. */
    static List<Place> named(Search search) throws IOException {
        List<Place> places = new ArrayList<>();
        for (String directory : search.options().librarySearchPaths()) {
            places.add(search.roots().namedDirectory(OPTION, directory));
        }
        return places;
    }

    /** Returns those that exist, each once. */
    static List<Place> all(Search search) throws IOException {
        Roots roots = search.roots();
        LibraryDirectories directories = new LibraryDirectories(roots);
        for (Place place : named(search)) {
            directories.add(place);
        }
        directories.add(roots.inDriver(NIXOS));
        Place configuration = roots.inDriver("/etc/ld.so.conf");
        for (HostPath directory : LdSoConf.directories(configuration.tree(), configuration.path())) {
            directories.add(new Place(configuration.tree(), directory));
        }
        directories.addAll(SystemDirectories.all());
        directories.addAll(directories.cached());
        directories.addAll(VENDOR);
        // Debian's alternatives link the SONAME into a system directory, and keep the files elsewhere.
        for (Place directory : List.copyOf(directories.byLocation.values())) {
            Optional<Resolved> libcuda = directory.append(Libraries.LIBCUDA).findFile();
            if (libcuda.isPresent() && !NixStore.contains(libcuda.get().path())) {
                directories.add(roots.placeOf(libcuda.get()).parent());
            }
        }
        return List.copyOf(directories.byLocation.values());
    }

    private List<String> cached() throws IOException {
        Optional<Resolved> cache = roots.inDriver("/etc/ld.so.cache").findFile();
        if (cache.isEmpty()) {
            return List.of();
        }
        return LdSoCache.parse(roots.machine().read(cache.get().path())).stream()
                .filter(entry -> entry.path().startsWith("/") && LibraryNames.isDriverOwn(entry.name()))
                .map(entry -> HostPath.of(entry.path()).parent().toString())
                .toList();
    }

    private void addAll(List<String> directories) throws IOException {
        for (String directory : directories) {
            add(roots.inDriver(directory));
        }
    }

    private void add(Place place) throws IOException {
        Optional<Resolved> found = place.tree().findDirectory(place.path());
        if (found.isPresent()) {
            // Programs built with Nix look in NixOS's directory by that name. Any other goes by its real one.
            byLocation.putIfAbsent(
                    found.get().path(), place.path().toString().equals(NIXOS) ? place : roots.placeOf(found.get()));
        }
    }
}
