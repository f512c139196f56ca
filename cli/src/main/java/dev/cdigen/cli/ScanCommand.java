package dev.cdigen.cli;

import picocli.CommandLine.Command;

@Command(name = "scan")
final class ScanCommand extends Action {
    @Override
    void run(Report report) {
        throw usageError("not built yet");
    }
}
