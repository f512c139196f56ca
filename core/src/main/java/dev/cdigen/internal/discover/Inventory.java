package dev.cdigen.internal.discover;

import dev.cdigen.finding.Code;
import dev.cdigen.finding.Finding;
import dev.cdigen.finding.Option;
import dev.cdigen.internal.collect.Lists;
import dev.cdigen.internal.elf.SystemDirectories;
import dev.cdigen.internal.host.ContainerPath;
import dev.cdigen.internal.host.HostPath;
import java.util.List;
import java.util.Optional;

/**
 * All that a spec needs from a host.
 *
 * @param gpus the GPUs that were asked for, in the order of their indices
 * @param devices the other devices that were asked for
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
        List<NodeDevice> devices,
        List<DevNode> sharedNodes,
        List<DriverFile> files,
        List<DriverLibrary> libraries,
        List<DriverFile> extraMounts,

        List<HostPath> lists,
        Optional<HostPath> hookProgram,
        List<Finding> findings) {
    /** Where a container has the 32-bit libraries, if they were asked for: each under the name that it is loaded by. */
    public static final ContainerPath DIRECTORY_32 = ContainerPath.of("/usr/lib/nvidia-cdi32");

    /** Returns those of the {@link #files} that are in {@link #DIRECTORY_32}. */
    public List<DriverLibrary> libraries32() {
        return files.stream()
                .filter(file -> file.path().parent().equals(DIRECTORY_32))
                .map(file -> new DriverLibrary(file.path().name(), file, true))
                .toList();
    }

    /** Returns the shared nodes, and then each GPU's own. */
    public List<DevNode> gpuNodes() {
        return Lists.concat(sharedNodes, Lists.flatMap(gpus, Gpu::nodes));
    }

    /** Returns the file that a loader should find under {@code name}. */
    public Optional<DriverFile> library(String name) {
        return Lists.first(libraries, library -> library.name().equals(name)).map(DriverLibrary::file);
    }

    /** Returns Debian's name for the architecture of the {@link #libraries}, and refuses if there are none. */
    public String triplet() {
        return library(DriverLibrary.LIBCUDA)
                .flatMap(DriverFile::elf)
                .map(SystemDirectories::triplet)
                .orElseThrow(() -> Code.OPTION_INVALID.refusal(
                        Option.MODE, "this mode has no GPU driver", "leave the option out"));
    }
}
