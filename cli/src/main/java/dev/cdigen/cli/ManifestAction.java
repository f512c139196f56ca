package dev.cdigen.cli;

import dev.cdigen.change.FileChange;
import java.io.IOException;
import java.nio.file.Path;
import java.util.Optional;

/** A command that prints one manifest, or writes it to a file. */
abstract class ManifestAction extends Action {
    private final Flag<Path> output = add(Flag.output("Write here, not to standard output."));

    private final WriteFlags write = include(new WriteFlags());

    ManifestAction(String name, String description, String example) {
        super(name, description, example);
    }

    abstract String manifest();

    @Override
    final void run(Report report) throws IOException {
        Optional<Path> file = outputFile(output, write);
        if (file.isPresent()) {
            report.write(FileChange.plan(file.get(), manifest()), write);
        } else {
            report.printResult(manifest());
        }
    }
}
