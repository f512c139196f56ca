package dev.cdigen.internal.discover;

import dev.cdigen.finding.CdiException;
import dev.cdigen.finding.Code;
import dev.cdigen.finding.Option;
import dev.cdigen.internal.finding.Advice;
import dev.cdigen.internal.finding.Findings;
import dev.cdigen.internal.gpu.ProcDriver;
import dev.cdigen.internal.host.ContainerPath;
import dev.cdigen.internal.host.GpuReport;
import dev.cdigen.internal.host.HostPath;
import dev.cdigen.internal.host.Resolved;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.regex.Pattern;

/**
 * The desktop driver of a host: its installed files, and its loaded kernel module.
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

    /** Matches the models that have MIG, and errs on the side of more: A30, A100, H100, H200, GH200, B200 and their kin. */
    private static final Pattern MIG_MODEL = Pattern.compile("\\b(A30X?|AX?[18]00X?|G?[HB]\\d{2,3})\\b|PG506|RTX PRO");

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

    Optional<HostPath> nvidiaSmi() throws IOException {
        Optional<RootedPath> program = new Programs(host, prefixes).find("nvidia-smi");
        return program.isEmpty() ? Optional.empty() : program.get().find().map(Resolved::path);
    }

    /** Returns the libraries, programs, firmware and sockets. */
    DriverFiles files(String version) throws IOException {
        DriverFiles files = new DriverFiles(host, findings);
        NvmlLibraries libraries = new NvmlLibraries(host, files, findings);
        libraries.add(version);
        if (host.options().compat32()) {
            libraries.add32Bit(version);
        }
        new Programs(host, prefixes).addTo(files, PROGRAMS);
        addFirmware(files, version);
        new Sockets(host, files, findings).add();
        return files;
    }

    void addManifests(DriverFiles files) throws IOException {
        ManifestSearch manifests = new ManifestSearch(host, prefixes, files, findings);
        manifests.add(MANIFESTS);
        addOptixWeights(files);
        manifests.check();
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

    /** Adds the GSP firmware from the kernel's search path, like the toolkit's {@code driver-nvml.go}. */
    private void addFirmware(DriverFiles files, String version) throws IOException {
        Roots roots = host.roots();
        String custom = roots.host()
                .text(HostPath.of("/sys/module/firmware_class/parameters/path"))
                .orElse("")
                .strip();
        String kernel = roots.host()
                .text(HostPath.of("/proc/sys/kernel/osrelease"))
                .orElse("")
                .strip();
        List<RootedPath> directories =
                new ArrayList<>(custom.startsWith("/") ? List.of(roots.referredTo(custom)) : List.of());
        for (String below : List.of("updates/" + kernel, "updates", kernel, "")) {
            directories.add(roots.inDriver("/lib/firmware").append(below));
        }
        for (RootedPath directory : directories) {
            List<RootedPath> images = directory
                    .append("nvidia")
                    .append(version)
                    .append("gsp*.bin")
                    .expand();
            for (RootedPath image : images) {
                files.addAt(files.containerPath(image), image);
            }
            if (!images.isEmpty()) {
                return;
            }
        }
    }

    /** Returns whether the kernel module is loaded. */
    static boolean isLoaded(HostView host) throws IOException {
        return !ProcDriver.version(host.roots().host()).isEmpty()
                || host.node("/dev/nvidiactl").isPresent();
    }

    /** Returns the version alone, for which {@code /proc} is enough even with MIG. */
    String loadedVersion() throws IOException {
        String version = ProcDriver.version(host.roots().host());
        return version.isEmpty() ? report().driverVersion() : version;
    }

    /**
     * Returns the version and GPUs of the loaded driver: from {@code /proc} if that is enough, else from
     * {@code nvidia-smi}. Refuses if the driver is absent or not loaded.
     */
    GpuReport report() throws IOException {
        Roots roots = host.roots();
        GpuReport proc = ProcDriver.read(roots.host());
        boolean mig = ProcDriver.showsMig(roots.host());
        // nvidia-smi loads the driver if it can, which a command that only reads must not cause.
        boolean ask = isLoaded(host) && (mig || !isComplete(proc));
        Optional<GpuReport> asked = roots.machine().nvidiaSmi(ask ? nvidiaSmi() : Optional.empty());
        if (asked.isPresent()) {
            return asked.get();
        }
        if (mig) {
            throw Code.NVIDIA_SMI_NEEDED.refusal(
                    "/proc/driver/nvidia/capabilities",
                    "there are MIG devices, and only nvidia-smi knows their indices and UUIDs",
                    "name it with " + Option.NVIDIA_SMI.mention());
        }
        if (!proc.driverVersion().isEmpty()) {
            return withMigModes(proc);
        }
        if (!prefixes.isEmpty()) {
            throw Code.DRIVER_NOT_READY.refusal(
                    "/proc/driver/nvidia/version",
                    "the driver is installed, but its kernel module is not loaded",
                    "wait for it with " + Option.WAIT_TIMEOUT.with("30s") + ", or load it"
                            + Advice.asRoot("modprobe nvidia"));
        }
        throw Code.DRIVER_MISSING.refusal(
                roots.inDriver("/"),
                "no NVIDIA driver was found",
                "install the driver and reboot, or say where it is with " + Option.DRIVER_ROOT.mention());
    }

    /**
     * Asks {@code nvidia-smi} after all if a GPU could have MIG on and no instance, as an A100 has after each boot. Such a
     * GPU runs nothing, and {@code /proc} does not show it. If the program fails, as it does beside a failed GPU, the
     * others are still offered.
     */
    private GpuReport withMigModes(GpuReport proc) throws IOException {
        if (proc.gpus().stream().map(GpuReport.Card::name).noneMatch(MIG_MODEL.asPredicate())) {
            return proc;
        }
        try {
            return host.roots()
                    .machine()
                    .nvidiaSmi(nvidiaSmi())
                    .filter(report -> report.gpus().stream().anyMatch(GpuReport.Card::migEnabled))
                    .orElse(proc);
        } catch (CdiException failed) {
            return proc;
        }
    }

    /** Returns whether {@code /proc} is enough. In a container it also lists GPUs that have no node there. */
    private boolean isComplete(GpuReport proc) throws IOException {
        int withNode = 0;
        for (GpuReport.Card card : proc.gpus()) {
            if (card.uuid().isEmpty() || card.minor() < 0) {
                return false;
            }
            withNode += host.node("/dev/nvidia" + card.minor()).isPresent() ? 1 : 0;
        }
        return !proc.driverVersion().isEmpty()
                && !proc.gpus().isEmpty()
                && (withNode == 0 || withNode == proc.gpus().size());
    }
}
