package dev.cdigen.internal.discover;

import dev.cdigen.internal.discover.DriverFile.Trait;
import dev.cdigen.internal.elf.LibraryNames;
import dev.cdigen.internal.host.Elf;
import dev.cdigen.internal.host.FileStatus;
import dev.cdigen.internal.host.HostPath;
import dev.cdigen.internal.host.Resolved;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.SortedMap;
import java.util.TreeMap;

/** Adds the driver libraries that a manifest, a program or another library needs. */
final class Dependencies {
    private final HostView host;
    private final DriverFiles files;
    private final Set<String> provided = new HashSet<>();
    private final Set<String> requested = new HashSet<>();
    private final Map<String, Boolean> isDriverByReference = new HashMap<>();
    private final Set<HostPath> examined = new HashSet<>();
    private final Set<HostPath> providerDirectories = new HashSet<>();
    private final SortedMap<String, DriverFile> missing = new TreeMap<>();

    Dependencies(HostView host, DriverFiles files) {
        this.host = host;
        this.files = files;
    }

    static boolean isPlainLibraryName(String name) {
        return LibraryNames.isLibrary(name) && name.indexOf('/') < 0 && name.indexOf('\0') < 0;
    }

    /** Returns whether {@code name} is a driver library's, and safe to use as a file name. */
    static boolean isDriverLibrary(String name) {
        return isPlainLibraryName(name) && LibraryNames.isDriverOwn(name);
    }

    /** Returns the directories of a file's run path. */
    static List<RootedPath> runPath(Roots roots, DriverFile file) {
        List<RootedPath> places = new ArrayList<>();
        for (String entry : file.elf().map(Elf::searchPath).orElse(List.of())) {
            String directory = entry.replace("${ORIGIN}", "$ORIGIN");
            if (directory.startsWith("$ORIGIN")) {
                places.add(roots.pathOf(file.source()).sibling("." + directory.substring("$ORIGIN".length())));
            } else if (directory.startsWith("/")) {
                places.add(roots.referredTo(directory));
            }
        }
        return places;
    }

    /** Returns the driver library names that some file depends on. */
    Set<String> requested() {
        return requested;
    }

    /** Returns the libraries that were needed and are nowhere on the host, each with a file that needs it. */
    SortedMap<String, DriverFile> missing() {
        return missing;
    }

    void addAll() throws IOException {
        boolean grew = true;
        while (grew) {
            files.unordered().forEach(this::noteProvided);
            grew = false;
            for (DriverFile file : files.where(this::mayHaveMissingDependency)) {
                if (examined.add(file.source().path())) {
                    for (String name : needs(file)) {
                        grew |= add(name, file);
                    }
                }
            }
        }
        missing.keySet().removeAll(provided);
    }

    private boolean mayHaveMissingDependency(DriverFile file) {
        return file.elf().isPresent() ? lacksAny(file.elf().get().needed()) : file.isManifest();
    }

    private boolean lacksAny(List<String> names) {
        boolean lacks = false;
        for (String name : names) {
            if (isDriverByReference.computeIfAbsent(name, Dependencies::refersToDriver)) {
                requested.add(fileName(name));
                lacks |= !provided.contains(name);
            }
        }
        return lacks;
    }

    private static boolean refersToDriver(String reference) {
        return isDriverLibrary(fileName(reference));
    }

    private static String fileName(String reference) {
        return reference.substring(reference.lastIndexOf('/') + 1);
    }

    private void noteProvided(DriverFile file) {
        if (file.elf().filter(elf -> elf.bits() == 64).isPresent()) {
            provided.add(file.path().name());
            provided.add(file.soname());
            providerDirectories.add(file.source().path().parent());
        }
    }

    private List<String> needs(DriverFile file) throws IOException {
        if (file.elf().isPresent()) {
            return file.elf().get().needed();
        }
        String text = host.roots().machine().readText(file.source().path());
        return Manifests.libraries(file.path().name(), text);
    }

    /** Returns whether anything was added. */
    private boolean add(String reference, DriverFile requester) throws IOException {
        if (!refersToDriver(reference)) {
            return false;
        }
        String name = fileName(reference);
        requested.add(name);
        boolean byName = name.equals(reference);
        boolean knownMissing =
                missing.containsKey(name) && runPath(host.roots(), requester).isEmpty();
        if (byName && (provided.contains(name) || knownMissing)) {
            return false;
        }
        for (RootedPath candidate : byName ? candidates(name, requester) : List.of(byPath(reference, requester))) {
            if (!host.ignored().matches(candidate.path().toString())
                    && !host.excludes(candidate.path())
                    && fits(candidate, requester)) {
                files.addWithAliases(candidate, requester.origin(), false);
                if (!byName) {
                    files.mark(candidate, Trait.LOADED_BY_PATH);
                }
                provided.add(name);
                return true;
            }
        }
        missing.putIfAbsent(name, requester);
        return false;
    }

    private RootedPath byPath(String reference, DriverFile requester) {
        return reference.startsWith("/")
                ? host.roots().referredTo(reference)
                : host.roots().pathOf(requester.source()).sibling(reference);
    }

    private List<RootedPath> candidates(String name, DriverFile requester) throws IOException {
        List<RootedPath> directories = runPath(host.roots(), requester);
        // If two of the driver's own directories have it, the host's loader knows which is in use.
        Optional<HostPath> inUse = host.libraryDirectories().loaded(name).map(HostPath::parent);
        providerDirectories.stream()
                .sorted(Comparator.comparing((HostPath home) -> !inUse.equals(Optional.of(home)))
                        .thenComparing(Comparator.naturalOrder()))
                .forEach(home -> directories.add(host.roots().pathOf(new Resolved(home, FileStatus.DIRECTORY))));
        directories.addAll(host.libraryDirectories().all());
        return directories.stream().map(directory -> directory.append(name)).toList();
    }

    private boolean fits(RootedPath candidate, DriverFile requester) throws IOException {
        Optional<Resolved> file = candidate.findFile();
        return file.isPresent()
                && !host.excludes(file.get().path())
                && files.elf(file.get())
                        .filter(elf -> requester.elf().map(elf::fits).orElse(elf.bits() == 64))
                        .isPresent();
    }
}
