package dev.cdigen.cli;

import dev.cdigen.Cdi;
import dev.cdigen.generate.GenerateOptions;
import dev.cdigen.host.Host;
import dev.cdigen.kubernetes.BundleOptions;
import dev.cdigen.kubernetes.NodeBundle;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

/** {@code cdi kubernetes bundle}. */
@Command(
        name = "bundle",
        description = "Pack the driver's files for a kind node, as a tar archive to extract at its root.",
        footer = "  cdi kubernetes bundle --plugin --output node.tar")
final class BundleCommand extends Action {
    @Option(
            names = "--output",
            converter = OutputFile.class,
            order = 1,
            required = true,
            paramLabel = "FILE",
            description = "The archive to write.")
    private @Nullable Path output;

    @Option(
            names = "--plugin",
            order = 2,
            description = "Add a spec, cdi with its Java, and cdi-start, which makes the node offer the GPU.")
    private boolean plugin;

    @Option(names = "--toolkit", order = 3, description = "Add NVIDIA's runtime programs and their config.toml.")
    private boolean toolkit;

    @Option(
            names = "--spec",
            order = 4,
            paramLabel = "FILE",
            description = "Add this CDI spec and what it mounts, and set the runtime's mode to cdi.")
    private @Nullable Path spec;

    @Mixin
    private final DiscoverFlags discover = new DiscoverFlags();

    @Mixin
    private final HostOptions host = new HostOptions();

    @Mixin
    private final WriteOptions write = new WriteOptions();

    @Override
    void run(Report report) throws IOException {
        Path file = outputFile(output, write)
                .orElseThrow(() -> usageError("a bundle cannot go to standard output; give --output a file"));
        Host board = host.host();
        BundleOptions options = BundleOptions.of(discover.options()).withToolkit(toolkit);
        if (spec != null) {
            options = options.withSpec(spec);
        } else if (plugin) {
            // The bundle reports what discovery finds, so the spec's findings would be repeats.
            GenerateOptions defaults = GenerateOptions.defaults().withDiscovery(discover.options());
            options = options.withGeneratedSpec(Cdi.generate(board, defaults).spec());
        }
        NodeBundle bundle = NodeBundle.collect(board, plugin ? NodeKit.addTo(options) : options);
        report.add(bundle.findings());
        report.write(List.of(bundle.planWrite(file)), write);
    }
}
