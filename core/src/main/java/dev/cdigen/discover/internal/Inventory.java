package dev.cdigen.discover.internal;

import dev.cdigen.finding.Finding;
import dev.cdigen.host.internal.HostPath;
import dev.cdigen.linker.internal.SystemDirectories;
import java.util.List;
import java.util.Optional;

/**
 * All that a spec needs from a host.
 *
 * @param gpus the devices that were asked for, in the order of their indices
 * @param sharedNodes the nodes that every device needs
 * @param files one entry for each container path, sorted by it
 * @param libraries the names by which a loader should find the driver's own libraries, sorted
 * @param extraMounts what the user asked for besides
 * @param lists the Tegra lists that were read, if any
 * @param hookProgram NVIDIA's hook program, if the host has it
 * @param findings warnings and notes
 */
public record Inventory(
        List<Gpu> gpus,
        List<DevNode> sharedNodes,
        List<DriverFile> files,
        List<DriverLibrary> libraries,
        List<DriverFile> extraMounts,

        List<HostPath> lists,
        Optional<HostPath> hookProgram,
        List<Finding> findings) {
    /** Returns Debian's name for the architecture of the {@link #libraries}. If there are any, {@code libcuda} is one. */
    public String triplet() {
        return libraries.stream()
                .filter(library -> library.name().equals(DriverLibrary.LIBCUDA))
                .flatMap(library -> library.file().elf().stream())
                .map(SystemDirectories::triplet)
                .findFirst()
                .orElseThrow();
    }
}
