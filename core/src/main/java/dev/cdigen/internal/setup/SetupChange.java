package dev.cdigen.internal.setup;

import dev.cdigen.finding.Finding;
import dev.cdigen.internal.edit.Transaction;
import dev.cdigen.internal.host.HostPath;
import dev.cdigen.internal.host.Machine;
import dev.cdigen.internal.host.VisibleHost;
import dev.cdigen.spec.Spec;
import java.io.IOException;
import java.util.List;
import java.util.Optional;

/**
 * A planned set-up, refresh or undo.
 *
 * @param engines their names and releases
 * @param spec nothing for an undo
 */
public record SetupChange(
        Transaction transaction,
        List<Finding> findings,
        List<String> engines,
        Optional<Placed> spec,
        ServiceSteps services,
        EngineRestarter.WayBack wayBack) {

    /** The GPUs' spec, and its place on the host. */
    public record Placed(Spec spec, HostPath file) {}

    /** Plans again under the lock and makes those writes, with the steps in systemd around them. */
    public SetupChange apply(Machine host, Transaction.Planner<SetupChange> planner) throws IOException {
        Transaction clearing = KilledRun.clearing(new VisibleHost(host));
        services.beforeWriting();
        SetupChange done;
        try {
            done = Transaction.applyAfresh(this, planner, change -> clearing.then(change.transaction));
        } catch (IOException | RuntimeException failure) {
            services.afterFailure(failure);
            throw failure;
        }
        services.afterWriting(done.transaction.isNeeded());
        return new SetupChange(done.transaction, done.findings, done.engines, done.spec, services, done.wayBack);
    }
}
