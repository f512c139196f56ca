package dev.cdigen.internal.edit;

import dev.cdigen.finding.Finding;
import dev.cdigen.internal.collect.Lists;
import java.util.List;
import java.util.Optional;

/**
 * Planned edits to a set of files, which a larger plan can join to its own.
 *
 * @param transaction the writes, with those of the undo record
 * @param findings warnings and notes
 * @param restart what must be restarted to take them up
 */
public record Change(Transaction transaction, List<Finding> findings, Restart restart) {
    /**
     * Services of systemd.
     *
     * @param ofUser whether they are a user's own, which root's {@code systemctl} does not reach
     */
    public record Restart(List<String> services, boolean ofUser) {
        public static final Restart NONE = new Restart(List.of(), false);

        /** Returns the shell commands, which first have systemd load its units again if {@code reload} is set. */
        public List<String> commands(boolean reload) {
            if (services.isEmpty()) {
                return List.of();
            }
            String systemctl = ofUser ? "systemctl --user" : "systemctl";
            String restart = systemctl + " restart " + String.join(" ", services);
            return reload ? List.of(systemctl + " daemon-reload", restart) : List.of(restart);
        }

        /** Returns the {@link #commands} as one line. */
        public Optional<String> command(boolean reload) {
            return services.isEmpty() ? Optional.empty() : Optional.of(String.join(" && ", commands(reload)));
        }
    }

    public static Change of(Transaction transaction, List<Finding> findings, Restart ifChanged) {
        return new Change(transaction, findings, transaction.isNeeded() ? ifChanged : Restart.NONE);
    }

    /** Returns these edits, followed by others to the same user's services. */
    public Change then(Change next) {
        return new Change(
                transaction.then(next.transaction),
                Lists.concat(findings, next.findings),
                new Restart(Lists.concat(restart.services(), next.restart.services()), restart.ofUser()));
    }

    /** Returns whether a unit changes, so that systemd must load its units again before the restart. */
    public boolean changesUnit() {
        return transaction.writes().stream()
                .anyMatch(write -> write.isNeeded() && write.name().contains(".service.d/"));
    }

    /** Returns the shell command for the restart; nothing if none is needed. */
    public Optional<String> restartCommand() {
        return restart.command(changesUnit());
    }
}
