package dev.cdigen.internal.setup;

import dev.cdigen.finding.Finding;
import dev.cdigen.internal.collect.Lists;
import dev.cdigen.internal.edit.Transaction;
import dev.cdigen.internal.engine.Installation;
import dev.cdigen.internal.host.HostPath;
import dev.cdigen.internal.host.Machine;
import dev.cdigen.internal.host.VisibleHost;
import dev.cdigen.spec.Spec;
import java.io.IOException;
import java.nio.file.NoSuchFileException;
import java.util.List;
import java.util.Optional;

/**
 * A planned set-up, refresh or undo.
 *
 * @param offer nothing for an undo
 */
public record SetupChange(
        Transaction transaction,
        List<Finding> findings,
        Optional<Offer> offer,
        ServiceSteps services,
        Rollback rollback) {

    /**
     * The GPUs' spec, its path on the host, and who uses it.
     *
     * @param engines none for a refresh
     * @param kubernetes whether the device plugin runs
     */
    public record Offer(Spec spec, HostPath file, List<Installation> engines, boolean kubernetes) {}

    private static final int MAX_ATTEMPTS = 10;

    /** Plans without a lock. Another run may delete a file between its being seen and read, so that is tried again. */
    public static SetupChange plan(Transaction.Planner<SetupChange> planner) throws IOException {
        return retrying(planner, planner);
    }

    /** Plans again under the lock and makes those writes, with the steps in systemd around them. */
    public SetupChange apply(Machine host, Transaction.Planner<SetupChange> planner) throws IOException {
        SetupChange done = services.around(
                () -> retrying(() -> write(host, planner), () -> planner.plan().write(host, planner)));
        return new SetupChange(done.transaction, done.findings, done.offer, services, done.rollback);
    }

    public SetupChange with(List<Finding> more) {
        return new SetupChange(transaction, Lists.concat(findings, more), offer, services, rollback);
    }

    private SetupChange write(Machine host, Transaction.Planner<SetupChange> planner) throws IOException {
        Transaction cleanup = KilledRun.planCleanup(new VisibleHost(host));
        return Transaction.applyAfresh(this, planner, change -> cleanup.then(change.transaction));
    }

    private static SetupChange retrying(Transaction.Planner<SetupChange> first, Transaction.Planner<SetupChange> again)
            throws IOException {
        for (int attempt = 1; ; attempt++) {
            try {
                return (attempt == 1 ? first : again).plan();
            } catch (NoSuchFileException deletedByAnotherRun) {
                if (attempt == MAX_ATTEMPTS) {
                    throw deletedByAnotherRun;
                }
            }
        }
    }
}
