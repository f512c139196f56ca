package dev.cdigen.kubelet;

import dev.cdigen.finding.CdiException;
import dev.cdigen.finding.Code;
import dev.cdigen.finding.Finding;
import dev.cdigen.finding.Job;
import dev.cdigen.host.Host;
import dev.cdigen.internal.finding.Findings;
import dev.cdigen.internal.host.ChangeWatch;
import dev.cdigen.internal.host.Machine;
import dev.cdigen.internal.host.Tree;
import dev.cdigen.internal.oci.Definition;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.OptionalInt;

/**
 * What a device plugin may offer a node's kubelet: each GPU of the specs once, and none that the node's engine would
 * fail to give to a pod. It holds the host as it was when it was read, and may be shared between threads.
 *
 * <pre>{@code
 * GpuOffer offer = Cdi.offer(Host.local(), new GpuOffer.Engine(name, version, config), 1);
 * List<String> forTheEngine = offer.cdiNames(idsFromTheKubelet);
 * }</pre>
 */
public final class GpuOffer {
    /** What pods ask for, which is also the kind of the spec. */
    public static final String RESOURCE = "nvidia.com/gpu";

    /**
     * The engine that the kubelet uses, as it describes itself over CRI. Its config file is no substitute: that may
     * have been edited since it started.
     *
     * @param name from the {@code Version} call, such as {@code containerd} or {@code cri-o}
     * @param version from the same call
     * @param config the JSON that a verbose {@code Status} call gives as {@code config}; empty if there is none
     */
    public record Engine(String name, String version, String config) {}

    /**
     * One unit of the resource: a GPU, or one replica of a GPU.
     *
     * @param id the GPU's name in the spec; for a replica, then {@code ::} and its number
     * @param cdiName what the engine is to be asked for
     * @param healthy whether the host has the GPU, and all of its device nodes
     * @param numaNode absent where the host has no such thing
     */
    public record Unit(String id, String cdiName, boolean healthy, OptionalInt numaNode) {}

    private final List<Unit> units;
    private final List<Finding> findings;
    private final ChangeWatch host;

    private GpuOffer(List<Unit> units, List<Finding> findings, ChangeWatch host) {
        this.units = List.copyOf(units);
        this.findings = findings;
        this.host = host;
    }

    /**
     * Reads the specs in the engine's directories, and looks for their GPUs.
     *
     * @param replicas how many pods may share each GPU; 1 for no sharing
     * @throws IllegalArgumentException if {@code replicas} is less than 1
     */
    public static GpuOffer read(Host host, Engine engine, int replicas) throws IOException {
        if (replicas < 1) {
            throw new IllegalArgumentException("replicas must be 1 or more: " + replicas);
        }
        ChangeWatch machine = new ChangeWatch(Machine.of(host));
        Findings findings = new Findings();
        List<Definition> gpus = DistinctGpus.among(new EngineDevices(engine, findings).read(machine));
        KernelGpus kernel = new KernelGpus(new Tree(machine));
        List<Unit> units = new ArrayList<>();
        for (Definition gpu : gpus) {
            Optional<Finding> fault = kernel.fault(gpu);
            fault.ifPresent(findings::add);
            OptionalInt numaNode = kernel.numaNode(gpu);
            for (int replica = 0; replica < replicas; replica++) {
                String id = gpu.device().name() + (replicas == 1 ? "" : "::" + replica);
                units.add(new Unit(id, gpu.qualifiedName(), fault.isEmpty(), numaNode));
            }
        }
        return new GpuOffer(
                units, findings.toList().stream().map(Findings::softened).toList(), machine);
    }

    /** Returns what to offer. If that is nothing, the {@link #findings} say why. */
    public List<Unit> units() {
        return units;
    }

    /** Returns why a GPU is left out or unhealthy. There is no error among them, as each may pass. */
    public List<Finding> findings() {
        return findings;
    }

    /**
     * Returns the CDI devices that give a container these units, each once.
     *
     * @throws CdiException if one of them is not on offer, or is unhealthy
     */
    public List<String> cdiNames(List<String> ids) {
        return ids.stream().map(id -> require(id).cdiName()).distinct().toList();
    }

    /**
     * Returns whether the host is still as it was read. This opens no file, and so is cheap to ask often. It does not
     * see a change of the {@link Engine}.
     */
    public boolean isCurrent() {
        return !host.hasChanged();
    }

    private Unit require(String id) {
        return units.stream()
                .filter(unit -> unit.id().equals(id) && unit.healthy())
                .findFirst()
                .orElseThrow(() -> Code.DEVICE_UNRESOLVED.refusal(id, "this GPU is not on offer", "run " + Job.DOCTOR));
    }
}
