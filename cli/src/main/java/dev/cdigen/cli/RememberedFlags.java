package dev.cdigen.cli;

import dev.cdigen.host.Host;
import dev.cdigen.setup.SetupOptions;
import java.nio.file.Path;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;

/** The options of {@code generate} that setup remembers. Only those that were typed count. */
final class RememberedFlags {
    @Mixin
    private final SpecFlags spec = new SpecFlags();

    @Mixin
    private final DiscoverFlags discover = new DiscoverFlags();

    @Option(
            names = "--nvidia-smi",
            order = 702,
            paramLabel = "PATH",
            description = "The nvidia-smi to ask about GPUs and MIG devices.")
    private @Nullable Path nvidiaSmi;

    @CommandLine.Spec(CommandLine.Spec.Target.MIXEE)
    @SuppressWarnings("NullAway.Init") // Set by picocli.
    private CommandSpec command;

    SetupOptions addTo(SetupOptions options) {
        SetupOptions more = options.withSpec(spec.options(discover.options()), typed());
        return nvidiaSmi == null ? more : more.withNvidiaSmi(nvidiaSmi);
    }

    Host asking(Host host) {
        return nvidiaSmi == null ? host : host.withNvidiaSmi(nvidiaSmi);
    }

    /** Returns the library's names for the command's options that were typed. */
    Set<dev.cdigen.finding.Option> typed() {
        CommandLine.ParseResult parsed = command.commandLine().getParseResult();
        return Stream.of(dev.cdigen.finding.Option.values())
                .filter(option -> parsed.hasMatchedOption(new CommandLineSpelling().option(option, Optional.empty())))
                .collect(Collectors.toSet());
    }
}
