package dev.cdigen.containerd;

import dev.cdigen.change.FileChange;
import dev.cdigen.change.Plan;
import dev.cdigen.finding.Finding;
import dev.cdigen.internal.edit.Change;
import dev.cdigen.internal.edit.Transaction;
import java.io.IOException;
import java.util.List;

/** Changes to containerd's config that have been worked out and checked. Making one writes nothing. */
public final class ConfigPlan implements Plan {
    private final Transaction.Planner<Change> planner;
    private final Change change;

    private ConfigPlan(Transaction.Planner<Change> planner, Change change) {
        this.planner = planner;
        this.change = change;
    }

    static ConfigPlan of(Transaction.Planner<Change> planner) throws IOException {
        return new ConfigPlan(planner, planner.plan());
    }

    @Override
    public List<FileChange> changes() {
        return change.transaction().neededParts(this::apply);
    }

    @Override
    public List<Finding> findings() {
        return change.findings();
    }

    /**
     * Returns whether to restart containerd for the changes to take effect. False too where a restart would stop every
     * pod; a {@code runtime-file-missing} warning then says what to install first.
     */
    public boolean restartRequired() {
        return !change.restart().services().isEmpty();
    }

    @Override
    public List<String> servicesToRestart() {
        return change.restart().services();
    }

    @Override
    public ConfigPlan apply() throws IOException {
        return new ConfigPlan(planner, Transaction.applyAfresh(change, planner, Change::transaction));
    }
}
