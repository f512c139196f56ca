package dev.cdigen.cli;

import picocli.CommandLine.Command;

@Command(name = "doctor")
final class DoctorCommand extends Action {
    @Override
    void run(Report report) {
        throw usageError("not built yet");
    }
}
