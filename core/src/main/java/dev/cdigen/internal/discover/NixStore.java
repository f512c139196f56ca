package dev.cdigen.internal.discover;

import dev.cdigen.finding.Code;
import dev.cdigen.finding.Option;
import dev.cdigen.internal.collect.Lists;
import dev.cdigen.internal.discover.DriverFile.Trait;
import dev.cdigen.internal.elf.LibraryNames;
import dev.cdigen.internal.finding.Findings;
import dev.cdigen.internal.host.AbsolutePath;
import dev.cdigen.internal.host.ContainerPath;
import dev.cdigen.internal.host.Elf;
import dev.cdigen.internal.host.HostPath;
import dev.cdigen.internal.host.Resolved;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.stream.Collectors;

/**
 * Adds what a driver in the Nix store needs besides its files: its store paths, which its manifests and run paths
 * name, and the glibc that starts its programs.
 */
record NixStore(Roots roots, DriverFiles files, Findings findings) {

    static void addTo(Roots roots, DriverFiles files, Findings findings) throws IOException {
        NixStore store = new NixStore(roots, files, findings);
        for (HostPath glibc : store.glibcs()) {
            store.addGlibc(glibc);
        }
        store.addDriverPaths();
    }

    /** Warns of each of the user's mounts that brings in a C library which the driver's run paths reach. */
    static void reportMixedLibc(Roots roots, List<DriverFile> driver, List<DriverFile> mounts, Findings findings)
            throws IOException {
        for (DriverFile mount : mounts) {
            if (mount.is(Trait.HOLDS_LIBC)) {
                reaching(roots, driver, mount.source().path())
                        .ifPresent(library -> findings.add(Code.LOADER_MIXED_LIBC.at(
                                mount.origin(),
                                "the run path of " + library.source().path()
                                        + " reaches the C library in this mount, so programs would load parts of two",
                                "leave the mount out")));
            }
        }
    }

    private Set<HostPath> glibcs() {
        return new TreeSet<>(Lists.present(files.unordered(), NixStore::glibcOf));
    }

    private void addGlibc(HostPath glibc) throws IOException {
        List<DriverFile> programs =
                Lists.filter(files.all(), file -> glibcOf(file).equals(Optional.of(glibc)));
        Optional<Resolved> directory = roots.host().findDirectory(glibc);
        Optional<DriverFile> library = reaching(roots, files.all(), glibc);
        if (directory.isPresent() && library.isEmpty()) {
            programs.forEach(program -> files.replace(program.with(Trait.NEEDS_HOST_LIBC)));
            files.add(storeEntry(glibc, directory.get()).with(Trait.HOLDS_LIBC));
            return;
        }
        programs.forEach(files::remove);
        String names = programs.stream()
                .map(program -> program.path().name())
                .distinct()
                .collect(Collectors.joining(", "));
        findings.add(
                library.isPresent()
                        ? Code.LOADER_MIXED_LIBC.at(
                                library.get().source().path(),
                                "its run path reaches " + glibc + ", so that glibc is left out, and with it " + names,
                                "remove the entry from the run path, or leave the library out with "
                                        + Option.CAPABILITIES.mention())
                        : Code.DRIVER_INCOMPLETE.at(
                                glibc,
                                "this glibc does not exist, so " + names + " cannot start and are left out",
                                "repair the store path"));
    }

    /** Returns a library with a run path into {@code directory}. */
    private static Optional<DriverFile> reaching(Roots roots, List<DriverFile> files, HostPath directory)
            throws IOException {
        for (DriverFile file : files) {
            if (file.elf().isPresent() && !isProgram(file) && !file.is(Trait.HOLDS_LIBC)) {
                for (RootedPath entry : Dependencies.runPath(roots, file)) {
                    if (entry.path().startsWith(directory)
                            || entry.find()
                                    .filter(found -> found.path().startsWith(directory))
                                    .isPresent()) {
                        return Optional.of(file);
                    }
                }
            }
        }
        return Optional.empty();
    }

    private void addDriverPaths() throws IOException {
        Map<HostPath, Boolean> onlyPrograms = new TreeMap<>();
        for (DriverFile file : files.unordered()) {
            // A plugin or a common library that a list names may lie in a store path that is not the driver's.
            if (file.source().path().isInNixStore()
                    && file.elf().isPresent()
                    && (isProgram(file)
                            || LibraryNames.isDriverOwn(file.source().path().name()))) {
                storePath(file.source().path())
                        .ifPresent(
                                path -> onlyPrograms.merge(path, file.is(Trait.NEEDS_HOST_LIBC), Boolean::logicalAnd));
            }
        }
        for (Map.Entry<HostPath, Boolean> path : onlyPrograms.entrySet()) {
            DriverFile entry =
                    storeEntry(path.getKey(), roots.host().find(path.getKey()).orElseThrow());
            files.add(path.getValue() ? entry.with(Trait.NEEDS_HOST_LIBC) : entry);
        }
    }

    private DriverFile storeEntry(HostPath path, Resolved source) throws IOException {
        return files.entry(ContainerPath.of(path.toString()), source, path.toString());
    }

    private static boolean isProgram(DriverFile file) {
        return file.elf().filter(elf -> !elf.interpreter().isEmpty()).isPresent()
                && !LibraryNames.isLibrary(file.source().path().name());
    }

    private static Optional<HostPath> glibcOf(DriverFile file) {
        return file.elf()
                .map(Elf::interpreter)
                .filter(interpreter -> interpreter.startsWith("/") && isProgram(file))
                .flatMap(interpreter -> storePath(HostPath.of(interpreter)));
    }

    private static Optional<HostPath> storePath(HostPath path) {
        return path.isInNixStore()
                ? Optional.of(HostPath.NIX_STORE.append(
                        AbsolutePath.names(path.below(HostPath.NIX_STORE)).get(0)))
                : Optional.empty();
    }
}
