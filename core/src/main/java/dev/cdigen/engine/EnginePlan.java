package dev.cdigen.engine;

import dev.cdigen.change.FileChange;
import dev.cdigen.change.Plan;
import dev.cdigen.finding.Finding;
import dev.cdigen.internal.edit.Change;
import dev.cdigen.internal.edit.Transaction;
import java.io.IOException;
import java.util.List;
import java.util.Optional;

/** Changes to an engine's files that have been worked out. Making one writes nothing. */
public final class EnginePlan implements Plan {
    private final Transaction.Planner<Change> planner;
    private final Change change;

    private EnginePlan(Transaction.Planner<Change> planner, Change change) {
        this.planner = planner;
        this.change = change;
    }

    static EnginePlan of(Transaction.Planner<Change> planner) throws IOException {
        return new EnginePlan(planner, planner.plan());
    }

    @Override
    public List<FileChange> changes() {
        return change.transaction().neededParts(this::apply);
    }

    @Override
    public List<Finding> findings() {
        return change.findings();
    }

    @Override
    public List<String> servicesToRestart() {
        return change.restart().services();
    }

    /** Also has systemd reload a changed unit, and reaches the services of a rootless user. */
    @Override
    public Optional<String> restartCommand() {
        return change.restartCommand();
    }

    @Override
    public EnginePlan apply() throws IOException {
        return new EnginePlan(planner, Transaction.applyAfresh(change, planner, Change::transaction));
    }
}
