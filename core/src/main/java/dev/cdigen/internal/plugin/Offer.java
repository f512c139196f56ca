package dev.cdigen.internal.plugin;

import dev.cdigen.finding.CdiException;
import dev.cdigen.finding.Code;
import dev.cdigen.finding.Finding;
import dev.cdigen.finding.Job;
import dev.cdigen.internal.finding.Advice;
import dev.cdigen.internal.finding.Findings;
import dev.cdigen.internal.gpu.GpuFaults;
import dev.cdigen.internal.gpu.GpuLayout;
import dev.cdigen.internal.gpu.MonitorFile;
import dev.cdigen.internal.gpu.PciGpus;
import dev.cdigen.internal.host.ChangeWatch;
import dev.cdigen.internal.host.Machine;
import dev.cdigen.internal.host.Tree;
import dev.cdigen.internal.host.VisibleHost;
import dev.cdigen.internal.oci.Definition;
import dev.cdigen.kubelet.GpuOffer;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Optional;
import java.util.SortedMap;
import java.util.TreeMap;

/** The devices to offer a kubelet: each GPU of the specs once, and none that the engine would fail to give to a pod. */
public final class Offer {
    private final Machine machine;
    private final GpuOffer.Engine engine;
    private final ChangeWatch filesRead;
    private final ChangeWatch monitorFilesRead;
    private final PciGpus gpus;
    private final GpuLayout layout;
    private final List<OfferedDevice> devices;
    private final SortedMap<String, List<GpuOffer.Unit>> resources = new TreeMap<>();
    private final List<Finding> findings;

    /**
     * Reads the specs in the engine's directories, and checks their GPUs.
     *
     * @throws CdiException if the node's GPU monitor has not reported yet, or one of its files is damaged
     */
    public Offer(Machine machine, GpuOffer.Engine engine, OfferOptions options) throws IOException {
        this.machine = machine;
        this.engine = engine;
        this.filesRead = new ChangeWatch(machine);
        this.monitorFilesRead = new ChangeWatch(machine);
        Findings found = new Findings();
        List<Definition> defined = DistinctGpus.among(new EngineDevices(engine, found).read(filesRead));
        Tree monitor = new Tree(monitorFilesRead);
        this.layout = readLayout(machine, monitor, defined, found);
        VisibleHost host = new VisibleHost(filesRead);
        this.gpus = PciGpus.read(host);
        DeviceHealth health = new DeviceHealth(host.tree(), gpus, GpuFaults.read(monitor));
        this.devices = new DeviceCatalog(layout, health, options, found).offer(defined);
        for (OfferedDevice device : devices) {
            resources
                    .computeIfAbsent(device.resource(), unused -> new ArrayList<>())
                    .addAll(device.replicas());
        }
        resources.replaceAll((resource, units) -> List.copyOf(units));
        this.findings = found.toList().stream().map(Findings::softened).toList();
    }

    /** Takes the monitor's word. A node without a monitor has {@code nvidia-smi} asked for the profiles, if it may be. */
    private static GpuLayout readLayout(Machine machine, Tree monitor, List<Definition> defined, Findings found)
            throws IOException {
        Optional<GpuLayout> stored = GpuLayout.read(monitor);
        if (stored.isPresent()) {
            return stored.get();
        }
        if (monitor.find(MonitorFile.DIRECTORY).isPresent()) {
            throw Code.PLUGIN_WAITING.refusal(
                    MonitorFile.LAYOUT.path(),
                    "the GPU monitor has not reported yet",
                    "if this lasts, read its log" + Advice.asRoot("journalctl -e -u cdigen-gpu-monitor"));
        }
        if (defined.stream().noneMatch(DeviceCatalog::isMig)) {
            return GpuLayout.UNKNOWN;
        }
        try {
            return machine.nvidiaSmi(NodeSurvey.installedNvidiaSmi(machine))
                    .map(report -> new GpuLayout(report, List.of()))
                    .orElse(GpuLayout.UNKNOWN);
        } catch (CdiException e) {
            found.addAll(e.findings());
            return GpuLayout.UNKNOWN;
        }
    }

    GpuOffer.Engine engine() {
        return engine;
    }

    /** Returns the units of each resource that has any. */
    public SortedMap<String, List<GpuOffer.Unit>> resources() {
        return Collections.unmodifiableSortedMap(resources);
    }

    /** Returns why a GPU is left out or unhealthy. None is an error, because the cause may pass. */
    public List<Finding> findings() {
        return findings;
    }

    /** Returns the best {@code size} of the {@code available} IDs, among which are all that are {@code required}. */
    public List<String> preferred(List<String> available, List<String> required, int size) {
        return new Preference(devices, layout, available, required).choose(size);
    }

    /**
     * Returns the CDI names for these device IDs, each once.
     *
     * @throws CdiException if one of them is not on offer, or is unhealthy
     */
    public List<String> cdiNames(List<String> ids) {
        return ids.stream().map(id -> requireHealthy(id).cdiName()).distinct().toList();
    }

    /** Returns whether the specs, the device nodes and the GPUs' health are still as they were read. */
    public boolean isCurrent() {
        try {
            return !hasMonitorReported() && !filesRead.hasChanged() && !gpus.hasHealthChanged(machine);
        } catch (IOException reportedByTheNextReading) {
            return false;
        }
    }

    /** Returns whether the GPU monitor has written since. This is the cheap and urgent part of {@link #isCurrent}. */
    boolean hasMonitorReported() {
        return monitorFilesRead.hasChanged();
    }

    private GpuOffer.Unit requireHealthy(String id) {
        return resources.values().stream()
                .flatMap(List::stream)
                .filter(device -> device.id().equals(id) && device.healthy())
                .findFirst()
                .orElseThrow(() -> Code.DEVICE_UNRESOLVED.refusal(
                        id, "this GPU is not on offer", "see why" + Advice.asRoot(Job.DOCTOR.mention())));
    }
}
