package dev.cdigen.internal.discover;

import dev.cdigen.internal.host.Elf;
import dev.cdigen.internal.host.Resolved;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

/**
 * Finds the driver's 32-bit libraries, for Steam and Wine. They get a directory of their own in a container, since one
 * distribution keeps them in {@code /usr/lib}, where another keeps its 64-bit ones.
 */
final class Libraries32 {
    /** Where they may be besides the directories that the host's loader knows. */
    private static final List<String> DIRECTORIES = List.of(
            "/run/opengl-driver-32/lib",
            "/usr/lib/i386-linux-gnu",
            "/usr/lib/i386-linux-gnu/nvidia/current",
            "/usr/lib32",
            "/usr/local/nvidia/lib");

    private Libraries32() {}

    static void addTo(DriverFiles files, HostView host, String version) throws IOException {
        List<RootedPath> directories = new ArrayList<>(host.libraryDirectories().all());
        DIRECTORIES.forEach(directory -> directories.add(host.roots().inDriver(directory)));
        for (RootedPath directory : directories) {
            // The listing is sorted, so a SONAME link comes before the versioned files and wins.
            for (String name : directory.list()) {
                if (NvmlLibraries.belongsTo(version, name)
                        && host.takes(directory.append(name).path())) {
                    add(files, directory.append(name));
                }
            }
        }
    }

    private static void add(DriverFiles files, RootedPath library) throws IOException {
        Optional<Resolved> file = library.findFile();
        Optional<Elf> elf = file.isEmpty() ? Optional.empty() : files.elf(file.get());
        String soname = elf.filter(found -> found.bits() == 32).map(Elf::soname).orElse("");
        if (Dependencies.isDriverLibrary(soname)) {
            // Wine's CUDA asks for the development name.
            for (String name : soname.equals(DriverLibrary.LIBCUDA) ? List.of(soname, "libcuda.so") : List.of(soname)) {
                files.offer(files.entry(Inventory.DIRECTORY_32.append(name), file.orElseThrow(), library.toString()));
            }
        }
    }
}
