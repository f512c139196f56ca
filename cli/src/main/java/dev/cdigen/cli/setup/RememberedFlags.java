package dev.cdigen.cli.setup;

import dev.cdigen.cli.action.CommandLineSpelling;
import dev.cdigen.cli.flag.Flag;
import dev.cdigen.cli.flag.Flags;
import dev.cdigen.cli.options.DiscoverFlags;
import dev.cdigen.cli.options.SpecFlags;
import dev.cdigen.finding.Option;
import dev.cdigen.host.Host;
import dev.cdigen.setup.SetupOptions;
import dev.cdigen.spec.SpecFormat;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** The options of {@code generate} that setup remembers. Only those that were typed count. */
final class RememberedFlags extends Flags {
    private final SpecFlags spec = include(new SpecFlags());

    private final DiscoverFlags discover = include(new DiscoverFlags());

    private final Flag<Path> nvidiaSmi =
            add(Flag.path("--nvidia-smi PATH", "The nvidia-smi to ask about GPUs and MIG devices."));

    RememberedFlags() {
        super("Which host");
        // The boot unit, the role and the module once passed this to generate. Engines read the JSON just as well.
        add(Flag.choice("--format --output-format FORMAT", "", List.of(SpecFormat.values()))
                .hidden());
    }

    SetupOptions addTo(SetupOptions options) {
        SetupOptions more = options.withSpec(spec.options(discover.options()), typed());
        return nvidiaSmi.isGiven() ? more.withNvidiaSmi(nvidiaSmi.get()) : more;
    }

    Host asking(Host host) {
        return nvidiaSmi.isGiven() ? host.withNvidiaSmi(nvidiaSmi.get()) : host;
    }

    /** Returns the library's names for those of these options that were typed. */
    Set<Option> typed() {
        List<String> names = given().stream().map(Flag::name).toList();
        return Stream.of(Option.values())
                .filter(option -> names.contains(new CommandLineSpelling().option(option, Optional.empty())))
                .collect(Collectors.toSet());
    }
}
