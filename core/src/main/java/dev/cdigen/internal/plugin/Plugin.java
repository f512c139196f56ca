package dev.cdigen.internal.plugin;

import dev.cdigen.finding.CdiException;
import dev.cdigen.finding.Code;
import dev.cdigen.finding.Finding;
import dev.cdigen.internal.host.HostPath;
import dev.cdigen.internal.host.Machine;
import dev.cdigen.kubelet.GpuOffer;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** A device plugin. Each {@link #step} brings what the kubelet knows into line with the node as it is then. */
public final class Plugin implements AutoCloseable {
    private static final Duration POLL_INTERVAL = Duration.ofSeconds(2);

    /** Once all is in place, only every fifth poll is followed by a step. */
    private static final int POLLS_WHEN_IDLE = 5;

    /** The devices of each resource that the kubelet has been offered, and why any is missing or unhealthy. */
    public record State(Map<String, List<GpuOffer.Unit>> resources, List<Finding> findings) {}

    private final Transport transport;
    private final PluginDirectory directory;
    private final Machine host;
    private final CriEngine engine;
    private final OfferOptions options;

    /** By resource, since a kubelet takes one resource from each socket. */
    private final Map<String, Transport.Endpoint> endpoints = new HashMap<>();

    private @Nullable Offer lastOffer;
    private boolean displaced;

    /** What the last step gave the kubelet; null while there is something to wait for. */
    private @Nullable Offer published;

    /** Serves {@code host}, which is no snapshot. Without {@code engineSocket}, the usual ones are tried. */
    public Plugin(Transport transport, Machine host, Optional<String> engineSocket, OfferOptions options) {
        Path root = host.localPath(HostPath.ROOT).orElseThrow();
        this.transport = transport;
        this.directory = new PluginDirectory(transport, root);
        this.host = host;
        this.engine = new CriEngine(transport, root, engineSocket);
        this.options = options;
    }

    public State step() throws IOException {
        published = null;
        try {
            requireNoConflict();
            Offer offer = currentOffer();
            publish(offer.resources());
            published = endpoints.isEmpty() ? null : offer;
            return new State(offer.resources(), offer.findings());
        } catch (CdiException temporary) {
            return new State(Map.of(), temporary.findings());
        }
    }

    /** Waits until the next step is due: soon while there is something to wait for, and seldom once all is in place. */
    public void awaitNextStep() throws InterruptedException {
        int polls = 0;
        do {
            Thread.sleep(POLL_INTERVAL.toMillis());
        } while (++polls < POLLS_WHEN_IDLE
                && published != null
                && !published.hasMonitorReported()
                && endpoints.values().stream().noneMatch(Transport.Endpoint::isDisconnected));
    }

    /** Withdraws the offer. Running pods keep their GPUs. */
    @Override
    public void close() throws IOException {
        for (String resource : List.copyOf(endpoints.keySet())) {
            close(resource);
        }
    }

    private void close(String resource) throws IOException {
        Transport.Endpoint endpoint = endpoints.remove(resource);
        if (endpoint != null) {
            endpoint.close();
        }
    }

    /**
     * Refuses while another GPU plugin runs. If that one registered later, it has the resource. Our endpoints then stay
     * open and send nothing, because a kubelet that loses any plugin of a resource disconnects from the latest one.
     */
    private void requireNoConflict() throws IOException {
        Optional<Path> other = directory.conflictingPlugin();
        if (other.isPresent()) {
            displaced = true;
            throw Code.PLUGIN_CONFLICT.refusal(
                    other.get(), "another device plugin hands out this node's GPUs", "stop one of the two");
        }
    }

    /**
     * Returns the node's offer, which is read again only when the engine or the host has changed. The kubelet's calls
     * use it too, on their own threads, so that no pod gets a GPU that has failed since the last step.
     */
    private synchronized Offer currentOffer() throws IOException {
        GpuOffer.Engine running = engine.describe();
        if (lastOffer == null || !lastOffer.engine().equals(running) || !lastOffer.isCurrent()) {
            lastOffer = new Offer(host, running, options);
        }
        return lastOffer;
    }

    /** A resource that has lost its last device gets an empty list, so that the node's capacity falls at once. */
    private void publish(Map<String, List<GpuOffer.Unit>> resources) throws IOException {
        for (Map.Entry<String, Transport.Endpoint> served :
                Map.copyOf(endpoints).entrySet()) {
            if (displaced || served.getValue().isDisconnected()) {
                close(served.getKey());
            } else {
                served.getValue().publish(resources.getOrDefault(served.getKey(), List.of()));
            }
        }
        displaced = false;
        for (Map.Entry<String, List<GpuOffer.Unit>> resource : resources.entrySet()) {
            if (!endpoints.containsKey(resource.getKey())) {
                register(resource.getKey(), resource.getValue());
            }
        }
    }

    private void register(String resource, List<GpuOffer.Unit> devices) throws IOException {
        directory.requireKubelet();
        directory.deleteStaleSockets();
        endpoints.put(resource, transport.serve(directory.socketOf(resource), resource, devices, this::currentOffer));
        try {
            directory.register(resource);
        } catch (CdiException e) {
            close(resource);
            throw e;
        }
    }
}
