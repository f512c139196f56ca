package dev.cdigen.cli;

import java.util.ArrayList;
import java.util.List;
import picocli.CommandLine;
import picocli.CommandLine.Command;

/** Refuses {@code nvidia-ctk cdi transform} by name, for those who only changed the program in a script. */
@Command(name = "transform", hidden = true, description = "Not supported.")
final class TransformCommand extends Action {
    @CommandLine.Unmatched
    List<String> ignored = new ArrayList<>();

    @Override
    void run(Report report) {
        throw Failures.unsupported("transform", "generate with --driver-root, --dev-root or --map-path instead");
    }
}
