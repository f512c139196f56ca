package dev.cdigen.internal.plugin;

import dev.cdigen.finding.CdiException;
import dev.cdigen.finding.Code;
import dev.cdigen.finding.Finding;
import dev.cdigen.internal.host.DirectoryMachine;
import dev.cdigen.internal.host.Machine;
import dev.cdigen.kubelet.GpuOffer;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** A device plugin. Each {@link #step} brings what the kubelet knows into line with the node as it is then. */
public final class Plugin implements AutoCloseable {
    private static final Duration RETRY_INTERVAL = Duration.ofSeconds(2);
    private static final Duration IDLE_INTERVAL = Duration.ofSeconds(10);

    /** The devices that the kubelet has been offered, and why any is missing or unhealthy. */
    public record State(List<GpuOffer.Unit> devices, List<Finding> findings) {}

    private final Transport transport;
    private final PluginDirectory directory;
    private final Machine host;
    private final CriEngine engine;
    private final int replicas;
    private @Nullable Offer lastOffer;
    private Transport.@Nullable Endpoint endpoint;
    private boolean displaced;

    /** Serves the machine whose {@code /} is {@code root}. Without {@code engineSocket}, the usual ones are tried. */
    public Plugin(Transport transport, Path root, Optional<String> engineSocket, int replicas) {
        this.transport = transport;
        this.directory = new PluginDirectory(transport, root);
        this.host = DirectoryMachine.under(root);
        this.engine = new CriEngine(transport, root, engineSocket);
        this.replicas = replicas;
    }

    public State step() throws IOException {
        try {
            requireNoConflict();
            Offer offer = currentOffer();
            offer(offer.devices());
            return new State(offer.devices(), offer.findings());
        } catch (CdiException temporary) {
            return new State(List.of(), temporary.findings());
        }
    }

    /** Waits until the next step is due: soon while there is something to wait for, and seldom once all is in place. */
    public void awaitNextStep() throws InterruptedException {
        if (endpoint != null && !displaced) {
            endpoint.awaitDisconnect(IDLE_INTERVAL.minus(RETRY_INTERVAL));
        }
        Thread.sleep(RETRY_INTERVAL.toMillis());
    }

    /** Withdraws the offer. Running pods keep their GPUs. */
    @Override
    public void close() throws IOException {
        if (endpoint != null) {
            endpoint.close();
            endpoint = null;
        }
    }

    /**
     * Refuses while another GPU plugin runs. If that one registered later, it has the resource. Our endpoint then stays
     * open and sends nothing, because a kubelet that loses any plugin of a resource disconnects from the latest one.
     */
    private void requireNoConflict() throws IOException {
        Optional<Path> other = directory.conflictingPlugin();
        if (other.isPresent()) {
            displaced = true;
            throw Code.PLUGIN_CONFLICT.refusal(
                    other.get(), "another device plugin hands out this node's GPUs", "stop one of the two");
        }
    }

    /** Returns the node's offer, which is read again only when the engine or the host has changed. */
    private synchronized Offer currentOffer() throws IOException {
        GpuOffer.Engine running = engine.describe();
        if (lastOffer == null || !lastOffer.engine().equals(running) || !lastOffer.isCurrent()) {
            lastOffer = new Offer(host, running, replicas);
        }
        return lastOffer;
    }

    /** Checks the node again, so that no pod gets a GPU that has failed since the last step. Any thread may call this. */
    private List<List<String>> allocate(List<List<String>> idsByContainer) throws IOException {
        return idsByContainer.stream().map(currentOffer()::cdiNames).toList();
    }

    private void offer(List<GpuOffer.Unit> devices) throws IOException {
        if (endpoint != null && !endpoint.isDisconnected() && !displaced) {
            endpoint.publish(devices);
            return;
        }
        close();
        displaced = false;
        if (!devices.isEmpty()) {
            directory.requireKubelet();
            register(devices);
        }
    }

    private void register(List<GpuOffer.Unit> devices) throws IOException {
        directory.deleteStaleSockets();
        endpoint = transport.serve(directory.ownSocket(), devices, this::allocate);
        try {
            directory.register();
        } catch (CdiException e) {
            close();
            throw e;
        }
    }
}
