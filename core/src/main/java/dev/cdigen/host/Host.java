package dev.cdigen.host;

import dev.cdigen.finding.CdiException;
import dev.cdigen.internal.host.DirectoryMachine;
import dev.cdigen.internal.host.Machine;
import dev.cdigen.internal.host.Snapshot;
import dev.cdigen.internal.text.Text;
import java.io.IOException;
import java.nio.file.Path;

/** A machine that cdigen reads. Paths in options and in results are paths on that machine. */
public sealed interface Host permits Machine {
    /** Returns this machine. Its {@code nvidia-smi} is run only when {@code /proc} is not enough. */
    static Host local() {
        return DirectoryMachine.local();
    }

    /**
     * Returns the machine whose {@code /} is {@code root}, {@code /proc} and {@code /sys} included. Links resolve
     * inside it, and no program is run unless {@link #withNvidiaSmi} names one.
     *
     * @throws CdiException if {@code root} is not a directory
     */
    static Host under(Path root) {
        return DirectoryMachine.under(root);
    }

    /**
     * Returns the machine that {@code cdi scan} recorded in {@code file}, with this or any earlier release.
     *
     * @throws CdiException if it is no snapshot, or is damaged
     */
    static Host snapshot(Path file) throws IOException {
        return Snapshot.parse(Text.read(file), file.toString());
    }

    /**
     * Returns the same machine, with its GPUs as {@code program} reports them.
     *
     * @param program an {@code nvidia-smi} that this process can run
     * @throws CdiException if this is a snapshot, which has its own answers
     */
    Host withNvidiaSmi(Path program);
}
