package dev.cdigen.change;

import dev.cdigen.finding.CdiException;
import dev.cdigen.finding.Finding;
import java.io.IOException;
import java.util.List;
import java.util.Optional;
import java.util.stream.Collectors;

/** Changes to a host that have been worked out and checked. Making a plan writes nothing. */
public interface Plan {
    /** Returns whether applying this would change anything. */
    default boolean isNeeded() {
        return !changes().isEmpty();
    }

    /** Returns the diffs of all {@link #changes}. A config's shows the settings that change, and no other value. */
    default String diff() {
        return changes().stream().map(FileChange::diff).collect(Collectors.joining());
    }

    /** Returns a change for each file that would differ, in the order of writing. Applying one applies the plan. */
    List<FileChange> changes();

    /**
     * Returns the errors, warnings and notes. Only an undo has errors: they name what it cannot put back. Applying it
     * undoes the rest, and keeps the record of those edits.
     */
    List<Finding> findings();

    /** Returns the systemd services that must be restarted to take up the changes. */
    List<String> servicesToRestart();

    /** Returns the shell command that restarts them; nothing if there are none. */
    default Optional<String> restartCommand() {
        return servicesToRestart().isEmpty()
                ? Optional.empty()
                : Optional.of("systemctl restart " + String.join(" ", servicesToRestart()));
    }

    /**
     * Makes the changes, all or none, and restarts no engine.
     *
     * <p><b>Locks.</b> This waits for any other process that writes the same files, and for any other thread of this
     * JVM that applies a plan. It then plans again, so that no edit made meanwhile is lost.
     *
     * <p><b>Signals.</b> Interrupting the calling thread rolls the writes back. If the last write is already done, they stay,
     * and this returns with the interrupt flag set. While this runs, a shutdown hook interrupts the thread on SIGTERM, SIGINT,
     * SIGHUP or {@code System.exit}, and delays the exit by at most 10 seconds unless the plan's class documents more.
     *
     * @return the plan that was carried out, which is like this one unless the files have changed
     * @throws CdiException if the files have changed so that the work is now refused
     */
    Plan apply() throws IOException;
}
