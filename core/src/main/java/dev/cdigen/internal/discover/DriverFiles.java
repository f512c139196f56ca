package dev.cdigen.internal.discover;

import dev.cdigen.finding.Code;
import dev.cdigen.finding.Option;
import dev.cdigen.internal.discover.DriverFile.Trait;
import dev.cdigen.internal.elf.LibraryNames;
import dev.cdigen.internal.finding.Findings;
import dev.cdigen.internal.host.ContainerPath;
import dev.cdigen.internal.host.Elf;
import dev.cdigen.internal.host.FileStatus;
import dev.cdigen.internal.host.HostPath;
import dev.cdigen.internal.host.Resolved;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Comparator;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.SortedSet;
import java.util.TreeSet;
import java.util.function.Predicate;

/** Collects the driver's files, one entry for each container path. What a file is decides its entry. */
final class DriverFiles {
    private final HostView host;
    private final Roots roots;
    private final Findings findings;
    /** The entries in insertion order, which is nearly sorted and so quick to sort. */
    private final Map<ContainerPath, DriverFile> byPath = new LinkedHashMap<>();

    private final Map<HostPath, Optional<Elf>> elves = new HashMap<>();
    private final List<RootedPath> aliased = new ArrayList<>();
    private final SortedSet<HostPath> excluded = new TreeSet<>();

    DriverFiles(HostView host, Findings findings) {
        this.roots = host.roots();
        this.host = host;
        this.findings = findings;
    }

    /** Returns the entries so far, sorted by path. */
    List<DriverFile> all() {
        return where(file -> true);
    }

    /** Returns the entries that pass {@code test}, sorted by path so that the order of rows decides nothing. */
    List<DriverFile> where(Predicate<DriverFile> test) {
        List<DriverFile> chosen = new ArrayList<>(byPath.values());
        chosen.removeIf(test.negate());
        chosen.sort(Comparator.comparing(DriverFile::path));
        return chosen;
    }

    /** Returns the Vulkan, EGL and OpenCL manifests, sorted by path. */
    List<DriverFile> manifests() {
        return where(DriverFile::isManifest);
    }

    /** Returns the entries so far, for work whose result does not depend on their order. */
    Collection<DriverFile> unordered() {
        return byPath.values();
    }

    /** Marks a library for {@link Aliases}. Any other file is ignored. */
    void wantAliases(RootedPath library) {
        if (LibraryNames.isLibrary(library.name())) {
            aliased.add(library);
        }
    }

    /** Returns the libraries whose aliases are wanted, in no order. Some may be there twice, or have been removed. */
    List<RootedPath> aliased() {
        return aliased;
    }

    /** Adds a chain of links, with aliases beside its end, and beside its start if the end is in a read-only store. */
    void addWithAliases(RootedPath start, String origin, boolean named) throws IOException {
        RootedPath end = addChain(start, origin, named);
        wantAliases(end);
        if (end.path().isInNixStore()) {
            wantAliases(start);
        }
    }

    /** Adds the regular file that {@code file} leads to, if any, at {@code path}. */
    void addAt(ContainerPath path, RootedPath file) throws IOException {
        Optional<Resolved> found = file.findFile();
        if (found.isPresent()) {
            add(entry(path, found.get(), file.toString()));
        }
    }

    ContainerPath containerPath(RootedPath place) {
        return host.pathMap().apply(place.path());
    }

    Optional<Elf> elf(Resolved file) throws IOException {
        if (!file.status().isFile()) {
            return Optional.empty();
        }
        Optional<Elf> elf = elves.get(file.path());
        if (elf == null) {
            elf = roots.machine().elf(file.path());
            elves.put(file.path(), elf);
        }
        return elf;
    }

    /** Adds {@code start}, which must resolve, and every link on the way. Returns where the chain ends. */
    RootedPath addChain(RootedPath start, String origin, boolean named) throws IOException {
        Resolved source = start.find().orElseThrow();
        RootedPath place = start;
        Resolved entry = start.tree().findEntry(start.path()).orElseThrow();
        boolean first = true;
        while (entry.status().isLink()) {
            Resolved target = start.tree().findTarget(entry).orElseThrow();
            RootedPath next = pathOfTarget(place, entry.status().target(), target);
            DriverFile.Link link = new DriverFile.Link(entry.status().target(), containerPath(next));
            put(entry(containerPath(place), source, Optional.of(link), origin), named && first);
            place = next;
            entry = target;
            first = false;
        }
        // Add a link's target only if it is a file or socket. A directory or node needs a list row of its own.
        if (first || source.status().isFile() || source.status().type() == FileStatus.Type.SOCKET) {
            put(entry(containerPath(place), source, Optional.empty(), origin), named && first);
        }
        return place;
    }

