package dev.cdigen.cli;

import dev.cdigen.change.FileChange;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

/** A command that prints one manifest, or writes it to a file. */
abstract class ManifestAction extends Action {
    @Option(
            names = "--output",
            converter = OutputFile.class,
            order = 100,
            paramLabel = "FILE",
            description = "Write here, not to standard output.")
    private @Nullable Path output;

    @Mixin
    private final WriteOptions write = new WriteOptions();

    abstract String manifest();

    @Override
    final void run(Report report) throws IOException {
        Optional<Path> file = outputFile(output, write);
        if (file.isPresent()) {
            report.write(List.of(FileChange.plan(file.get(), manifest())), write);
        } else {
            report.printResult(manifest());
        }
    }
}
