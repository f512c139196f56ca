package dev.cdigen.internal.setup;

import dev.cdigen.finding.CdiException;
import dev.cdigen.finding.Code;
import dev.cdigen.internal.host.Machine;
import dev.cdigen.internal.host.VisibleHost;
import java.io.IOException;

/** Restarts the engines after a change, and rolls the change back if one of them does not come up. */
public final class EngineRestarter {
    private EngineRestarter() {}

    /**
     * Restarts each unit that is due.
     *
     * @throws CdiException if one did not come up
     */
    public static void restart(Machine machine, Restarts restarts, Rollback rollback) throws IOException {
        if (restarts.due().isEmpty()) {
            return;
        }
        Systemd systemd = Systemd.of(new VisibleHost(machine)).orElseThrow();
        systemd.reload();
        try {
            for (Restarts.Due due : restarts.due()) {
                if (!systemd.restartAndVerify(due.unit())) {
                    throw recover(systemd, due, rollback);
                }
            }
        } finally {
            restarts.dropRestarted(systemd);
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
                "see why with `journalctl -u " + failed.unit() + "`");
    }
}
