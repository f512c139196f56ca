package dev.cdigen.internal.setup;

import dev.cdigen.finding.CdiException;
import dev.cdigen.finding.Code;
import dev.cdigen.finding.Finding;
import dev.cdigen.internal.collect.Lists;
import dev.cdigen.internal.edit.OrderlyStop;
import dev.cdigen.internal.edit.Transaction;
import dev.cdigen.internal.edit.Work;
import dev.cdigen.internal.edit.Write;
import dev.cdigen.internal.finding.Advice;
import dev.cdigen.internal.host.Machine;
import dev.cdigen.internal.host.VisibleHost;
import dev.cdigen.internal.text.Quoted;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

/**
 * What systemd is told around a transaction. Nothing is told while the transaction's lock is held, since the boot unit
 * waits for that lock and the engines wait for the boot unit.
 */
public final class ServiceSteps {
    /** For a host whose services are left alone. */
    static final ServiceSteps NONE = new ServiceSteps(Optional.empty(), List.of(), List.of(), Restarts.NONE);

    private final Optional<Systemd> systemd;
    private final List<String> stopping;
    private final List<String> starting;
    private final Restarts restarts;

    private ServiceSteps(Optional<Systemd> systemd, List<String> stopping, List<String> starting, Restarts restarts) {
        this.systemd = systemd;
        this.stopping = stopping;
        this.starting = starting;
        this.restarts = restarts;
    }

    /** Plans to stop those of {@code unwanted} that run, and to start those of {@code wanted} that do not. */
    static ServiceSteps plan(VisibleHost host, List<String> unwanted, List<String> wanted, Restarts restarts)
            throws IOException {
        Optional<Systemd> systemd = Systemd.of(host);
        if (systemd.isEmpty()) {
            return new ServiceSteps(systemd, List.of(), List.of(), restarts);
        }
        List<String> stopping = Lists.filter(unwanted, unit -> !systemd.get().isInactive(unit));
        List<String> starting = Lists.filter(wanted, unit -> systemd.get().isInactive(unit));
        return new ServiceSteps(systemd, stopping, starting, restarts);
    }

    public boolean isNeeded() {
        return !stopping.isEmpty() || !starting.isEmpty();
    }

    public Restarts restarts() {
        return restarts;
    }

    /**
     * Restarts each engine that is due, and rolls the change back if one does not come up. An interruption takes effect
     * between two engines, so that none is left down.
     *
     * @return the units that are left to restart
     * @throws CdiException if an engine did not come up; or, before any is stopped, if one is known not to
     */
    public List<String> restartEngines(Machine machine, Rollback rollback) throws IOException {
        if (restarts.due().isEmpty()) {
            return restarts.byHand();
        }
        List<Finding> obstacles = restarts.obstacles(machine);
        if (!obstacles.isEmpty()) {
            Finding notRestarted = Code.SERVICE_FAILED.at(
                    Lists.join(", ", restarts.due(), Restarts.Due::unit),
                    "the files are written, but nothing was restarted, since no container would start afterwards",
                    "fix the errors above, and run this again");
            throw new CdiException(Lists.concat(obstacles, List.of(notRestarted)));
        }
        Systemd manager = systemd.orElseThrow();
        return OrderlyStop.during(OrderlyStop.SYSTEMD_TIMEOUT, () -> {
            OrderlyStop.finish(manager::reload);
            List<String> left = new ArrayList<>(restarts.all());
            for (Restarts.Due due : restarts.due()) {
                if (!Thread.currentThread().isInterrupted()) {
                    OrderlyStop.finish(() -> restart(manager, due, rollback));
                    left.remove(due.unit());
                }
            }
            return List.copyOf(left);
        });
    }

    /** Stops the unwanted units, writes, and starts the wanted ones. After a rollback, the stopped ones run again. */
    SetupChange around(Work<SetupChange> writing) throws IOException {
        return OrderlyStop.during(OrderlyStop.SYSTEMD_TIMEOUT, () -> {
            SetupChange done;
            try {
                beforeWriting();
                done = writing.run();
            } catch (IOException | RuntimeException failure) {
                OrderlyStop.finish(() -> afterFailure(failure));
                throw failure;
            }
            OrderlyStop.finish(() -> afterWriting(done.transaction()));
            return done;
        });
    }

    private void beforeWriting() throws IOException {
        restarts.save();
        for (String unit : stopping) {
            systemd.orElseThrow().stop(unit);
        }
    }

    /**
     * Starts the wanted units. A reload costs the containers of NVIDIA's legacy hook their GPU, so there is none for a new
     * unit, which systemd reads when it is first named.
     */
    private void afterWriting(Transaction written) throws IOException {
        if (systemd.isEmpty()) {
            return;
        }
        Systemd manager = systemd.get();
        List<String> changedFiles = Lists.map(Lists.filter(written.writes(), Write::isNeeded), Write::name);
        if (!stopping.isEmpty()
                || Lists.any(changedFiles, manager::hasOutdatedCopyOf)
                || Lists.any(starting, manager::needsReloadToStart)) {
            manager.reload();
        }
        start(starting);
    }

    private void afterFailure(Exception failure) {
        try {
            restarts.revert();
            start(stopping);
        } catch (IOException | CdiException another) {
            failure.addSuppressed(another);
        }
    }

    private void restart(Systemd manager, Restarts.Due due, Rollback rollback) throws IOException {
        try {
            if (!manager.restartAndVerify(due.unit())) {
                throw recover(manager, due, rollback);
            }
        } finally {
            restarts.dropRestarted(manager);
        }
    }

    private static CdiException recover(Systemd systemd, Restarts.Due failed, Rollback rollback) throws IOException {
        String rolledBack = switch (rollback.run(failed.engine())) {
            case NOTHING_CHANGED -> "";
            case CONFIG_RESTORED -> ", so its config was put back";
            case SETUP_UNDONE -> ", so the whole set-up was undone";
        };
        systemd.reload();
        String outcome = systemd.restartAndVerify(failed.unit()) ? "it runs again" : "it is still down";
        return Code.SERVICE_FAILED.refusal(
                failed.unit(),
                "it did not come up" + rolledBack + ", and " + outcome,
                "see why" + Advice.asRoot("journalctl -e -u " + Quoted.forShell(failed.unit())));
    }

    private void start(List<String> units) throws IOException {
        for (String unit : units) {
            systemd.orElseThrow().start(unit);
        }
    }
}
