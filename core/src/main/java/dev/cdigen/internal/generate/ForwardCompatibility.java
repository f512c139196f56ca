package dev.cdigen.internal.generate;

import dev.cdigen.internal.collect.Lists;
import dev.cdigen.internal.discover.DriverLibrary;
import dev.cdigen.internal.discover.Gpu;
import dev.cdigen.internal.discover.Gpu.BoardCuda;
import dev.cdigen.internal.discover.Inventory;
import dev.cdigen.internal.elf.DriverVersion;
import dev.cdigen.internal.elf.MergeHook;
import java.util.List;
import java.util.Optional;
import java.util.regex.Pattern;

/**
 * Decides whether the merge hook may prefer an image's CUDA compat driver, and which host version it compares with.
 *
 * <p>The two directories are those of NVIDIA's toolkit 1.20.0 ({@code pkg/nvcdi/lib-csv.go}).
 */
record ForwardCompatibility(String directory, String versionOption, String version) {
    private static final String DIRECTORY = "/usr/local/cuda/compat";
    private static final String ORIN_DIRECTORY = "/usr/local/cuda/compat_orin";

    /** The discrete GPUs that support it. On others a compat driver fails where the host's works. */
    private static final Pattern DATA_CENTRE_GPU =
            Pattern.compile("Tesla .*|(?:NVIDIA |GRID )?(?!GB10\\b)G?[ABHL]\\d.*|.* Server Edition");

    /** Returns nothing unless every GPU can run a newer driver and the host's version is known. */
    static Optional<ForwardCompatibility> of(Inventory inventory) {
        List<Gpu> gpus = inventory.gpus();
        if (gpus.isEmpty() || !gpus.stream().allMatch(ForwardCompatibility::isSupported)) {
            return Optional.empty();
        }
        Optional<BoardCuda> board =
                gpus.stream().flatMap(gpu -> gpu.boardCuda().stream()).findFirst();
        if (board.isPresent()) {
            String directory = board.get().orin() ? ORIN_DIRECTORY : DIRECTORY;
            return Optional.of(new ForwardCompatibility(
                    directory, MergeHook.CUDA_VERSION, board.get().version()));
        }
        return driverVersion(inventory)
                .map(version -> new ForwardCompatibility(DIRECTORY, MergeHook.DRIVER_VERSION, version.text()));
    }

    List<String> hookArguments() {
        return List.of(MergeHook.COMPAT, directory, versionOption, version);
    }

    /** Returns the name of the file beside the libraries from which the hook takes the version: its option's. */
    String versionFile() {
        return versionOption.substring("--".length());
    }

    private static boolean isSupported(Gpu gpu) {
        return gpu.boardCuda().isPresent()
                || DATA_CENTRE_GPU.matcher(gpu.model()).matches();
    }

    private static Optional<DriverVersion> driverVersion(Inventory inventory) {
        return Lists.first(inventory.libraries(), library -> library.name().equals(DriverLibrary.LIBCUDA))
                .flatMap(library ->
                        DriverVersion.ofLibcuda(library.file().source().path().name()));
    }
}
