package dev.cdigen.cli.options;

import dev.cdigen.cli.flag.Flag;
import dev.cdigen.cli.flag.Flags;
import dev.cdigen.host.Host;
import java.nio.file.Path;

/** {@code --root}, for commands that read a machine's files. */
public final class RootFlag extends Flags {
    private final Flag<Path> root = add(Flag.path("--root DIR", "Read the host from DIR as if it were /."));

    public RootFlag() {
        super("Which host");
    }

    public boolean isGiven() {
        return root.isGiven();
    }

    public Path directory() {
        return root.orElse(Path.of("/"));
    }

    public Host host() {
        return root.isGiven() ? Host.under(root.get()) : Host.local();
    }
}
