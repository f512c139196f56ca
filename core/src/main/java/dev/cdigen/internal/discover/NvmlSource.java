package dev.cdigen.internal.discover;

import dev.cdigen.discover.Mode;
import dev.cdigen.finding.Code;
import dev.cdigen.finding.Finding;
import dev.cdigen.finding.Option;
import dev.cdigen.internal.finding.Advice;
import dev.cdigen.internal.finding.Findings;
import dev.cdigen.internal.host.GpuReport;
import java.io.IOException;
import java.util.List;

/** A host with the desktop or data-centre driver. */
final class NvmlSource implements Source {
    /** The driver has GPUs, but each is kept back, or has MIG on and no instance. */
    static final Finding NONE_USABLE = Code.DRIVER_NOT_READY.at(
            "/proc/driver/nvidia/gpus",
            "none of the driver's GPUs can be offered",
            "create MIG instances where MIG is on, or look in dmesg for a chosen GPU that has failed");

    @Override
    public Mode mode() {
        return Mode.NVML;
    }

    @Override
    public boolean appliesTo(HostView host) throws IOException {
        return DriverInstallation.isLoaded(host);
    }

    @Override
    public InventoryPart read(HostView host, Findings findings) throws IOException {
        DriverInstallation installation = new DriverInstallation(host, findings);
        List<String> ids = host.options().deviceIds();
        boolean noGpu = ids.contains(NodeDevice.NONE.name());
        if (noGpu && ids.stream().distinct().count() > 1) {
            throw Code.DEVICE_UNKNOWN.refusal(
                    Option.DEVICE_IDS, "\"none\" cannot be combined with another ID", "give it alone, or leave it out");
        }
        GpuReport report = noGpu ? new GpuReport(installation.loadedVersion(), "", List.of()) : installation.report();
        DriverFiles files = installation.files(report.driverVersion());
        installation.addManifests(files);
        return new InventoryPart(
                noGpu ? List.of() : gpus(host, report.gpus(), findings),
                noGpu ? List.of(NodeDevice.NONE) : List.of(),
                new DiscreteGpus(host, findings).controlNodes(),
                DriverClosure.of(host, files, findings),
                List.of());
    }

    private static List<Gpu> gpus(HostView host, List<GpuReport.Card> cards, Findings findings) throws IOException {
        DeviceSelection selection = new DeviceSelection(host.options());
        List<Gpu> gpus = new GpuNumbers(host.options(), cards, 0).select(new DiscreteGpus(host, findings), selection);
        if (!cards.isEmpty()) {
            selection.reportUnknown(findings);
        }
        if (gpus.isEmpty() && !findings.hasErrors()) {
            findings.add(
                    !cards.isEmpty()
                            ? NONE_USABLE
                            : Code.DRIVER_NOT_READY.at(
                                    "/proc/driver/nvidia/gpus",
                                    "the driver is loaded, but offers no GPU to use",
                                    "wait with " + Option.WAIT_TIMEOUT.with("30s") + ", or read the driver's messages"
                                            + Advice.DRIVER_LOG));
        }
        return gpus;
    }
}
