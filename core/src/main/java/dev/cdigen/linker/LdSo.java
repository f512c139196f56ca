package dev.cdigen.linker;

import dev.cdigen.host.internal.Elf;
import dev.cdigen.host.internal.HostPath;
import dev.cdigen.host.internal.Resolved;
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

/** The dynamic loader, glibc's or musl's, in a program that has started and now asks for libraries by name. */
final class LdSo {
    /** musl is one file, and answers to the names of all of glibc's parts. */
    private static final Pattern MUSL_PARTS = Pattern.compile("lib(c|pthread|rt|m|dl|util|xnet)\\..*");

    private final View view;
    private final Program program;
    private final SearchPath searchPath;
    private final Loaded main;
    private final Optional<Loaded> interpreter;
    private final Map<String, Request> atStart = new LinkedHashMap<>();

    /** A name that {@code requester} asked for, and what it got. */
    record Request(String name, Loaded requester, Optional<Loaded> result) {}

    LdSo(Container container, Program program, String libraryPath) throws IOException {
        this.view = container.view();
        this.program = program;
        this.searchPath = new SearchPath(container, program, libraryPath);
        this.main = new Loaded(
                program.path(),
                program.path(),
                view.source(program.path()),
                Optional.of(program.elf()),
                "",
                Optional.empty());
        this.interpreter = open(new SearchPath.Place(program.loader(), "the program's header"), main);
        String own = program.loader().name();
        atStart.put(own, new Request(own, main, interpreter));
        load(program.elf().needed(), atStart);
    }

    Program program() {
        return program;
    }

    SearchPath searchPath() {
        return searchPath;
    }

    Optional<Loaded> interpreter() {
        return interpreter;
    }

    /** Returns where {@code dlopen(name)} ends. */
    Optional<Loaded> find(String name) throws IOException {
        Request loaded = atStart.get(name);
        return loaded != null ? loaded.result() : search(name, main);
    }

    /** Returns what {@code dlopen(name)} asks for that is not loaded yet, breadth first. */
    List<Request> load(String name) throws IOException {
        Map<String, Request> process = new LinkedHashMap<>(atStart);
        process.remove(name);
        int known = process.size();
        load(List.of(name), process);
        return process.values().stream().skip(known).toList();
    }

    /** Returns each name that leads to a library. */
    Map<String, Library> libraries() throws IOException {
        Map<String, Library> libraries = new TreeMap<>();
        Set<String> names = searchPath.names(main);
        names.addAll(atStart.keySet());
        if (program.usesMusl()) {
            Collections.addAll(
                    names, "libc.so.6", "libdl.so.2", "libm.so.6", "libpthread.so.0", "librt.so.1", "libutil.so.1");
        }
        for (String name : names) {
            find(name)
                    .filter(found -> found.elf().isPresent())
                    .ifPresent(found -> libraries.put(name, found.toLibrary()));
        }
        return libraries;
    }

    private void load(List<String> names, Map<String, Request> process) throws IOException {
        Deque<Request> wanted = new ArrayDeque<>();
        names.forEach(name -> wanted.add(new Request(name, main, Optional.empty())));
        while (!wanted.isEmpty()) {
            Request next = wanted.remove();
            if (!process.containsKey(next.name())) {
                Optional<Loaded> found = search(next.name(), next.requester());
                process.put(next.name(), new Request(next.name(), next.requester(), found));
                for (String needed : found.flatMap(Loaded::elf).map(Elf::needed).orElse(List.of())) {
                    wanted.add(new Request(needed, found.orElseThrow(), Optional.empty()));
                }
            }
        }
    }

    private Optional<Loaded> search(String name, Loaded requester) throws IOException {
        if (program.usesMusl() && MUSL_PARTS.matcher(name).matches()) {
            return interpreter;
        }
        for (SearchPath.Place place : searchPath.files(name, requester)) {
            Optional<Loaded> found = open(place, requester);
            // A library for another processor is passed over; any other file ends the search, loadable or not.
            if (found.isPresent() && found.get().elf().map(program.elf()::fits).orElse(true)) {
                return found;
            }
        }
        return Optional.empty();
    }

    private Optional<Loaded> open(SearchPath.Place place, Loaded requester) throws IOException {
        Optional<Resolved> file = view.tree().find(place.path());
        if (file.isEmpty()) {
            return Optional.empty();
        }
        HostPath real = file.get().path();
        Optional<Elf> elf = file.get().status().isFile() ? view.elf(real) : Optional.empty();
        return Optional.of(
                new Loaded(place.path(), real, view.source(real), elf, place.route(), Optional.of(requester)));
    }

    View view() {
        return view;
    }
}
