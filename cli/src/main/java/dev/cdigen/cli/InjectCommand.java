package dev.cdigen.cli;

import picocli.CommandLine.Command;

@Command(name = "inject")
final class InjectCommand extends Action {
    @Override
    void run(Report report) {
        throw usageError("not built yet");
    }
}
