package dev.cdigen.cli.plugin;

import dev.cdigen.Cdi;
import dev.cdigen.host.Host;
import dev.cdigen.kubelet.GpuOffer;
import java.io.IOException;
import org.jspecify.annotations.Nullable;

/** The node's offer, which is read again only when the engine or the host has changed. */
final class CurrentOffer {
    private record Reading(GpuOffer.Engine engine, GpuOffer offer) {}

    private final Host host;
    private final CriEngine engine;
    private final int replicas;
    private @Nullable Reading last;

    CurrentOffer(Host host, CriEngine engine, int replicas) {
        this.host = host;
        this.engine = engine;
        this.replicas = replicas;
    }

    synchronized GpuOffer get() throws IOException {
        GpuOffer.Engine running = engine.describe();
        if (last == null || !last.engine().equals(running) || !last.offer().isCurrent()) {
            last = new Reading(running, Cdi.offer(host, running, replicas));
        }
        return last.offer();
    }
}
