package dev.cdigen.doctor;

import dev.cdigen.host.internal.ContainerPath;
import dev.cdigen.host.internal.Elf;
import dev.cdigen.host.internal.HostPath;
import dev.cdigen.host.internal.Resolved;
import dev.cdigen.linker.internal.LibraryNames;
import dev.cdigen.spec.ContainerEdits;
import dev.cdigen.spec.Mount;
import java.io.IOException;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;

/** The files and links that a spec puts in a container. */
final class Delivery {
    /** Deep enough for {@code share/vulkan/icd.d} in a mounted prefix. */
    private static final int MAX_DEPTH = 4;

    private static final int MAX_PATHS = 50_000;

    private final Survey survey;
    private final List<Item> files = new ArrayList<>();
    private final Set<ContainerPath> paths = new HashSet<>();
    private final Set<String> names = new HashSet<>();
    private boolean whole = true;

    /**
     * A regular file in the container.
     *
     * @param mount the mount that is this file or holds it
     * @param elf its headers, if it is a library
     */
    record Item(ContainerPath path, Resolved source, Mount mount, Optional<Elf> elf) {
        /** Returns whether the spec names this very file. A mounted directory may hold much that nobody wants. */
        boolean isNamed() {
            return path.equals(destination(mount));
        }

        boolean hasSoname(String soname) {
            return elf.filter(headers -> headers.soname().equals(soname)).isPresent();
        }
    }

    private Delivery(Survey survey) {
        this.survey = survey;
    }

    static Delivery of(Subject subject, Survey survey) throws IOException {
        Delivery delivery = new Delivery(survey);
        for (Mount mount : subject.binds()) {
            delivery.add(destination(mount), HostPath.of(mount.hostPath()), mount, 0);
        }
        // NVIDIA's link hook takes TARGET::LINK.
        subject.all(ContainerEdits::hooks).stream()
                .flatMap(hook -> hook.args().stream())
                .filter(argument -> argument.contains("::/"))
                .forEach(link -> delivery.note(ContainerPath.of(link.substring(link.lastIndexOf("::/") + 2))));
        return delivery;
    }

    List<Item> files() {
        return files;
    }

    /** Returns whether all of it could be seen, without which nothing can be called missing. */
    boolean isWhole() {
        return whole;
    }

    /** Returns whether a file or link has this name, or a library has it as its SONAME. */
    boolean provides(String name) {
        return names.contains(name);
    }

    /** Returns whether a library has a mount of its own, which shows that the spec is meant for what it does. */
    boolean mountsByName(String soname) {
        return files.stream().anyMatch(item -> item.isNamed() && item.hasSoname(soname));
    }

    boolean has(ContainerPath path) {
        return paths.contains(path);
    }

    boolean hasFileIn(ContainerPath directory) {
        return paths.stream().anyMatch(path -> path.parent().equals(directory));
    }

    private static ContainerPath destination(Mount mount) {
        return ContainerPath.of("/" + mount.containerPath());
    }

    private void add(ContainerPath path, HostPath onHost, Mount mount, int depth) throws IOException {
        note(path);
        Optional<Resolved> source = depth == 0 ? survey.find(onHost) : survey.peek(onHost);
        if (source.isEmpty()) {
            whole &= depth > 0;
        } else if (source.get().status().isFile()) {
            addFile(path, source.get(), mount);
        } else if (source.get().status().isDirectory()
                && depth < MAX_DEPTH
                && mayHoldLibraries(source.get().path())) {
            Optional<List<String>> children = paths.size() < MAX_PATHS ? survey.list(source.get()) : Optional.empty();
            whole &= children.isPresent();
            for (String name : children.orElse(List.of())) {
                add(path.append(name), source.get().path().append(name), mount, depth + 1);
            }
        }
    }

    private static boolean mayHoldLibraries(HostPath directory) {
        return Stream.of("/dev", "/proc", "/sys", "/tmp/nvidia-mps", "/lib/firmware", "/usr/lib/firmware")
                .map(HostPath::of)
                .noneMatch(directory::startsWith);
    }

    private void addFile(ContainerPath path, Resolved source, Mount mount) throws IOException {
        boolean library = LibraryNames.isLibrary(path.name());
        Optional<Elf> elf = library ? survey.elf(source) : Optional.empty();
        files.add(new Item(path, source, mount, elf));
        if (library) {
            // ldconfig links a library under its SONAME, which for an unreadable one is a likely start of its name.
            String soname = elf.map(Elf::soname).orElseGet(() -> path.name().replaceFirst("\\.so\\..*", ".so.1"));
            if (LibraryNames.isLibrary(soname)) {
                note(path.parent().append(soname));
            }
        }
    }

    private void note(ContainerPath path) {
        paths.add(path);
        names.add(path.name());
    }
}
