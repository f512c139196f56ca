package dev.cdigen.internal.setup;

import dev.cdigen.finding.CdiException;
import dev.cdigen.finding.Code;
import dev.cdigen.internal.host.Machine;
import dev.cdigen.internal.host.VisibleHost;
import java.io.IOException;

/** Restarts the engines after a change, and steps back from the change if one of them does not come up. */
public final class EngineRestarter {
    /** Takes back what was done to an engine, and returns a clause that says so. */
    public interface WayBack {
        WayBack NONE = engine -> "";

        String take(String engine) throws IOException;
    }

    private EngineRestarter() {}

    /**
     * Restarts each unit that is due.
     *
     * @throws CdiException if one did not come up
     */
    public static void restart(Machine machine, Restarts restarts, WayBack wayBack) throws IOException {
        if (restarts.due().isEmpty()) {
            return;
        }
        Systemd systemd = Systemd.of(new VisibleHost(machine)).orElseThrow();
        systemd.reload();
        try {
            for (Restarts.Due due : restarts.due()) {
                if (!systemd.restarts(due.unit())) {
                    throw recover(systemd, due, wayBack);
                }
            }
        } finally {
            restarts.tidy(systemd);
        }
    }

    private static CdiException recover(Systemd systemd, Restarts.Due failed, WayBack wayBack) throws IOException {
        String stepBack = wayBack.take(failed.engine());
        systemd.reload();
        String outcome = systemd.restarts(failed.unit()) ? "it runs again" : "it is still down";
        return Code.SERVICE_FAILED.refusal(
                failed.unit(),
                "it did not come up" + stepBack + ", and " + outcome,
                "see why with `journalctl -u " + failed.unit() + "`");
    }
}
