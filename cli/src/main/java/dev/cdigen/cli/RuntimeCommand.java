package dev.cdigen.cli;

import picocli.CommandLine.Command;

@Command(name = "runtime")
final class RuntimeCommand extends Action {
    @Override
    void run(Report report) {
        throw usageError("not built yet");
    }
}
