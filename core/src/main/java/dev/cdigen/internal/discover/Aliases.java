package dev.cdigen.internal.discover;

import dev.cdigen.internal.elf.LibraryNames;
import dev.cdigen.internal.host.Elf;
import dev.cdigen.internal.host.HostPath;
import dev.cdigen.internal.host.Resolved;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;

/**
 * Adds the other names of a library beside it: its SONAME, its development name, and the few that NVIDIA expects.
 *
 * <p>The expected links are those of NVIDIA's toolkit 1.20.0, in {@code internal/discover/symlinks.go} and
 * {@code graphics.go}.
 */
record Aliases(DriverFiles files) {
    /** A link that the driver relies on, whether or not the host has it. An empty target means the file itself. */
    private record Expected(String library, String link, String target) {}

    private record Aliased(RootedPath path, HostPath source, String soname) {}

    private static final List<Expected> EXPECTED = List.of(
            new Expected("libcuda.so.", "libcuda.so.1", ""),
            new Expected("libcuda.so.", "libcuda.so", "libcuda.so.1"),
            new Expected("libGLX_nvidia.so.", "libGLX_indirect.so.0", ""),
            new Expected("libnvidia-opticalflow.so.", "libnvidia-opticalflow.so", ""),
            new Expected("libglxserver_nvidia.so.", "libglxserver_nvidia.so", ""),
            new Expected("libnvidia-vulkan-producer.so.", "libnvidia-vulkan-producer.so", ""));

    /** Adds the aliases. Call it after all list rows, so that an alias never takes a path that a row names. */
    static void addTo(DriverFiles files) throws IOException {
        Aliases aliases = new Aliases(files);
        List<Aliased> libraries = aliases.libraries();
        for (Aliased library : libraries) {
            aliases.addHostLinks(library.path(), library.source(), library.soname());
        }
        for (Aliased library : libraries) {
            aliases.addExpectedLinks(library.path(), library.soname());
        }
    }

    private List<Aliased> libraries() throws IOException {
        List<Aliased> libraries = new ArrayList<>();
        for (RootedPath library : files.aliased()) {
            Resolved source = library.find().orElseThrow();
            String soname = files.elf(source)
                    .map(Elf::soname)
                    .filter(Dependencies::isPlainLibraryName)
                    .orElse("");
            // Most Jetson libraries have only one name, and need no alias.
            boolean hasOneName = library.name().endsWith(".so") && (soname.isEmpty() || soname.equals(library.name()));
            if (!hasOneName && files.contains(library)) {
                libraries.add(new Aliased(library, source.path(), soname));
            }
        }
        libraries.sort(Comparator.comparing(library -> library.path().path()));
        return libraries;
    }

    private void addHostLinks(RootedPath library, HostPath source, String soname) throws IOException {
        for (String name : soname.isEmpty()
                ? List.<String>of()
                : List.of(soname, soname.substring(0, soname.indexOf(".so") + 3))) {
            RootedPath alias = library.sibling(name);
            if (!files.contains(alias) && alias.leadsTo(source)) {
                files.addChain(alias, library.toString(), false);
            }
        }
    }

    private void addExpectedLinks(RootedPath library, String soname) throws IOException {
        // Never link the SONAME to a regular file under the development name: that is a manual copy, which goes stale.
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
}
