package dev.cdigen.discover.internal;

import dev.cdigen.discover.DiscoverOptions;
import dev.cdigen.host.internal.HostPath;
import dev.cdigen.host.internal.Resolved;
import dev.cdigen.linker.internal.LdSoCache;
import dev.cdigen.linker.internal.LdSoConf;
import dev.cdigen.linker.internal.LibraryNames;
import dev.cdigen.linker.internal.SystemDirectories;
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
    private static final String OPTION = "--library-search-path";
    private static final String NIXOS = "/run/opengl-driver/lib";
    private static final List<String> VENDOR = List.of(
            "/usr/lib/x86_64-linux-gnu/nvidia/current",
            "/usr/lib/aarch64-linux-gnu/nvidia/current",
            "/usr/lib64/nvidia",
            "/usr/local/nvidia/lib64",
            "/");

    private final Roots roots;
    private final DiscoverOptions options;
    private final Map<HostPath, Place> byLocation = new LinkedHashMap<>();

    LibraryDirectories(Roots roots, DiscoverOptions options) {
        this.roots = roots;
        this.options = options;
    }

    /** Returns the directories that the options name. */
    List<Place> named() throws IOException {
        List<Place> places = new ArrayList<>();
        for (String directory : options.librarySearchPaths()) {
            places.add(roots.namedDirectory(OPTION, directory));
        }
        return places;
    }

    /** Returns those that exist, each once. They are looked for on the first call, which a Jetson may never make. */
    List<Place> all() throws IOException {
        if (byLocation.isEmpty()) {
            find();
        }
        return List.copyOf(byLocation.values());
    }

    private void find() throws IOException {
        for (Place place : named()) {
            add(place);
        }
        add(roots.inDriver(NIXOS));
        Place configuration = roots.inDriver("/etc/ld.so.conf");
        for (HostPath directory : LdSoConf.directories(configuration.tree(), configuration.path())) {
            add(new Place(configuration.tree(), directory));
        }
        addAll(SystemDirectories.all());
        addCached();
        addAll(VENDOR);
        // Debian's alternatives link the SONAME into a system directory, and keep the files elsewhere.
        for (Place directory : List.copyOf(byLocation.values())) {
            Optional<Resolved> libcuda = directory.append(Libraries.LIBCUDA).findFile();
            if (libcuda.isPresent() && !NixStore.contains(libcuda.get().path())) {
                add(roots.placeOf(libcuda.get()).parent());
            }
        }
    }

    private void addCached() throws IOException {
        Optional<Resolved> cache = roots.inDriver("/etc/ld.so.cache").findFile();
        if (cache.isEmpty()) {
            return;
        }
        // Nearly all of its entries are in these, and so their names need not be looked at.
        Set<String> done = new HashSet<>(SystemDirectories.all());
        for (LdSoCache.Entry entry :
                LdSoCache.parse(roots.machine().read(cache.get().path()))) {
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

    private void add(Place place) throws IOException {
        Optional<Resolved> found = place.tree().findDirectory(place.path());
        if (found.isPresent()) {
            // Programs built with Nix look in NixOS's directory by that name. Any other goes by its real one.
            byLocation.putIfAbsent(
                    found.get().path(), place.path().toString().equals(NIXOS) ? place : roots.placeOf(found.get()));
        }
    }
}
