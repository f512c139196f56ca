package dev.cdigen.cli;

import dev.cdigen.cli.plugin.GrpcTransport;
import dev.cdigen.host.Host;
import dev.cdigen.internal.host.DirectoryMachine;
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

    Host host() {
        DirectoryMachine machine = root.isGiven() ? DirectoryMachine.under(root.get()) : DirectoryMachine.local();
        return machine.withCri(
                socket -> new GrpcTransport().describeEngine(socket).config());
    }
}
