package dev.cdigen.cli;

import dev.cdigen.Cdi;
import dev.cdigen.Generated;
import dev.cdigen.change.FileChange;
import dev.cdigen.generate.GenerateOptions;
import dev.cdigen.spec.SpecFormat;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;

/** {@code cdi generate}. */
final class GenerateCommand extends Action {
    private final Flag<Path> output = add(Flag.output("Write here, not to standard output."));

    private final Flag<SpecFormat> format = add(Flag.choice(
            "--format --output-format FORMAT",
            "json or yaml (default: by the file's name, or json).",
            List.of(SpecFormat.values())));

    private final SpecFlags spec = includeShowing(new SpecFlags(), "--loader", "--cdi-version");

    private final DiscoverFlags discover = includeShowing(
            new DiscoverFlags(),
            "--mode",
            "--driver-root",
            "--csv.file",
            "--exclude",
            "--device-id",
            "--mount",
            "--wait");

    private final HostFlags host = includeShowing(new HostFlags(), "--root", "--snapshot");

    private final WriteFlags write = include(new WriteFlags());

    GenerateCommand() {
        super(
                "generate",
                "Write a CDI spec: the files and devices that a GPU needs.",
                "cdi generate --output nvidia.json");
    }

    @Override
    void run(Report report) throws IOException {
        Optional<Path> file = outputFile(output, write);
        GenerateOptions options = spec.options(discover.options());
        Generated result = Cdi.generate(host.host(), options);
        report.add(result.findings());
        if (file.isPresent()) {
            report.add(result.findingsAt(file.get()));
            FileChange change =
                    format.isGiven() ? result.planWrite(file.get(), format.get()) : result.planWrite(file.get());
            report.write(change, write);
        } else if (result.needsHostFiles()) {
            throw new UsageException(
                    "this loader needs --output FILE: its spec works only with the files that are written with it");
        } else {
            report.printResult(result.spec().text(format.orElse(SpecFormat.JSON)));
        }
    }
}
