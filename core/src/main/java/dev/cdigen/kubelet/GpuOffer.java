package dev.cdigen.kubelet;

import dev.cdigen.finding.CdiException;
import dev.cdigen.finding.Finding;
import dev.cdigen.host.Host;
import dev.cdigen.internal.gpu.GpuResource;
import dev.cdigen.internal.host.Machine;
import dev.cdigen.internal.plugin.Offer;
import dev.cdigen.internal.plugin.OfferOptions;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.OptionalInt;

/**
 * What cdigen's own device plugin, or yours, may offer a node's kubelet: each GPU of the specs once, and none that the
 * node's engine would fail to give to a pod. It holds the host as it was read, and may be shared between threads.
 *
 * <pre>{@code
 * GpuOffer offer = Cdi.offer(Host.local(), new GpuOffer.Engine(name, version, config), 1);
 * List<String> forTheEngine = offer.cdiNames(idsFromTheKubelet);
 * }</pre>
 */
public final class GpuOffer {
    /** What pods ask for to get a whole GPU, which is also the kind of the spec. */
    public static final String RESOURCE = GpuResource.NAME;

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
     * One unit of a resource: a GPU or MIG device, or one replica of it.
     *
     * @param id the GPU's name in the spec; for a replica, then {@code ::} and its number
     * @param cdiName what the engine is to be asked for
     * @param healthy whether the GPU has all of its device nodes, answers on its bus, and has recovered from any Xid error
     * @param numaNode absent where the host has no such thing
     */
    public record Unit(String id, String cdiName, boolean healthy, OptionalInt numaNode) {}

    private final Offer offer;

    private GpuOffer(Offer offer) {
        this.offer = offer;
    }

    /**
     * Reads the specs in the engine's directories, and looks for their GPUs. The MIG strategy is {@code MIXED}.
     *
     * @param replicas how many pods may share each GPU; 1 for no sharing
     * @throws IllegalArgumentException if {@code replicas} is less than 1
     * @throws CdiException if the node has a GPU monitor that has not reported yet
     */
    public static GpuOffer read(Host host, Engine engine, int replicas) throws IOException {
        return read(host, engine, replicas, OfferOptions.DEFAULTS.migStrategy());
    }

    /** Does as {@link #read(Host, Engine, int)}, with this strategy for MIG devices. */
    public static GpuOffer read(Host host, Engine engine, int replicas, MigStrategy strategy) throws IOException {
        return new GpuOffer(new Offer(Machine.of(host), engine, new OfferOptions(replicas, strategy)));
    }

    /** Returns what to offer as {@link #RESOURCE}. If that is nothing, see the other {@link #resources}. */
    public List<Unit> units() {
        return resources().getOrDefault(RESOURCE, List.of());
    }

    /** Returns what to offer under each resource's name, sorted by it. If that is nothing, the {@link #findings} say why. */
    public Map<String, List<Unit>> resources() {
        return offer.resources();
    }

    /**
     * Answers the kubelet's {@code GetPreferredAllocation}: returns {@code size} IDs of those {@code available}, with
     * all that are {@code required}. It prefers distinct GPUs, then the least used, then NVLink, then one NUMA node.
     */
    public List<String> preferred(List<String> available, List<String> required, int size) {
        return offer.preferred(available, required, size);
    }

    /** Returns why a GPU is left out or unhealthy. There is no error among them, as each may pass. */
    public List<Finding> findings() {
        return offer.findings();
    }

    /**
     * Returns the CDI devices that give a container these units, each once.
     *
     * @throws CdiException if one of them is not on offer, or is unhealthy
     */
    public List<String> cdiNames(List<String> ids) {
        return offer.cdiNames(ids);
    }

    /**
     * Returns whether the host is still as it was read. This reads no spec and opens no GPU, so it is cheap to call
     * often. It does not see a change of the {@link Engine}.
     */
    public boolean isCurrent() {
        return offer.isCurrent();
    }
}
