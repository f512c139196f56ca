package dev.cdigen.cli;

import dev.cdigen.cli.plugin.GrpcTransport;
import dev.cdigen.internal.gpu.GpuResource;
import dev.cdigen.internal.plugin.Plugin;
import dev.cdigen.internal.text.Json;
import dev.cdigen.kubelet.GpuOffer;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;

/** {@code cdi kubernetes serve}. */
final class ServeCommand extends Action {
    private static final int MAX_REPLICAS = 1000;

    private final Flag<Integer> replicas =
            add(Flag.number("--replicas N", "Let N pods share each GPU, with nothing to keep them apart. Default: 1."));

    private final Flag<String> engineSocket = add(Flag.text(
            "--cri-socket PATH",
            "The socket of the kubelet's engine. Default: that of k3s, k0s, MicroK8s, CRI-O or containerd."));

    private final Flag<Path> root = add(Flag.path("--root DIR", "Serve the node whose / is DIR."));

    ServeCommand() {
        super(
                "serve",
                "Offer the spec's GPUs to this node's kubelet as nvidia.com/gpu, until stopped.",
                "sudo cdi kubernetes serve --replicas 4");
    }

    @Override
    void run(Report report) throws IOException {
        int shares = replicas.orElse(1);
        if (shares < 1 || shares > MAX_REPLICAS) {
            throw new UsageException("--replicas takes a number from 1 to " + MAX_REPLICAS);
        }
        try (Plugin plugin = new Plugin(new GrpcTransport(), root.orElse(Path.of("/")), engineSocket(), shares)) {
            serve(plugin, report);
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        }
    }

    /** The plugin would wait for ever for a socket that cannot exist. */
    private Optional<String> engineSocket() {
        Optional<String> socket = engineSocket.value();
        if (socket.isPresent() && !socket.get().matches("(unix://)?/.+")) {
            throw new UsageException("--cri-socket takes an absolute path, with or without unix:// before it");
        }
        return socket;
    }

    /** Prints each new state. Only one that fails the command, as a warning does under --strict, ends this. */
    private void serve(Plugin plugin, Report last) throws IOException, InterruptedException {
        Plugin.State shown = null;
        while (true) {
            Plugin.State state = plugin.step();
            if (!state.equals(shown)) {
                Report update = newReport();
                describe(state, update);
                if (update.failed()) {
                    describe(state, last);
                    return;
                }
                print(update);
                shown = state;
            }
            plugin.awaitNextStep();
        }
    }

    private static void describe(Plugin.State state, Report report) {
        List<String> healthy = state.devices().stream()
                .filter(GpuOffer.Unit::healthy)
                .map(GpuOffer.Unit::id)
                .toList();
        report.add(state.findings());
        report.print("offering " + healthy.size() + " of " + GpuResource.NAME + "\n");
        report.addMembers(json -> Json.writeStrings(json, "devices", healthy));
    }
}
