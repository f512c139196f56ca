package dev.cdigen.internal.plugin;

import dev.cdigen.finding.CdiException;
import dev.cdigen.finding.Code;
import dev.cdigen.finding.Finding;
import dev.cdigen.finding.Job;
import dev.cdigen.internal.finding.Findings;
import dev.cdigen.internal.gpu.GpuResource;
import dev.cdigen.internal.gpu.PciGpu;
import dev.cdigen.internal.gpu.PciGpus;
import dev.cdigen.internal.host.ChangeWatch;
import dev.cdigen.internal.host.Machine;
import dev.cdigen.internal.host.VisibleHost;
import dev.cdigen.internal.oci.Definition;
import dev.cdigen.kubelet.GpuOffer;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.OptionalInt;

/** The devices to offer a kubelet: each GPU of the specs once, and none that the engine would fail to give to a pod. */
public final class Offer {
    private final List<GpuOffer.Unit> devices;
    private final List<Finding> findings;
    private final Machine machine;
    private final GpuOffer.Engine engine;
    private final ChangeWatch filesRead;
    private final PciGpus gpus;

    /** Reads the specs in the engine's directories, and checks their GPUs. Each GPU is offered {@code replicas} times. */
    public Offer(Machine machine, GpuOffer.Engine engine, int replicas) throws IOException {
        if (replicas < 1) {
            throw new IllegalArgumentException("replicas must be 1 or more: " + replicas);
        }
        this.machine = machine;
        this.engine = engine;
        this.filesRead = new ChangeWatch(machine);
        VisibleHost host = new VisibleHost(filesRead);
        this.gpus = PciGpus.read(host);
        Findings found = new Findings();
        DeviceHealth health = new DeviceHealth(host.tree(), gpus);
        List<GpuOffer.Unit> offered = new ArrayList<>();
        for (Definition gpu : DistinctGpus.among(new EngineDevices(engine, found).read(filesRead))) {
            Optional<Finding> fault = health.fault(gpu);
            fault.ifPresent(found::add);
            OptionalInt numaNode = health.physicalGpu(gpu).map(PciGpu::numaNode).orElse(OptionalInt.empty());
            for (int replica = 0; replica < replicas; replica++) {
                String id = gpu.device().name() + (replicas == 1 ? "" : GpuResource.REPLICA_SEPARATOR + replica);
                offered.add(new GpuOffer.Unit(id, gpu.qualifiedName(), fault.isEmpty(), numaNode));
            }
        }
        this.devices = List.copyOf(offered);
        this.findings = found.toList().stream().map(Findings::softened).toList();
    }

    GpuOffer.Engine engine() {
        return engine;
    }

    public List<GpuOffer.Unit> devices() {
        return devices;
    }

    /** Returns why a GPU is left out or unhealthy. None is an error, because the cause may pass. */
    public List<Finding> findings() {
        return findings;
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
            return !filesRead.hasChanged() && !gpus.hasHealthChanged(machine);
        } catch (IOException reportedByTheNextReading) {
            return false;
        }
    }

    private GpuOffer.Unit requireHealthy(String id) {
        return devices.stream()
                .filter(device -> device.id().equals(id) && device.healthy())
                .findFirst()
                .orElseThrow(() ->
                        Code.DEVICE_UNRESOLVED.refusal(id, "this GPU is not on offer", "run " + Job.DOCTOR.mention()));
    }
}
