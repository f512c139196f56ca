package dev.cdigen.cli;

import picocli.CommandLine.Command;

@Command(name = "validate")
final class ValidateCommand extends Action {
    @Override
    void run(Report report) {
        throw usageError("not built yet");
    }
}
