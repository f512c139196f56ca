package dev.cdigen.internal.ldso;

import dev.cdigen.internal.elf.LdSoCache;
import dev.cdigen.internal.elf.LdSoConf;
import dev.cdigen.internal.host.Elf;
import dev.cdigen.internal.host.HostPath;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;

/** Simulates the merge hook's {@code scan.c}, which caches what {@code ldconfig} would find and no loader finds yet. */
final class UncachedLibraries {
    private final ContainerFiles view;
    private final int machine;
    private final List<HostPath> directories;

    /** The loader's own directories, judged by where the libc is; none in an image without glibc. */
    private final List<HostPath> builtIn = new ArrayList<>();

    UncachedLibraries(ContainerFiles view) throws IOException {
        this.view = view;
        this.machine = BuiltInDirectories.machine(view.tree());
        String triplet = BuiltInDirectories.processor(machine) + "-linux-gnu";
        List<HostPath> debian = pair("lib/" + triplet);
        List<HostPath> lib64 = pair("lib64");
        List<HostPath> lib = pair("lib");
        this.directories = Stream.of(LdSoConf.directories(view.tree(), UpdateLdcacheHook.CONF), debian, lib64, lib)
                .flatMap(List::stream)
                .toList();
        if (firstWith(SpecLinkCheck.LIBC, debian).isPresent()) {
            builtIn.addAll(debian);
            builtIn.addAll(lib);
        } else if (firstWith(SpecLinkCheck.LIBC, lib64).isPresent()) {
            builtIn.addAll(lib64);
        } else if (firstWith(SpecLinkCheck.LIBC, lib).isPresent()) {
            builtIn.addAll(lib);
        }
    }

    /** Returns the directories that are scanned, in order. */
    List<HostPath> directories() {
        return directories;
    }

    /** Adds to a cache. If that was {@code lost}, the listed directories win over the loader's own, as in ldconfig. */
    void addTo(LibraryCache cache, boolean lost) throws IOException {
        List<Optional<HostPath>> own = new ArrayList<>();
        for (HostPath directory : builtIn) {
            own.add(view.place(directory));
        }
        for (HostPath directory : builtIn.isEmpty() ? List.<HostPath>of() : directories) {
            Optional<HostPath> real = view.place(directory);
            // The parts of a second glibc work only with its own loader.
            if (real.isPresent() && (own.contains(real) || !has(directory, SpecLinkCheck.LIBC))) {
                addDirectory(cache, directory, real.get(), lost);
            }
        }
    }

    private void addDirectory(LibraryCache cache, HostPath directory, HostPath real, boolean lost) throws IOException {
        for (Map.Entry<String, Ldconfig.Candidate> found :
                Ldconfig.scan(view, real).entrySet()) {
            String name = found.getKey();
            Elf elf = found.getValue().elf();
            if (!name.startsWith("lib")
                    || elf.machine() != machine
                    || cache.find(name, elf).isPresent()) {
                continue;
            }
            Optional<HostPath> usual = lost ? Optional.empty() : firstWith(name, builtIn);
            if (usual.isEmpty() || view.place(usual.get()).equals(Optional.of(real))) {
                HostPath file = directory.append(
                        has(directory, name) ? name : found.getValue().name());
                cache.add(LdSoCache.Entry.of(name, file.toString(), elf), "the merged cache, which scans " + directory);
            }
        }
    }

    private Optional<HostPath> firstWith(String name, List<HostPath> places) throws IOException {
        for (HostPath directory : places) {
            if (has(directory, name)) {
                return Optional.of(directory);
            }
        }
        return Optional.empty();
    }

    private boolean has(HostPath directory, String name) throws IOException {
        return view.tree().find(directory.append(name)).isPresent();
    }

    private static List<HostPath> pair(String name) {
        return List.of(HostPath.of("/" + name), HostPath.of("/usr/" + name));
    }
}
