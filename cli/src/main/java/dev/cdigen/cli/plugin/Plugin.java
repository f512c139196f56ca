package dev.cdigen.cli.plugin;

import dev.cdigen.finding.CdiException;
import dev.cdigen.finding.Code;
import dev.cdigen.finding.Finding;
import dev.cdigen.host.Host;
import dev.cdigen.kubelet.GpuOffer;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** A device plugin. Each {@link #step} brings what the kubelet knows into line with the node as it is then. */
public final class Plugin implements AutoCloseable {
    /** The kubelet keeps to this path whatever its own root directory is. */
    private static final String DIRECTORY = "var/lib/kubelet/device-plugins";

    /** The plain containerd comes last, since it may be there for Docker alone. */
    private static final List<String> ENGINE_SOCKETS = List.of(
            "run/k3s/containerd/containerd.sock",
            "run/k0s/containerd.sock",
            "var/snap/microk8s/common/run/containerd.sock",
            "run/crio/crio.sock",
            "run/containerd/containerd.sock");

    private static final Duration RETRY = Duration.ofSeconds(2);
    private static final Duration AT_REST = Duration.ofSeconds(10);

    /** What the kubelet has been offered, and what stands in the way of more. */
    public record State(List<GpuOffer.Unit> units, List<Finding> findings) {}

    private final PluginDirectory directory;
    private final CurrentOffer offers;
    private @Nullable Endpoint endpoint;
    private boolean displaced;

    /** Serves the machine whose {@code /} is {@code root}. Without {@code engineSocket}, the usual ones are tried. */
    public Plugin(Path root, Optional<String> engineSocket, int replicas) {
        List<Path> sockets = engineSocket.map(List::of).orElse(ENGINE_SOCKETS).stream()
                // The kubelet's own setting is written as a URL.
                .map(socket -> root.resolve(socket.replaceFirst("^(unix://)?/+", "")))
                .toList();
        this.directory = new PluginDirectory(root.resolve(DIRECTORY));
        this.offers = new CurrentOffer(Host.under(root), new CriEngine(sockets), replicas);
    }

    public State step() throws IOException {
        try {
            requireNoRival();
            GpuOffer offer = offers.get();
            offer(offer.units());
            return new State(offer.units(), offer.findings());
        } catch (CdiException mayPass) {
            return new State(List.of(), mayPass.findings());
        }
    }

    /** Waits until the next step is due: soon while there is something to wait for, and seldom once all is in place. */
    public void rest() throws InterruptedException {
        if (endpoint != null && !displaced) {
            endpoint.awaitHangUp(AT_REST.minus(RETRY));
        }
        Thread.sleep(RETRY.toMillis());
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
     * A rival that came later has taken the resource. The endpoint falls silent but stays open, since a kubelet that
     * loses any plugin of a resource hangs up on the latest.
     */
    private void requireNoRival() throws IOException {
        Optional<Path> rival = directory.rival();
        if (rival.isPresent()) {
            displaced = true;
            throw Code.PLUGIN_CONFLICT.refusal(
                    rival.get(), "another device plugin hands out this node's GPUs", "stop one of the two");
        }
    }

    private void offer(List<GpuOffer.Unit> units) throws IOException {
        if (endpoint != null && !endpoint.isDropped() && !displaced) {
            endpoint.publish(units);
            return;
        }
        close();
        displaced = false;
        if (!units.isEmpty()) {
            directory.requireKubelet();
            register(units);
        }
    }

    private void register(List<GpuOffer.Unit> units) throws IOException {
        directory.sweep();
        endpoint = new Endpoint(directory.ownSocket(), offers, units);
        try {
            directory.register();
        } catch (CdiException e) {
            close();
            throw e;
        }
    }
}
