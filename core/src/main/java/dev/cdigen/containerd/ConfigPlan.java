package dev.cdigen.containerd;

import dev.cdigen.change.FileChange;
import dev.cdigen.finding.CdiException;
import dev.cdigen.finding.Finding;
import dev.cdigen.internal.containerd.ConfigChange;
import dev.cdigen.internal.edit.Part;
import dev.cdigen.internal.edit.Transaction;
import dev.cdigen.internal.edit.Write;
import java.io.IOException;
import java.util.List;

/** Changes to containerd's config that have been worked out and checked. Making one writes nothing. */
public final class ConfigPlan {
    private final Transaction.Planner<ConfigChange> planner;
    private final ConfigChange change;

    private ConfigPlan(Transaction.Planner<ConfigChange> planner, ConfigChange change) {
        this.planner = planner;
        this.change = change;
    }

    static ConfigPlan of(Transaction.Planner<ConfigChange> planner) throws IOException {
        return new ConfigPlan(planner, planner.plan());
    }

    /**
     * Returns a change for each file that would differ. Their diffs have no context lines and show no credentials. They
     * are only ever made together: applying any of them is the same as {@link #apply}.
     */
    public List<FileChange> changes() {
        return change.transaction().writes().stream()
                .filter(Write::isNeeded)
                .<FileChange>map(write -> new Part(write, this::apply))
                .toList();
    }

    /** Returns the warnings and notes. */
    public List<Finding> findings() {
        return change.findings();
    }

    /**
     * Returns whether to restart containerd for the changes to take effect. False too where a restart would stop every
     * pod; a {@code runtime-file-missing} warning then says what to install first.
     */
    public boolean restartRequired() {
        return !change.restarts().isEmpty();
    }

    /** Returns the systemd services to restart once the changes are made; none unless {@link #restartRequired}. */
    public List<String> servicesToRestart() {
        return change.restarts();
    }

    /**
     * Makes the changes. It waits for any other run on the same config, and then plans again from the files as they
     * are, so that no edit made meanwhile is lost. If a write fails, the earlier ones are taken back.
     *
     * @return the plan that was carried out, which is like this one unless the files have changed
     * @throws CdiException if the files have changed so that the work is now refused, or the undo record is unusable
     */
    public ConfigPlan apply() throws IOException {
        return new ConfigPlan(planner, Transaction.applyAfresh(change, planner, ConfigChange::transaction));
    }
}
