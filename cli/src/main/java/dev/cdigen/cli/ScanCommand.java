package dev.cdigen.cli;

import dev.cdigen.Cdi;
import dev.cdigen.Scanned;
import dev.cdigen.discover.DiscoverOptions;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

/** {@code cdi scan}. */
@Command(
        name = "scan",
        description = "Record the host's driver and devices in one file, for generate --snapshot.",
        footer = "  cdi scan --output host.json")
final class ScanCommand extends Action {
    @Option(
            names = "--output",
            converter = OutputFile.class,
            order = 1,
            paramLabel = "FILE",
            description = "Write here, not to standard output.")
    private @Nullable Path output;

    @Mixin
    private final DiscoverFlags discover = new DiscoverFlags();

    @Mixin
    private final HostOptions host = new HostOptions();

    @Mixin
    private final WriteOptions write = new WriteOptions();

    @Override
    void run(Report report) throws IOException {
        Optional<Path> file = outputFile(output, write);
        DiscoverOptions options = discover.options();
        Scanned result = Cdi.scan(host.host(), options);
        report.add(result.findings());
        if (file.isPresent()) {
            report.write(List.of(result.planWrite(file.get())), write);
        } else if (!report.failed()) {
            report.printResult(result.text());
        }
    }
}
