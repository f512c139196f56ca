package dev.cdigen.cli;

import dev.cdigen.Cdi;
import dev.cdigen.registry.Registry;

/** Where {@code list} and {@code inject} find their specs. */
final class SpecDirFlags extends Flags {
    private final Flag<String> directories = add(Flag.text(
                    "--spec-dir DIR",
                    "A directory of specs. Repeat it for more; a later one wins. Default: /etc/cdi, /var/run/cdi.")
            .listed());

    private final RootFlag root = include(new RootFlag());

    SpecDirFlags() {
        super("Which host");
    }

    Registry read() {
        return directories.isGiven() ? Cdi.registry(root.host(), directories.values()) : Cdi.registry(root.host());
    }
}
