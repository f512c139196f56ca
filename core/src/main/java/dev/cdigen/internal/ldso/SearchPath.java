package dev.cdigen.internal.ldso;

import dev.cdigen.internal.collect.Lists;
import dev.cdigen.internal.elf.LibraryNames;
import dev.cdigen.internal.host.Elf;
import dev.cdigen.internal.host.HostPath;
import dev.cdigen.internal.host.Resolved;
import dev.cdigen.internal.host.Tree;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.Stream;

/**
 * The places where one container's loader looks for a library, in order.
 *
 * <p>glibc 2.36 ({@code _dl_map_object} in {@code elf/dl-load.c}) searches {@code DT_RPATH}, {@code LD_LIBRARY_PATH},
 * {@code DT_RUNPATH}, the cache, and its default directories. musl has no cache, and searches {@code LD_LIBRARY_PATH}
 * first.
 */
public final class SearchPath {
    /** How the route to a library in a run path starts. */
    public static final String RUN_PATH = "the run path of ";

    private static final String MUSL_DEFAULT = "/lib:/usr/local/lib:/usr/lib";

    private final Tree tree;
    private final boolean musl;
    private final Elf program;
    private final List<Candidate> environment;
    private final LibraryCache cache;
    private final List<Candidate> system;

    /** A directory or file to try. Its {@code route} completes the phrase "the loader finds it through". */
    record Candidate(HostPath path, String route) {}

    SearchPath(SimulatedContainer container, DynamicProgram program, String libraryPath) throws IOException {
        this.tree = container.view().tree();
        this.musl = program.usesMusl();
        this.program = program.elf();
        this.environment = places(List.of(libraryPath.split("[:;]", -1)), "LD_LIBRARY_PATH");
        HostPath loader = tree.find(program.loader()).map(Resolved::path).orElse(program.loader());
        this.cache = musl ? new LibraryCache() : container.cache(LibraryCache.fileOf(loader));
        if (musl) {
            HostPath file = BuiltInDirectories.muslPathFile(program.elf().machine());
            Optional<String> listed = tree.text(file);
            this.system = places(
                    List.of(listed.orElse(MUSL_DEFAULT).split("[:\n]", -1)),
                    listed.isPresent() ? file.toString() : "musl's default path");
        } else {
            this.system = Lists.map(
                    BuiltInDirectories.ofLoader(tree, loader, program.elf().machine()),
                    directory -> new Candidate(directory, "its built-in directory " + directory));
        }
    }

    /** Returns the files to try when {@code requester} asks for {@code name}. */
    List<Candidate> files(String name, LoadedFile requester) throws IOException {
        if (name.contains("/")) {
            return List.of(new Candidate(HostPath.ROOT.resolve(name), "a full path in " + requester.path()));
        }
        List<Candidate> files = new ArrayList<>();
        beforeCache(requester)
                .forEach(place -> files.add(new Candidate(place.path().append(name), place.route())));
        cache.find(name, program)
                .ifPresent(
                        line -> files.add(new Candidate(HostPath.of(line.entry().path()), line.route())));
        system.forEach(place -> files.add(new Candidate(place.path().append(name), place.route())));
        return files;
    }

    /** Returns every library name that {@code requester} might find. */
    public Set<String> names(LoadedFile requester) throws IOException {
        Set<String> names = new TreeSet<>(cache.names());
        for (Candidate directory :
                Stream.concat(beforeCache(requester).stream(), system.stream()).toList()) {
            tree.list(directory.path()).stream().filter(LibraryNames::isLibrary).forEach(names::add);
        }
        return names;
    }

    /** Returns the directories of {@code LD_LIBRARY_PATH}. */
    public List<HostPath> libraryPath() {
        return Lists.map(environment, Candidate::path);
    }

    /** Says where the search goes when the requester has no run path. */
    public String describe() {
        List<String> places = new ArrayList<>();
        libraryPath().forEach(directory -> places.add(directory.toString()));
        if (!cache.names().isEmpty()) {
            places.add("the cache");
        }
        system.forEach(place -> places.add(place.path().toString()));
        return String.join(", ", places);
    }

    /** Returns the directories that come before the cache. */
    private List<Candidate> beforeCache(LoadedFile requester) throws IOException {
        List<Candidate> inherited = new ArrayList<>();
        for (Optional<LoadedFile> at = Optional.of(requester);
                at.isPresent();
                at = at.get().parent()) {
            if (musl || !hasRunpath(at.get())) {
                inherited.addAll(runPath(at.get()));
            }
        }
        if (musl) {
            return Stream.concat(environment.stream(), inherited.stream()).toList();
        }
        return hasRunpath(requester)
                ? Lists.concat(environment, runPath(requester))
                : Stream.concat(inherited.stream(), environment.stream()).toList();
    }

    private static boolean hasRunpath(LoadedFile object) {
        return object.elf().filter(elf -> !elf.runpath().isEmpty()).isPresent();
    }

    private List<Candidate> runPath(LoadedFile object) throws IOException {
        return object.elf().isEmpty()
                ? List.of()
                : places(runPath(tree, object.path(), object.elf().get()), RUN_PATH + object.path());
    }

    /** Returns the run path of a file that was opened as {@code path}, with {@code $ORIGIN} filled in. */
    public static List<String> runPath(Tree tree, HostPath path, Elf elf) throws IOException {
        String origin = tree.find(path.parent())
                .map(Resolved::path)
                .orElse(path.parent())
                .toString();
        return elf.searchPath().stream()
                .map(directory -> directory.replace("${ORIGIN}", origin).replace("$ORIGIN", origin))
                .filter(directory -> directory.startsWith("/"))
                .toList();
    }

    /** Returns the absolute directories. A relative one depends on the working directory, so it is skipped. */
    private static List<Candidate> places(List<String> directories, String route) {
        return directories.stream()
                .filter(directory -> directory.startsWith("/") && directory.indexOf('\0') < 0)
                .map(directory -> new Candidate(HostPath.of(directory), route))
                .toList();
    }
}