    /** Returns a link's target as written, or its real path if {@code ..} leaves a linked directory. */
    private RootedPath pathOfTarget(RootedPath link, String text, Resolved target) throws IOException {
        HostPath spelled = link.path().parent().resolve(text);
        if (link.tree()
                .findEntry(spelled)
                .filter(found -> found.path().equals(target.path()))
                .isPresent()) {
            return new RootedPath(link.tree(), spelled);
        }
        return target.path().startsWith(link.tree().root())
                ? new RootedPath(link.tree(), link.tree().inside(target.path()))
                : new RootedPath(roots.host(), target.path());
    }

    /** Adds a link beside {@code existing} that the host may lack, unless the path is taken. */
    void offerLink(RootedPath existing, String name, String target) throws IOException {
        RootedPath link = existing.sibling(name);
        DriverFile.Link step = new DriverFile.Link(target, containerPath(link.sibling(target)));
        ContainerPath path = containerPath(link);
        if (!byPath.containsKey(path)) {
            add(entry(path, existing.find().orElseThrow(), Optional.of(step), existing.toString()));
        }
    }

    boolean contains(RootedPath place) {
        return byPath.containsKey(containerPath(place));
    }

    /** Returns an entry for {@code source} at {@code path}, without adding it. */
    DriverFile entry(ContainerPath path, Resolved source, String origin) throws IOException {
        return entry(path, source, Optional.empty(), origin);
    }

    private DriverFile entry(ContainerPath path, Resolved source, Optional<DriverFile.Link> link, String origin)
            throws IOException {
        DriverFile file = new DriverFile(path, source, link, elf(source), origin, Set.of());
        if (source.status().type() == FileStatus.Type.SOCKET) {
            return file.with(Trait.WRITABLE);
        }
        boolean libc = source.status().isDirectory()
                ? LibcSearch.isIn(roots.host(), source.path())
                : LibraryNames.isLibc(source.path().name())
                        || LibraryNames.isLibc(path.name())
                        || file.elf()
                                .filter(elf -> LibraryNames.isLibc(elf.soname()))
                                .isPresent();
        return libc ? file.with(Trait.HOLDS_LIBC) : file;
    }

    void add(DriverFile file) {
        put(file, false);
    }

    /** Adds {@code file}, unless its path is taken. */
    void offer(DriverFile file) {
        if (!byPath.containsKey(file.path())) {
            add(file);
        }
    }

    /** Returns the files that were to be added, but which the user excludes. */
    SortedSet<HostPath> excluded() {
        return excluded;
    }

    /** Gives the entry at {@code place} one more trait. */
    void mark(RootedPath place, Trait trait) {
        byPath.computeIfPresent(containerPath(place), (path, file) -> file.with(trait));
    }

    /** Replaces the entry at the same path. */
    void replace(DriverFile file) {
        byPath.put(file.path(), file);
    }

    void remove(DriverFile file) {
        byPath.remove(file.path());
    }

    private void put(DriverFile file, boolean named) {
        if (host.excludes(file.source().path())) {
            excluded.add(file.source().path());
        } else if (!host.excludes(file.path())) {
            // A link to an excluded link would dangle.
            boolean dangles =
                    file.link().filter(link -> host.excludes(link.next())).isPresent();
            merge(dangles ? file.followed() : file, named);
        }
    }

    private void merge(DriverFile file, boolean named) {
        DriverFile old = byPath.get(file.path());
        if (old == null || (named && !old.is(Trait.NAMED) && isSame(old, file))) {
            byPath.put(file.path(), named ? file.with(Trait.NAMED) : file);
        } else if (!isSame(old, file)) {
            findings.add(Code.PATH_CONFLICT.at(
                    file.origin(),
                    file.path() + " would be both " + old.source().path() + " and "
                            + file.source().path(),
                    "leave one of them out, or change " + Option.PATH_MAP.mention()));
        }
        // A path map can put a link and its target at one path. The file then replaces the link.
        if (old != null && old.link().isPresent() && file.link().isEmpty() && isSame(old, file)) {
            byPath.computeIfPresent(file.path(), (path, kept) -> kept.followed());
        }
    }

    private static boolean isSame(DriverFile one, DriverFile other) {
        return one.source().path().equals(other.source().path());
    }
}
