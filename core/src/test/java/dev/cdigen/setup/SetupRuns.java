package dev.cdigen.setup;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;

import dev.cdigen.Cdi;
import dev.cdigen.finding.Finding;
import dev.cdigen.finding.Severity;
import dev.cdigen.testing.Server;
import java.io.IOException;
import java.util.List;
import java.util.Map;

/** Runs setup, refresh and undo on an imitation host. */
final class SetupRuns {
    static final SetupOptions USUAL = SetupOptions.defaults();
    static final String SPEC = "/run/cdi/nvidia.json";
    static final String RECORD = "/etc/cdigen/setup.json";
    static final String WANTS = "/etc/systemd/system/multi-user.target.wants/";

    private SetupRuns() {}

    static SetupPlan setUp(Server server, SetupOptions options) throws IOException {
        return Cdi.setup(server.files()).plan(options).apply();
    }

    static SetupPlan refresh(Server server) throws IOException {
        return Cdi.setup(server.files()).planRefresh(USUAL).apply();
    }

    static SetupPlan undo(Server server) throws IOException {
        return Cdi.setup(server.files()).planUndo().apply();
    }

    /** Returns the locations of a plan's findings of one severity. */
    static List<String> located(Severity severity, SetupPlan plan) {
        return plan.findings().stream()
                .filter(finding -> finding.severity() == severity)
                .map(Finding::location)
                .toList();
    }

    static boolean gpusResolve(Server server) throws IOException {
        return Cdi.registry(server.files()).deviceNames().contains("nvidia.com/gpu=all");
    }

    /** Asserts that an undo has no error, restores every byte, and leaves nothing for another. */
    static void assertUndoes(Server server, Map<String, String> before) throws IOException {
        assertEquals(List.of(), located(Severity.ERROR, undo(server)));
        assertEquals(List.of(), Server.differences(before, server.state()));
        assertFalse(undo(server).isNeeded());
    }
}
