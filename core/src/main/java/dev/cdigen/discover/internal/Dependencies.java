package dev.cdigen.discover.internal;

import dev.cdigen.document.Text;
import dev.cdigen.host.internal.Elf;
import dev.cdigen.host.internal.FileStatus;
import dev.cdigen.host.internal.HostPath;
import dev.cdigen.host.internal.Resolved;
import dev.cdigen.linker.internal.LibraryNames;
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
import java.util.function.Predicate;

/** Adds those of the driver's own libraries that a manifest, a program or another library needs. */
final class Dependencies {
    private final Search search;
    private final Aliases aliases;
    private final Predicate<HostPath> ignored;
    private final Set<String> provided = new HashSet<>();
    private final Set<String> requested = new HashSet<>();
    private final Map<String, Boolean> isDriverByReference = new HashMap<>();
    private final Set<HostPath> examined = new HashSet<>();
    private final Set<HostPath> homes = new HashSet<>();
    private final SortedMap<String, DriverFile> missing = new TreeMap<>();

    Dependencies(Search search, Aliases aliases, Predicate<HostPath> ignored) {
        this.search = search;
        this.aliases = aliases;
        this.ignored = ignored;
    }

    static boolean isPlainLibraryName(String name) {
        return LibraryNames.isLibrary(name) && name.indexOf('/') < 0 && name.indexOf('\0') < 0;
    }

    /** Returns the directories of a file's run path. */
    static List<Place> runPath(Roots roots, DriverFile file) {
        List<Place> places = new ArrayList<>();
        for (String entry : file.elf().map(Elf::searchPath).orElse(List.of())) {
            String directory = entry.replace("${ORIGIN}", "$ORIGIN");
            if (directory.startsWith("$ORIGIN")) {
                places.add(roots.placeOf(file.source()).sibling("." + directory.substring("$ORIGIN".length())));
            } else if (directory.startsWith("/")) {
                places.add(roots.referredTo(directory));
            }
        }
        return places;
    }

    /** Returns the names by which something asks for one of the driver's libraries. */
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
            search.files().unordered().forEach(this::noteProvided);
            grew = false;
            for (DriverFile file : unsatisfied()) {
                if (examined.add(file.source().path())) {
                    for (String name : needs(file)) {
                        grew |= add(name, file);
                    }
                }
            }
        }
        missing.keySet().removeAll(provided);
    }

    /** Returns the files that may need something not yet found, sorted so that the order of rows decides nothing. */
    private List<DriverFile> unsatisfied() {
        List<DriverFile> files = new ArrayList<>();
        for (DriverFile file : search.files().unordered()) {
            if (file.elf().isPresent() ? lacksAny(file.elf().get().needed()) : isManifest(file)) {
                files.add(file);
            }
        }
        files.sort(Comparator.comparing(DriverFile::path));
        return files;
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
        return isPlainLibraryName(fileName(reference)) && LibraryNames.isDriverOwn(fileName(reference));
    }

    private static String fileName(String reference) {
        return reference.substring(reference.lastIndexOf('/') + 1);
    }

    private static boolean isManifest(DriverFile file) {
        return file.source().status().isFile()
                && Manifests.isManifest(file.path().name());
    }

    private void noteProvided(DriverFile file) {
        if (file.elf().filter(elf -> elf.bits() == 64).isPresent()) {
            provided.add(file.path().name());
            provided.add(file.elf().orElseThrow().soname());
            homes.add(file.source().path().parent());
        }
    }

    private List<String> needs(DriverFile file) throws IOException {
        if (file.elf().isPresent()) {
            return file.elf().get().needed();
        }
        String text = Text.decode(search.roots().machine().read(file.source().path()));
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
        boolean soughtInVain =
                missing.containsKey(name) && runPath(search.roots(), requester).isEmpty();
        if (byName && (provided.contains(name) || soughtInVain)) {
            return false;
        }
        for (Place candidate : byName ? candidates(name, requester) : List.of(byPath(reference, requester))) {
            if (!ignored.test(candidate.path()) && fits(candidate, requester)) {
                aliases.note(candidate, search.files().addChain(candidate, requester.origin(), false));
                provided.add(name);
                return true;
            }
        }
        missing.putIfAbsent(name, requester);
        return false;
    }

    private Place byPath(String reference, DriverFile requester) {
        return reference.startsWith("/")
                ? search.roots().referredTo(reference)
                : search.roots().placeOf(requester.source()).sibling(reference);
    }

    private List<Place> candidates(String name, DriverFile requester) throws IOException {
        List<Place> directories = runPath(search.roots(), requester);
        homes.stream()
                .sorted()
                .forEach(home -> directories.add(search.roots().placeOf(new Resolved(home, FileStatus.DIRECTORY))));
        directories.addAll(search.libraryDirectories().all());
        return directories.stream().map(directory -> directory.append(name)).toList();
    }

    private boolean fits(Place candidate, DriverFile requester) throws IOException {
        Optional<Resolved> file = candidate.findFile();
        return file.isPresent()
                && search.files()
                        .elf(file.get())
                        .filter(elf -> requester.elf().map(elf::fits).orElse(elf.bits() == 64))
                        .isPresent();
    }
}
