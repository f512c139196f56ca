package dev.cdigen.engine;

import dev.cdigen.change.FileChange;
import dev.cdigen.change.Plan;
import dev.cdigen.finding.Finding;
import dev.cdigen.internal.collect.Lists;
import dev.cdigen.internal.edit.Change;
import dev.cdigen.internal.edit.Transaction;
import dev.cdigen.internal.finding.Findings;
import dev.cdigen.internal.host.VisibleHost;
import java.io.IOException;
import java.util.List;
import java.util.Optional;

/** Changes to an engine's files that have been worked out. Making one writes nothing. */
public final class EnginePlan implements Plan {
    private final Transaction.Planner<Change> planner;
    private final Change change;
    private final VisibleHost.Reading<List<Finding>> obstacles;

    private EnginePlan(
            Transaction.Planner<Change> planner, Change change, VisibleHost.Reading<List<Finding>> obstacles) {
        this.planner = planner;
        this.change = change;
        this.obstacles = obstacles;
    }

    /** {@code obstacles} finds why the engine would not come back from a restart, once the edits are made. */
    static EnginePlan of(Transaction.Planner<Change> planner, VisibleHost.Reading<List<Finding>> obstacles)
            throws IOException {
        return new EnginePlan(planner, planner.plan(), obstacles);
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

    /** {@inheritDoc} If the engine would not come back from a restart, the result says why, and advises none. */
    @Override
    public EnginePlan apply() throws IOException {
        Change done = Transaction.applyAfresh(change, planner, Change::transaction);
        List<Finding> faults =
                done.restart().services().isEmpty() ? List.of() : Lists.map(obstacles.read(), Findings::softened);
        Change withoutRestart =
                new Change(done.transaction(), Lists.concat(faults, done.findings()), Change.Restart.NONE);
        return new EnginePlan(planner, faults.isEmpty() ? done : withoutRestart, obstacles);
    }
}
