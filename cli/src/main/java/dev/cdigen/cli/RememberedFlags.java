package dev.cdigen.cli;

import dev.cdigen.host.Host;
import dev.cdigen.setup.SetupOptions;
import dev.cdigen.spec.SpecFormat;
import java.nio.file.Path;
import java.util.List;

/** The options of {@code generate} that setup remembers. */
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
        SetupOptions more = options.withSpec(spec.options(discover.options()));
        return nvidiaSmi.isGiven() ? more.withNvidiaSmi(nvidiaSmi.get()) : more;
    }

    Host withNvidiaSmi(Host host) {
        return nvidiaSmi.isGiven() ? host.withNvidiaSmi(nvidiaSmi.get()) : host;
    }
}
