package dev.cdigen.cli;

import dev.cdigen.host.Host;
import java.nio.file.Path;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** {@code --root}, for commands that read a machine's files. */
final class RootOption {
    @Option(names = "--root", order = 700, paramLabel = "DIR", description = "Read the host from DIR as if it were /.")
    private @Nullable Path root;

    boolean isGiven() {
        return root != null;
    }

    Path directory() {
        return root == null ? Path.of("/") : root;
    }

    Host host() {
        return root == null ? Host.local() : Host.under(root);
    }
}
