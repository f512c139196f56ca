package dev.cdigen.cli;

import picocli.CommandLine.Command;

@Command(name = "list")
final class ListCommand extends Action {
    @Override
    void run(Report report) {
        throw usageError("not built yet");
    }
}
