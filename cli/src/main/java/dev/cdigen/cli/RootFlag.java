package dev.cdigen.cli;

import dev.cdigen.host.Host;
import java.nio.file.Path;

/** {@code --root}, for commands that read a machine's files. */
final class RootFlag extends Flags {
    private final Flag<Path> root = add(Flag.path("--root DIR", "Read the host from DIR as if it were /."));

    RootFlag() {
        super("Which host");
    }

    boolean isGiven() {
        return root.isGiven();
    }

    Path directory() {
        return root.orElse(Path.of("/"));
    }

    Host host() {
        return root.isGiven() ? Host.under(root.get()) : Host.local();
    }
}
