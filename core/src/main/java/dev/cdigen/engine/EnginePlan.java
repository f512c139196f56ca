package dev.cdigen.engine;

import dev.cdigen.change.FileChange;
import dev.cdigen.finding.Finding;
import dev.cdigen.internal.edit.Transaction;
import dev.cdigen.internal.engine.EngineChange;
import java.io.IOException;
import java.util.List;
import java.util.Optional;

/** Changes to an engine's files that have been worked out. Making one writes nothing. */
public final class EnginePlan {
    private final Transaction.Planner<EngineChange> planner;
    private final EngineChange change;

    private EnginePlan(Transaction.Planner<EngineChange> planner, EngineChange change) {
        this.planner = planner;
        this.change = change;
    }

    static EnginePlan of(Transaction.Planner<EngineChange> planner) throws IOException {
        return new EnginePlan(planner, planner.plan());
    }

    /** Returns a change for each file that would differ. Applying any of them makes them all. */
    public List<FileChange> changes() {
        return change.transaction().parts().stream()
                .filter(FileChange::isNeeded)
                .toList();
    }

    /** Returns the warnings and notes. */
    public List<Finding> findings() {
        return change.findings();
    }

    /** Returns the shell command that makes the engine take up the changes; nothing if none is needed. */
    public Optional<String> restartCommand() {
        return change.restartCommand();
    }

    /**
     * Makes the changes, all or none. It waits for any other run on the same engine, and then plans again, so that no
     * edit made meanwhile is lost.
     *
     * @return the plan that was carried out
     */
    public EnginePlan apply() throws IOException {
        return new EnginePlan(planner, Transaction.applyAfresh(change, planner, EngineChange::transaction));
    }
}
