package dev.cdigen.cli;

import dev.cdigen.host.Host;
import java.io.IOException;
import java.nio.file.Path;

/** The options that say which machine's driver and GPUs are read. */
final class HostFlags extends Flags {
    private final RootFlag root = include(new RootFlag());

    private final Flag<Path> snapshot =
            add(Flag.path("--snapshot FILE", "Read the host from a file that cdi scan wrote."));

    private final Flag<Path> nvidiaSmi = add(nvidiaSmi());

    HostFlags() {
        super("Which host");
    }

    static Flag<Path> nvidiaSmi() {
        return Flag.path("--nvidia-smi PATH", "The nvidia-smi to ask about GPUs and MIG devices.");
    }

    Host host() throws IOException {
        if (snapshot.isGiven() && (root.isGiven() || nvidiaSmi.isGiven())) {
            throw new UsageException("--snapshot cannot go with --root or --nvidia-smi; give those to cdi scan");
        }
        Host host = snapshot.isGiven() ? Host.snapshot(snapshot.get()) : root.host();
        return nvidiaSmi.isGiven() ? host.withNvidiaSmi(nvidiaSmi.get()) : host;
    }
}
