package dev.cdigen.cli;

import dev.cdigen.cli.plugin.GrpcTransport;
import dev.cdigen.internal.gpu.GpuResource;
import dev.cdigen.internal.host.Machine;
import dev.cdigen.internal.plugin.Plugin;
import dev.cdigen.internal.text.Members;
import dev.cdigen.kubelet.GpuOffer;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

/** {@code cdi kubernetes serve}. */
final class ServeCommand extends Action {
    private final OfferFlags offer = include(new OfferFlags());
    private final RootFlag root = include(new RootFlag());

    private final Flag<String> engineSocket = add(Flag.text(
            "--cri-socket PATH",
            "The socket of the kubelet's engine. Default: that of k3s, k0s, MicroK8s, CRI-O or containerd."));

    ServeCommand() {
        super(
                "serve",
                "Offer this node's GPUs to pods, as a device plugin.%nIt runs until stopped.",
                "sudo cdi kubernetes serve");
    }

    @Override
    void run(Report report) throws IOException {
        try (Plugin plugin =
                new Plugin(new GrpcTransport(), Machine.of(root.host()), engineSocket(), offer.options())) {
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
        List<String> healthy = new ArrayList<>();
        List<String> counts = new ArrayList<>();
        state.resources().forEach((resource, units) -> {
            List<String> ids = units.stream()
                    .filter(GpuOffer.Unit::healthy)
                    .map(GpuOffer.Unit::id)
                    .toList();
            healthy.addAll(ids);
            counts.add(ids.size() + " of " + resource);
        });
        report.add(state.findings());
        report.print("offering " + (counts.isEmpty() ? "0 of " + GpuResource.NAME : String.join(", ", counts)) + "\n");
        report.addMembers(Members.with("devices", healthy));
    }
}
