package dev.cdigen.discover.internal;

import dev.cdigen.finding.Code;
import dev.cdigen.host.internal.GpuReport;
import dev.cdigen.host.internal.Resolved;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

/** Discovery on a host with the desktop or data-centre driver. */
final class NvmlScan {
    private final Search search;
    private final Roots roots;

    private NvmlScan(Search search) {
        this.search = search;
        this.roots = search.roots();
    }

    static Devices run(Search search, Aliases aliases) throws IOException {
        NvmlScan scan = new NvmlScan(search);
        NvmlLibraries libraries = new NvmlLibraries(search, aliases);
        List<Place> installed = libraries.libcudaDirectories();
        NvmlExtras extras = new NvmlExtras(search, installed);
        GpuReport report = scan.report(extras, !installed.isEmpty());
        libraries.add(report.driverVersion());
        extras.add(report.driverVersion());
        return new Devices(scan.gpus(report), DiscreteGpus.controlNodes(search), List.of());
    }

    private GpuReport report(NvmlExtras extras, boolean installed) throws IOException {
        GpuReport proc = ProcDriver.read(roots);
        boolean loaded =
                !proc.driverVersion().isEmpty() || search.node("/dev/nvidiactl").isPresent();
        boolean mig = ProcDriver.showsMig(roots);
        // nvidia-smi loads the driver if it can, which a command that only reads must not cause.
        boolean ask = loaded && (mig || !isComplete(proc));
        Optional<GpuReport> asked = roots.machine()
                .nvidiaSmi(ask ? extras.findProgram("nvidia-smi").map(Resolved::path) : Optional.empty());
        if (asked.isPresent()) {
            return asked.get();
        }
        if (mig) {
            throw Code.NVIDIA_SMI_NEEDED.refusal(
                    "/proc/driver/nvidia/capabilities",
                    "there are MIG devices, and only nvidia-smi knows their indices and UUIDs",
                    "name it with --nvidia-smi");
        }
        if (proc.driverVersion().isEmpty()) {
            throw installed
                    ? Code.DRIVER_NOT_READY.refusal(
                            "/proc/driver/nvidia/version",
                            "the driver is installed, but its kernel module is not loaded",
                            "load it as root with `nvidia-modprobe -c0 -u` or `modprobe nvidia`, or wait for it with --wait 30s")
                    : Code.DRIVER_MISSING.refusal(
                            roots.inDriver("/"),
                            "no NVIDIA driver is here: no kernel module is loaded, and no library directory has libcuda",
                            "install the driver, say where it is with --driver-root, or read another host with --snapshot");
        }
        return proc;
    }

    /** Inside a container {@code /proc} lists all of the host's GPUs, also those that it has no node for. */
    private boolean isComplete(GpuReport proc) throws IOException {
        int withNode = 0;
        for (GpuReport.Card card : proc.gpus()) {
            if (card.uuid().isEmpty() || card.minor() < 0) {
                return false;
            }
            withNode += search.node("/dev/nvidia" + card.minor()).isPresent() ? 1 : 0;
        }
        return !proc.driverVersion().isEmpty()
                && !proc.gpus().isEmpty()
                && (withNode == 0 || withNode == proc.gpus().size());
    }

    private List<Gpu> gpus(GpuReport report) throws IOException {
        DeviceSelection selection = new DeviceSelection(search);
        List<Gpu> gpus = new ArrayList<>();
        for (int index = 0; index < report.gpus().size(); index++) {
            gpus.addAll(DiscreteGpus.of(search, report.gpus().get(index), index, selection));
        }
        if (!report.gpus().isEmpty()) {
            selection.reportUnknown();
        }
        if (gpus.isEmpty() && !search.findings().hasErrors()) {
            search.findings()
                    .add(Code.DRIVER_NOT_READY.at(
                            "/proc/driver/nvidia/gpus",
                            "the driver is loaded, but offers no GPU to use",
                            "look for NVRM lines in dmesg, or wait with --wait 30s"));
        }
        return gpus;
    }
}
