package dev.cdigen.discover.internal;

import dev.cdigen.host.internal.Elf;
import dev.cdigen.host.internal.HostPath;
import dev.cdigen.linker.internal.LibraryNames;
import java.io.IOException;
import java.util.List;
import java.util.SortedMap;
import java.util.TreeMap;

/** Adds the other names of a library beside it: its SONAME, its development name, and the few that NVIDIA expects. */
final class Aliases {
    /** A link that the driver relies on, whether or not the host has it. An empty target means the file itself. */
    private record Expected(String library, String link, String target) {}

    private static final List<Expected> EXPECTED = List.of(
            new Expected("libcuda.so.", "libcuda.so.1", ""),
            new Expected("libcuda.so.", "libcuda.so", "libcuda.so.1"),
            new Expected("libGLX_nvidia.so.", "libGLX_indirect.so.0", ""),
            new Expected("libnvidia-opticalflow.so.", "libnvidia-opticalflow.so", ""),
            new Expected("libglxserver_nvidia.so.", "libglxserver_nvidia.so", ""),
            new Expected("libnvidia-vulkan-producer.so.", "libnvidia-vulkan-producer.so", ""));

    private final DriverFiles files;
    private final SortedMap<String, Place> libraries = new TreeMap<>();

    Aliases(DriverFiles files) {
        this.files = files;
    }

    /** Remembers a chain of links: aliases go beside its end, and beside its start if the end is in a read-only store. */
    void note(Place start, Place end) {
        note(end);
        if (NixStore.contains(end.path())) {
            note(start);
        }
    }

    /** Remembers a file whose aliases are wanted. */
    void note(Place library) {
        if (LibraryNames.isLibrary(library.name())) {
            libraries.put(library.toString(), library);
        }
    }

    /** Adds the aliases last, so that a path which a row names is never taken by one, whatever the order of rows. */
    void addAll() throws IOException {
        for (Place library : libraries.values()) {
            addThoseOfTheHost(library);
        }
        for (Place library : libraries.values()) {
            addThoseExpected(library);
        }
    }

    private void addThoseOfTheHost(Place library) throws IOException {
        String soname = soname(library);
        HostPath source = library.find().orElseThrow().path();
        for (String name : soname.isEmpty()
                ? List.<String>of()
                : List.of(soname, soname.substring(0, soname.indexOf(".so") + 3))) {
            Place alias = library.sibling(name);
            if (!files.contains(alias)
                    && alias.find().filter(found -> found.path().equals(source)).isPresent()) {
                files.addChain(alias, library.toString(), false);
            }
        }
    }

    private void addThoseExpected(Place library) throws IOException {
        String soname = soname(library);
        // A file under the development name is a copy that someone made, and an update would leave it behind.
        if (LibraryNames.isDriverOwn(soname) && !soname.startsWith(library.name())) {
            files.offerLink(library, soname, library.name());
        }
        for (Expected expected : EXPECTED) {
            if (library.name().startsWith(expected.library())) {
                files.offerLink(
                        library, expected.link(), expected.target().isEmpty() ? library.name() : expected.target());
            }
        }
    }

    private String soname(Place library) throws IOException {
        return files.elf(library.find().orElseThrow())
                .map(Elf::soname)
                .filter(Dependencies::isPlainLibraryName)
                .orElse("");
    }
}
