package dev.cdigen.setup;

import static dev.cdigen.setup.SetupRuns.RECORD;
import static dev.cdigen.setup.SetupRuns.SPEC;
import static dev.cdigen.setup.SetupRuns.USUAL;
import static dev.cdigen.setup.SetupRuns.WANTS;
import static dev.cdigen.setup.SetupRuns.assertUndoes;
import static dev.cdigen.setup.SetupRuns.gpusResolve;
import static dev.cdigen.setup.SetupRuns.located;
import static dev.cdigen.setup.SetupRuns.setUp;
import static dev.cdigen.setup.SetupRuns.undo;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.cdigen.Cdi;
import dev.cdigen.finding.Severity;
import dev.cdigen.testing.Server;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** With a record lost or out of date, an undo leaves a working host, and has an error for whatever stays. */
class LostRecordTest {
    private static final String UNDO_RECORD = RECORD + ".cdigen-undo";
    private static final String DROP_IN = "/etc/systemd/system/nvidia-cdi-refresh.service.d/cdigen.conf";

    @TempDir
    Path scratch;

    private Server server() throws IOException {
        return Server.in(scratch).withCdi().withDocker("26.1.5");
    }

    @ParameterizedTest
    @ValueSource(strings = {"deleted", "damaged", "deleted, and set up again"})
    void theUndoRecordStandsInForSetupJson(String fate) throws IOException {
        Server server = server().withToolkit();
        Map<String, String> before = server.state();
        setUp(server, USUAL);
        if (fate.equals("damaged")) {
            server.with(RECORD, "{");
        } else {
            server.files().remove(RECORD);
        }
        if (fate.endsWith("again")) {
            setUp(server, USUAL);
        }

        assertUndoes(server, before);
    }

    @Test
    void anOlderSetupJsonHidesNoEdit() throws IOException {
        Server server = Server.in(scratch)
                .withCdi()
                .withDocker("28.5.2")
                .withToolkit()
                .with(Server.DAEMON_JSON, Server.NVIDIA_AS_DEFAULT);
        Map<String, String> before = server.state();
        setUp(server, USUAL);
        String older = server.text(RECORD);
        setUp(server, USUAL.withTakeOver(true));
        server.with(RECORD, older);

        assertUndoes(server, before);
    }

    @Test
    void withoutTheWholeDirectoryTheSpecsComeBackAndTheRestIsNamed() throws IOException {
        Server server = server().withToolkit();
        setUp(server, USUAL);
        server.files().remove("/etc/cdigen");

        assertEquals(
                List.of(
                        UNDO_RECORD,
                        "docker",
                        "/etc/systemd/system/cdigen.path",
                        "/etc/systemd/system/cdigen.service",
                        "/etc/systemd/system-generators/cdigen-generator",
                        "/etc/systemd/system/cdigen-gpu-monitor.service",
                        "/etc/systemd/system/cdigen-nodes.service",
                        "/etc/systemd/system/cdigen-poll.service",
                        "/etc/tmpfiles.d/cdigen.conf",
                        "/etc/udev/rules.d/90-cdigen.rules"),
                located(Severity.ERROR, undo(server)));

        assertEquals(Server.OTHER_SPEC, server.text(Server.NVIDIAS_SPEC));
        assertTrue(gpusResolve(server));
        assertFalse(server.has(WANTS + "cdigen.service") || server.has(DROP_IN));
    }

    @ParameterizedTest
    @ValueSource(strings = {"/etc/cdigen", UNDO_RECORD, Server.DAEMON_JSON + ".cdigen-undo"})
    void ourSpecStaysAndOutlivesARebootIfNoOtherWouldOfferTheGpus(String lost) throws IOException {
        Server server = server();
        setUp(server, USUAL);
        String ours = server.text(SPEC);
        server.files().remove(lost);

        assertTrue(located(Severity.ERROR, undo(server)).contains("/etc/cdi/nvidia.json"));

        assertEquals(ours, server.text("/etc/cdi/nvidia.json"));
        assertFalse(server.has(SPEC));
        assertFalse(Cdi.doctor(server.files()).examine().findings().stream()
                .anyMatch(finding -> finding.code().equals("spec-stale")));
    }

    @Test
    void anEngineThatHasLostItsRecordIsNamedWithItsConfig() throws IOException {
        Server server = server().withToolkit();
        setUp(server, USUAL);
        server.files().remove(Server.DAEMON_JSON + ".cdigen-undo");

        SetupPlan done = undo(server);

        assertEquals(List.of("docker"), located(Severity.ERROR, done));
        assertTrue(done.findings().get(0).message().endsWith(Server.DAEMON_JSON));
        assertFalse(server.has(RECORD));
    }

    @Test
    void anEngineThatCannotBeRestoredYetIsFinishedByALaterUndo() throws IOException {
        String plain = Server.NVIDIA_AS_DEFAULT.replace("nvidia-container-runtime", "runc");
        Server server = server().with(Server.DAEMON_JSON, plain);
        setUp(server, USUAL);
        String edited = server.text(Server.DAEMON_JSON);
        server.with(Server.DAEMON_JSON, edited.replace("nvidia-container-runtime", "crun"));

        assertEquals(List.of(Server.DAEMON_JSON), located(Severity.ERROR, undo(server)));
        assertEquals(List.of(Server.DAEMON_JSON), located(Severity.ERROR, undo(server)));

        server.with(Server.DAEMON_JSON, edited);
        assertEquals(List.of(), located(Severity.ERROR, undo(server)));
        assertEquals(plain, server.text(Server.DAEMON_JSON));
        assertFalse(server.has("/etc/cdigen"));
    }

    @Test
    void anEngineThatWasRestoredByItselfIsNoError() throws IOException {
        Server server = server();
        setUp(server, USUAL);
        Cdi.engine(server.files(), "docker").remove().apply();

        assertEquals(List.of(), located(Severity.ERROR, undo(server)));
    }

    @Test
    void anOlderUndoRecordLeavesNoPluginRunning() throws IOException {
        Server server = server().withContainerd("2.1.0", "version = 3\n").withToolkit();
        setUp(server, USUAL);
        String older = server.text(UNDO_RECORD);
        setUp(server, USUAL.withKubernetes(true));
        server.with(UNDO_RECORD, older);

        assertEquals(
                List.of(UNDO_RECORD, "/etc/systemd/system/cdigen-device-plugin.service"),
                located(Severity.ERROR, undo(server)));

        assertFalse(server.has(WANTS + "cdigen-device-plugin.service"));
    }

    @Test
    void anOlderRecordOfAnEngineIsNamed() throws IOException {
        String record = "/etc/containerd/config.toml.cdigen-undo";
        Server server = Server.in(scratch).withCdi().withContainerd("1.7.24", "version = 2\n");
        setUp(server, USUAL);
        String older = server.text(record);
        setUp(server, USUAL.withKubernetes(true));
        server.with(record, older);

        assertEquals(List.of("containerd", "/etc/cdi/nvidia.json"), located(Severity.ERROR, undo(server)));
        assertTrue(gpusResolve(server));
    }

    @Test
    void withTheWholeDirectoryOlderTheEnabledPluginIsNamed() throws IOException {
        Server server = server().withContainerd("2.1.0", "version = 3\n");
        setUp(server, USUAL);
        String record = server.text(RECORD);
        String undoRecord = server.text(UNDO_RECORD);
        setUp(server, USUAL.withKubernetes(true));
        server.with(RECORD, record).with(UNDO_RECORD, undoRecord);

        assertEquals(List.of("cdigen-device-plugin.service"), located(Severity.WARNING, undo(server)));
    }
}
