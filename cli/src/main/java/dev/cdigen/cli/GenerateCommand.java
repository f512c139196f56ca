package dev.cdigen.cli;

import dev.cdigen.Cdi;
import dev.cdigen.Generated;
import dev.cdigen.generate.GenerateOptions;
import dev.cdigen.spec.SpecFormat;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

/** {@code cdi generate}. */
@Command(
        name = "generate",
        description = "Write a CDI spec for the host's NVIDIA GPUs.",
        footer = "  cdi generate --output /etc/cdi/nvidia.json")
final class GenerateCommand extends Action {
    @Option(
            names = "--output",
            converter = OutputFile.class,
            order = 1,
            paramLabel = "FILE",
            description = "Write here, not to standard output.")
    private @Nullable Path output;

    @Option(
            names = {"--format", "--output-format"},
            order = 2,
            paramLabel = "FORMAT",
            description = "json or yaml (default: by the output's extension, else json).")
    private @Nullable SpecFormat format;

    @Mixin
    private final SpecFlags spec = new SpecFlags();

    @Mixin
    private final DiscoverFlags discover = new DiscoverFlags();

    @Mixin
    private final HostOptions host = new HostOptions();

    @Mixin
    private final WriteOptions write = new WriteOptions();

    @Override
    void run(Report report) throws IOException {
        Optional<Path> file = outputFile(output, write);
        GenerateOptions options = spec.options(discover.options());
        Generated result = Cdi.generate(host.host(), options);
        report.add(result.findings());
        if (file.isPresent()) {
            report.add(result.findingsAt(file.get()));
            report.write(
                    List.of(format == null ? result.planWrite(file.get()) : result.planWrite(file.get(), format)),
                    write);
        } else if (result.needsHostFiles()) {
            throw usageError(
                    "this loader needs --output FILE: its spec works only with the files that are written with it");
        } else if (!report.failed()) {
            report.printResult(result.spec().text(Objects.requireNonNullElse(format, SpecFormat.JSON)));
        }
    }
}
