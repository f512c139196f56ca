package dev.cdigen.cli;

import dev.cdigen.cli.plugin.Plugin;
import dev.cdigen.kubelet.GpuOffer;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

/** {@code cdi kubernetes serve}. */
@Command(
        name = "serve",
        description = "Offer the spec's GPUs to this node's kubelet as nvidia.com/gpu, until stopped.",
        footer = "  sudo cdi kubernetes serve --replicas 4")
final class ServeCommand extends Action {
    private static final int MAX_REPLICAS = 1000;

    @Option(
            names = "--replicas",
            order = 1,
            paramLabel = "N",
            description = "Let N pods share each GPU, with nothing to keep them apart. Default: 1.")
    private int replicas = 1;

    @Option(
            names = "--cri-socket",
            order = 2,
            paramLabel = "PATH",
            description =
                    "The socket of the kubelet's engine. Default: that of k3s, k0s, MicroK8s, CRI-O or containerd.")
    private @Nullable String engineSocket;

    @Option(names = "--root", order = 700, paramLabel = "DIR", description = "Serve the node whose / is DIR.")
    private Path root = Path.of("/");

    @Override
    void run(Report report) throws IOException {
        if (replicas < 1 || replicas > MAX_REPLICAS) {
            throw usageError("--replicas takes a number from 1 to " + MAX_REPLICAS);
        }
        try (Plugin plugin = new Plugin(root, Optional.ofNullable(engineSocket), replicas)) {
            serve(plugin, report);
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        }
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
            plugin.rest();
        }
    }

    private static void describe(Plugin.State state, Report report) {
        List<String> healthy = state.units().stream()
                .filter(GpuOffer.Unit::healthy)
                .map(GpuOffer.Unit::id)
                .toList();
        report.add(state.findings());
        report.print("offering " + healthy.size() + " of " + GpuOffer.RESOURCE + "\n");
        report.addMembers(json -> {
            json.writeArrayPropertyStart("devices");
            healthy.forEach(json::writeString);
            json.writeEndArray();
        });
    }
}
