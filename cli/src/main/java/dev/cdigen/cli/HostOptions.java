package dev.cdigen.cli;

import dev.cdigen.host.Host;
import java.io.IOException;
import java.nio.file.Path;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.ParameterException;

/** The options that say which machine's driver and GPUs are read. */
final class HostOptions {
    @Mixin
    private final RootOption root = new RootOption();

    @Option(
            names = "--snapshot",
            order = 701,
            paramLabel = "FILE",
            description = "Read the host from a file that cdi scan wrote.")
    private @Nullable Path snapshot;

    @Option(
            names = "--nvidia-smi",
            order = 702,
            paramLabel = "PATH",
            description = "The nvidia-smi to ask about GPUs and MIG devices.")
    private @Nullable Path nvidiaSmi;

    @CommandLine.Spec(CommandLine.Spec.Target.MIXEE)
    @SuppressWarnings("NullAway.Init") // Set by picocli.
    private CommandSpec command;

    Host host() throws IOException {
        if (snapshot != null && (root.isGiven() || nvidiaSmi != null)) {
            throw new ParameterException(
                    command.commandLine(), "--snapshot cannot go with --root or --nvidia-smi; give those to cdi scan");
        }
        Host host = snapshot == null ? root.host() : Host.snapshot(snapshot);
        return nvidiaSmi == null ? host : host.withNvidiaSmi(nvidiaSmi);
    }
}
