package dev.cdigen.cli;

import dev.cdigen.registry.Registry;
import java.util.ArrayList;
import java.util.List;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

/** Where {@code list} and {@code inject} find their specs. */
final class SpecDirOptions {
    @Option(
            names = "--spec-dir",
            order = 600,
            paramLabel = "DIR",
            split = ",",
            description =
                    "A directory of specs. Repeat it for more; a later one wins. Default: /etc/cdi, /var/run/cdi.")
    private List<String> directories = new ArrayList<>();

    @Mixin
    private final RootOption root = new RootOption();

    Registry read() {
        return directories.isEmpty() ? Registry.read(root.host()) : Registry.read(root.host(), directories);
    }
}
