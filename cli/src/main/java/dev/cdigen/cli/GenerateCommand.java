package dev.cdigen.cli;

import picocli.CommandLine.Command;

@Command(name = "generate")
final class GenerateCommand extends Action {
    @Override
    void run(Report report) {
        throw usageError("not built yet");
    }
}
