package dev.cdigen.cli;

import dev.cdigen.host.Host;
import java.io.IOException;
import java.nio.file.Path;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

/** The options that say which machine's driver and GPUs are read. */
final class HostOptions {
    @Mixin
    private final RootOption root = new RootOption();

    @Option(
            names = "--nvidia-smi",
            order = 702,
            paramLabel = "PATH",
            description = "The nvidia-smi to ask about GPUs and MIG devices.")
    private @Nullable Path nvidiaSmi;

    Host host() throws IOException {
        Host host = root.host();
        return nvidiaSmi == null ? host : host.withNvidiaSmi(nvidiaSmi);
    }
}
