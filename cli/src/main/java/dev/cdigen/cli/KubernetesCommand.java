package dev.cdigen.cli;

import picocli.CommandLine.Command;

@Command(name = "kubernetes")
final class KubernetesCommand extends Action {
    @Override
    void run(Report report) {
        throw usageError("not built yet");
    }
}
