package dev.cdigen.cli;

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
        footer = "  cdi kubernetes bundle --toolkit --spec nvidia.json --output driver.tar")
final class BundleCommand extends Action {
    @Option(
            names = "--output",
            converter = OutputFile.class,
            order = 1,
            required = true,
            paramLabel = "FILE",
            description = "The archive to write.")
    private @Nullable Path output;

    @Option(names = "--toolkit", order = 2, description = "Add NVIDIA's runtime programs and their config.toml.")
    private boolean toolkit;

    @Option(
            names = "--spec",
            order = 3,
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
        BundleOptions options = BundleOptions.of(discover.options());
        if (toolkit) {
            options = options.withToolkit(true);
        }
        NodeBundle bundle = NodeBundle.collect(host.host(), spec == null ? options : options.withSpec(spec));
        report.add(bundle.findings());
        report.write(List.of(bundle.planWrite(file)), write);
    }
}
