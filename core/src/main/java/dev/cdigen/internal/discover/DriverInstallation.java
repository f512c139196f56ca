package dev.cdigen.internal.discover;

import dev.cdigen.internal.finding.Findings;
import dev.cdigen.internal.host.ContainerPath;
import dev.cdigen.internal.host.HostPath;
import dev.cdigen.internal.host.Resolved;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

/**
 * The desktop driver as it is installed on a host.
 *
 * <p>The programs and manifests are those of NVIDIA's toolkit 1.20.0, in {@code pkg/nvcdi/driver-nvml.go} and
 * {@code internal/discover/graphics.go}.
 */
final class DriverInstallation {
    private static final List<String> PROGRAMS = List.of(
            "nvidia-smi",
            "nvidia-debugdump",
            "nvidia-persistenced",
            "nvidia-cuda-mps-control",
            "nvidia-cuda-mps-server",
            "nvidia-imex",
            "nvidia-imex-ctl");
    private static final List<String> MANIFESTS = List.of(
            "vulkan/icd.d/nvidia_icd*.json",
            "vulkan/icd.d/nvidia_layers.json",
            "vulkan/implicit_layer.d/nvidia_layers.json",
            "glvnd/egl_vendor.d/*nvidia*.json",
            "egl/egl_external_platform.d/*nvidia*.json",
            "OpenCL/vendors/nvidia.icd",
            "nvidia/nvoptix.bin",
            "X11/xorg.conf.d/10-nvidia.conf",
            "X11/xorg.conf.d/nvidia-drm-outputclass.conf");

    private static final ContainerPath OPTIX_WEIGHTS = ContainerPath.of("/usr/share/nvidia/nvoptix.bin");

    private final HostView host;
    private final Findings findings;

    /** The directories above the libraries, where a self-contained installation has its {@code bin} and {@code share}. */
    private final List<RootedPath> prefixes = new ArrayList<>();

    DriverInstallation(HostView host, Findings findings) throws IOException {
        this.host = host;
        this.findings = findings;
        for (RootedPath directory : host.libraryDirectories().withLibcuda()) {
            prefixes.add(directory.parent());
            // On NixOS the directory is a farm of links into the driver's store path.
            directory
                    .append(DriverLibrary.LIBCUDA)
                    .findFile()
                    .ifPresent(file ->
                            prefixes.add(host.roots().pathOf(file).parent().parent()));
        }
    }

    boolean exists() {
        return !prefixes.isEmpty();
    }

    Optional<HostPath> nvidiaSmi() throws IOException {
        Optional<RootedPath> program = new Programs(host, prefixes).find("nvidia-smi");
        return program.isEmpty() ? Optional.empty() : program.get().find().map(Resolved::path);
    }

    /** Returns the libraries, programs, firmware and sockets. */
    DriverFiles files(String version) throws IOException {
        DriverFiles files = new DriverFiles(host, findings);
        new NvmlLibraries(host, files, findings).add(version);
        if (host.options().compat32()) {
            Libraries32.addTo(files, host, version);
        }
        new Programs(host, prefixes).addTo(files, PROGRAMS);
        Firmware.addTo(files, host.roots(), version);
        new Sockets(host, files, findings).add();
        return files;
    }

    void addManifests(DriverFiles files) throws IOException {
        new ManifestSearch(host, prefixes, files, findings).add(MANIFESTS);
        addOptixWeights(files);
        ManifestCheck.run(host, files, findings);
    }

    /** Adds the OptiX denoiser's weights where OptiX looks. Some cloud images keep them among the libraries. */
    private void addOptixWeights(DriverFiles files) throws IOException {
        for (RootedPath directory : host.libraryDirectories().withLibcuda()) {
            RootedPath weights = directory.append(OPTIX_WEIGHTS.name());
            Optional<Resolved> file =
                    host.wants(OPTIX_WEIGHTS) && weights.isRecorded() ? weights.findFile() : Optional.empty();
            if (file.isPresent()) {
                files.offer(DriverFile.plain(OPTIX_WEIGHTS, file.get(), weights.toString()));
            }
        }
    }
}
