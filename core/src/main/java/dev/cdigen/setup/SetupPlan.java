package dev.cdigen.setup;

import dev.cdigen.change.FileChange;
import dev.cdigen.change.Plan;
import dev.cdigen.finding.CdiException;
import dev.cdigen.finding.Finding;
import dev.cdigen.internal.edit.Transaction;
import dev.cdigen.internal.engine.Installation;
import dev.cdigen.internal.host.Machine;
import dev.cdigen.internal.setup.SetupChange;
import dev.cdigen.spec.Spec;
import java.io.IOException;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/** A set-up, refresh or undo that has been worked out and checked. Making one changes nothing. */
public final class SetupPlan implements Plan {
    private final Machine machine;
    private final Transaction.Planner<SetupChange> planner;
    private final SetupChange change;
    private final List<String> servicesToRestart;

    private SetupPlan(
            Machine machine,
            Transaction.Planner<SetupChange> planner,
            SetupChange change,
            List<String> servicesToRestart) {
        this.machine = machine;
        this.planner = planner;
        this.change = change;
        this.servicesToRestart = servicesToRestart;
    }

    static SetupPlan of(Machine machine, Transaction.Planner<SetupChange> planner) throws IOException {
        SetupChange change = SetupChange.plan(planner);
        return new SetupPlan(
                machine, planner, change, change.services().restarts().all());
    }

    /** Returns whether a file would differ, or one of the boot units would be started or stopped. */
    @Override
    public boolean isNeeded() {
        return change.transaction().isNeeded() || change.services().isNeeded();
    }

    @Override
    public List<FileChange> changes() {
        return change.transaction().neededParts(this::apply);
    }

    @Override
    public List<Finding> findings() {
        return change.findings();
    }

    /** Returns the engines that a set-up serves, such as {@code docker:28.5.2}; none for a refresh or an undo. */
    public List<String> engines() {
        return installations().map(Installation::nameAndRelease).toList();
    }

    /** Returns those of {@link #engines} that read the spec, which a release from before CDI does not. */
    public List<String> enginesWithCdi() {
        return installations()
                .filter(Installation::hasCdi)
                .map(Installation::nameAndRelease)
                .toList();
    }

    /** Returns whether the host is set up for Kubernetes, by this run's options or the remembered ones. */
    public boolean isForKubernetes() {
        return change.offer().filter(SetupChange.Offer::kubernetes).isPresent();
    }

    /** Returns the GPUs' spec; nothing for an undo. */
    public Optional<Spec> spec() {
        return change.offer().map(SetupChange.Offer::spec);
    }

    /** Returns the path of that spec on the host. */
    public Optional<String> specFile() {
        return change.offer().map(offer -> offer.file().toString());
    }

    /** Returns the engines' services that must be restarted to take up these changes, or those of an earlier run. */
    @Override
    public List<String> servicesToRestart() {
        return servicesToRestart;
    }

    /**
     * {@inheritDoc} If an engine is known not to come back from its restart, the result has those errors, and no
     * service to restart.
     *
     * <p>A rollback also starts the units that were stopped. Waiting for systemd may delay an exit by up to 10 minutes.
     *
     * @throws CdiException if the work is now refused, or a boot unit cannot be started
     */
    @Override
    public SetupPlan apply() throws IOException {
        SetupChange done = change.apply(machine, planner);
        List<Finding> obstacles = done.services().restarts().obstacles(machine);
        return new SetupPlan(
                machine, planner, done.with(obstacles), obstacles.isEmpty() ? servicesToRestart : List.of());
    }

    /**
     * Makes the changes, and restarts those of {@link #servicesToRestart} that this machine's systemd runs. Restarting
     * Docker stops its containers, unless it has {@code live-restore}. An interruption or a signal waits for a restart
     * that has begun, and for its rollback if it fails. The other engines are then left to restart.
     *
     * @return the plan that was carried out, which names the services that are left to restart
     * @throws CdiException if an engine does not come up. A first set-up has then been undone; after a later one, that
     *     engine's config has been put back. Either way the engine has been started again. Also if one is known not to start; none is then stopped.
     */
    public SetupPlan applyAndRestart() throws IOException {
        SetupChange done = change.apply(machine, planner);
        return new SetupPlan(machine, planner, done, done.services().restartEngines(machine, done.rollback()));
    }

    private Stream<Installation> installations() {
        return change.offer().stream().flatMap(offer -> offer.engines().stream());
    }
}
