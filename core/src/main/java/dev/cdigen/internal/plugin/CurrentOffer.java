package dev.cdigen.internal.plugin;

import dev.cdigen.internal.host.Machine;
import java.io.IOException;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The node's offer, which is read again only when the engine or the host has changed. */
final class CurrentOffer implements Transport.Allocator {
    private record Reading(RunningEngine engine, Offer offer) {}

    private final Machine host;
    private final CriEngine engine;
    private final int replicas;
    private @Nullable Reading last;

    CurrentOffer(Machine host, CriEngine engine, int replicas) {
        this.host = host;
        this.engine = engine;
        this.replicas = replicas;
    }

    synchronized Offer get() throws IOException {
        RunningEngine running = engine.describe();
        if (last == null || !last.engine().equals(running) || !last.offer().isCurrent()) {
            last = new Reading(running, new Offer(host, running, replicas));
        }
        return last.offer();
    }

    /** Checks the node again, so that no pod gets a GPU that has failed since the plugin's last step. */
    @Override
    public List<List<String>> allocate(List<List<String>> idsByContainer) throws IOException {
        return idsByContainer.stream().map(get()::cdiNames).toList();
    }
}
