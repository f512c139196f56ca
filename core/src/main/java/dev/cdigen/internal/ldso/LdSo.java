package dev.cdigen.internal.ldso;

import dev.cdigen.internal.host.Elf;
import dev.cdigen.internal.host.HostPath;
import dev.cdigen.internal.host.Resolved;
import java.io.IOException;
import java.util.ArrayDeque;
import java.util.Collections;
import java.util.Deque;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.regex.Pattern;

/**
 * Simulates library lookup by glibc's or musl's dynamic loader, in a program that has started.
 *
 * <p>The rules are those of glibc 2.36's {@code elf/dl-load.c} and musl's {@code ldso/dynlink.c}. The live tests
 * compare them with the real loaders.
 */
public final class LdSo {
    /** The names that musl's loader resolves to itself: {@code reserved} in {@code ldso/dynlink.c}. */
    private static final Pattern MUSL_RESERVED = Pattern.compile("lib(c|pthread|rt|m|dl|util|xnet)\\..*");

    private final ContainerFiles view;
    private final DynamicProgram program;
    private final SearchPath searchPath;
    private final LoadedFile main;
    private final Optional<LoadedFile> interpreter;
    private final Map<String, Request> atStart = new LinkedHashMap<>();

    /** A name that {@code requester} asked for, and what it got. */
    public record Request(String name, LoadedFile requester, Optional<LoadedFile> result) {}

    public LdSo(SimulatedContainer container, DynamicProgram program, String libraryPath) throws IOException {
        this.view = container.view();
        this.program = program;
        this.searchPath = new SearchPath(container, program, libraryPath);
        this.main = new LoadedFile(
                program.path(),
                program.path(),
                view.source(program.path()),
                Optional.of(program.elf()),
                "",
                Optional.empty());
        this.interpreter = open(new SearchPath.Candidate(program.loader(), "the program's header"), main);
        String own = program.loader().name();
        atStart.put(own, new Request(own, main, interpreter));
        load(program.elf().needed(), atStart);
    }

    public DynamicProgram program() {
        return program;
    }

    public SearchPath searchPath() {
        return searchPath;
    }

    public Optional<LoadedFile> interpreter() {
        return interpreter;
    }

    /** Returns the file that {@code dlopen(name)} would open. */
    public Optional<LoadedFile> find(String name) throws IOException {
        Request loaded = atStart.get(name);
        return loaded != null ? loaded.result() : search(name, main);
    }

    /** Returns what {@code dlopen(name)} asks for that is not loaded yet, breadth first. */
    public List<Request> load(String name) throws IOException {
        Map<String, Request> process = new LinkedHashMap<>(atStart);
        process.remove(name);
        int known = process.size();
        load(List.of(name), process);
        return process.values().stream().skip(known).toList();
    }

    /** Returns each name that leads to a library. */
    public Map<String, LoadedFile> libraries() throws IOException {
        Map<String, LoadedFile> libraries = new TreeMap<>();
        Set<String> names = searchPath.names(main);
        names.addAll(atStart.keySet());
        if (program.usesMusl()) {
            Collections.addAll(
                    names, "libc.so.6", "libdl.so.2", "libm.so.6", "libpthread.so.0", "librt.so.1", "libutil.so.1");
        }
        for (String name : names) {
            find(name).filter(found -> found.elf().isPresent()).ifPresent(found -> libraries.put(name, found));
        }
        return libraries;
    }

    private void load(List<String> names, Map<String, Request> process) throws IOException {
        Deque<Request> wanted = new ArrayDeque<>();
        names.forEach(name -> wanted.add(new Request(name, main, Optional.empty())));
        while (!wanted.isEmpty()) {
            Request next = wanted.remove();
            if (!process.containsKey(next.name())) {
                Optional<LoadedFile> found = search(next.name(), next.requester());
                process.put(next.name(), new Request(next.name(), next.requester(), found));
                for (String needed :
                        found.flatMap(LoadedFile::elf).map(Elf::needed).orElse(List.of())) {
                    wanted.add(new Request(needed, found.orElseThrow(), Optional.empty()));
                }
            }
        }
    }

    private Optional<LoadedFile> search(String name, LoadedFile requester) throws IOException {
        if (program.usesMusl() && MUSL_RESERVED.matcher(name).matches()) {
            return interpreter;
        }
        for (SearchPath.Candidate place : searchPath.files(name, requester)) {
            Optional<LoadedFile> found = open(place, requester);
            // The loader skips a library for another architecture. Any other file ends the search, loadable or not.
            if (found.isPresent() && found.get().elf().map(program.elf()::fits).orElse(true)) {
                return found;
            }
        }
        return Optional.empty();
    }

    private Optional<LoadedFile> open(SearchPath.Candidate place, LoadedFile requester) throws IOException {
        Optional<Resolved> file = view.tree().find(place.path());
        if (file.isEmpty()) {
            return Optional.empty();
        }
        HostPath real = file.get().path();
        Optional<Elf> elf = file.get().status().isFile() ? view.elf(real) : Optional.empty();
        return Optional.of(
                new LoadedFile(place.path(), real, view.source(real), elf, place.route(), Optional.of(requester)));
    }

    public ContainerFiles view() {
        return view;
    }
}
