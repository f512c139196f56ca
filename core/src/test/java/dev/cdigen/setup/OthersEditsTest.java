package dev.cdigen.setup;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.cdigen.Cdi;
import dev.cdigen.change.Plan;
import dev.cdigen.containerd.RuntimeOptions;
import dev.cdigen.finding.CdiException;
import dev.cdigen.finding.Finding;
import dev.cdigen.finding.Severity;
import dev.cdigen.testing.Server;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Setup and its undo lose nothing that an operator wrote, and undo finds its settings by key. */
class OthersEditsTest {
    private static final String RUNTIME = "/usr/bin/nvidia-container-runtime";
    private static final String UNIT = "/etc/systemd/system/cdigen.service";
    private static final String RECORD = "/etc/cdigen/setup.json.cdigen-undo";
    private static final String CONTAINERD = "/etc/containerd/config.toml";

    /** Setup points this runtime at its own. */
    private static final String DOCKER = "{\"log-level\": \"info\", \"runtimes\": {\"nvidia\": {\"path\": \"runc\"}}}";

    private static final String CRIO = "/etc/crio/crio.conf";
    private static final String HANDLER = "[crio.runtime.runtimes.nvidia]";

    private final Server server;

    OthersEditsTest(@TempDir Path scratch) throws IOException {
        server = Server.in(scratch).withCdi();
    }

    private SetupPlan setUp(SetupOptions options) throws IOException {
        return Cdi.setup(server.files()).plan(options).apply();
    }

    /** Returns the errors. */
    private List<String> undo() throws IOException {
        return brief(Cdi.setup(server.files()).planUndo().apply(), Severity.ERROR);
    }

    private static List<String> brief(Plan plan, Severity severity) {
        return plan.findings().stream()
                .filter(finding -> finding.severity() == severity)
                .map(finding -> finding.code() + " " + finding.location())
                .toList();
    }

    private void edit(String file, String from, String to) throws IOException {
        assertTrue(server.text(file).contains(from), from);
        server.with(file, server.text(file).replace(from, to));
    }

    @ParameterizedTest
    @CsvSource({"false, info", "true, info", "false, warn", "true, warn"})
    void aSetupAfterConfigureIsUndoneAndKeepsTheMarkAndOtherSettings(boolean mark, String level) throws IOException {
        server.withDocker("26.1.5").with(Server.DAEMON_JSON, (mark ? "\uFEFF" : "") + DOCKER);
        Cdi.engine(server.files(), "docker").configure().apply();
        String expected = server.text(Server.DAEMON_JSON).replace("info", level);
        setUp(SetupOptions.defaults());
        edit(Server.DAEMON_JSON, "info", level);

        assertEquals(List.of(), undo());
        assertEquals(expected, server.text(Server.DAEMON_JSON));
    }

    @Test
    void aRecordThatLacksTheMarkStillRestoresEveryByte() throws IOException {
        server.withDocker("26.1.5").with(Server.DAEMON_JSON, DOCKER);
        Cdi.engine(server.files(), "docker").configure().apply();
        String expected = "\uFEFF" + server.text(Server.DAEMON_JSON);
        setUp(SetupOptions.defaults());
        server.with(Server.DAEMON_JSON, "\uFEFF" + server.text(Server.DAEMON_JSON));

        assertEquals(List.of(), undo());
        assertEquals(expected, server.text(Server.DAEMON_JSON));
    }

    @Test
    void aTomlSettingIsFoundByItsKeyAndNotByItsLine() throws IOException {
        String original = HANDLER + "\n#runtime_path = \"/bin/crun\"\nruntime_path = '/usr/bin/runc' # GPUs\n";
        server.with(CRIO, original).files().script("/usr/bin/crio", "");
        setUp(SetupOptions.defaults());
        String ours = server.text(CRIO).lines().toList().get(2);
        edit(CRIO, HANDLER, "[other]\n" + ours + "\n" + HANDLER);

        assertEquals(List.of(), undo());

        assertEquals("[other]\n" + ours + "\n" + original, server.text(CRIO));
    }

    @Test
    void theSameLineInAnotherTableIsNotTakenForADeletedSetting() throws IOException {
        server.with(CRIO, HANDLER + "\nruntime_path = \"/usr/bin/runc\"\n")
                .files()
                .script("/usr/bin/crio", "");
        setUp(SetupOptions.defaults());
        edit(CRIO, HANDLER, "[other]");
        String theirs = server.text(CRIO);

        assertEquals(List.of(), undo());

        assertEquals(theirs, server.text(CRIO));
    }

    @Test
    void aSettingThatCannotBePutBackIsAnErrorAndALaterUndoFinishes() throws IOException {
        server.withDocker("26.1.5").with(Server.DAEMON_JSON, DOCKER);
        Cdi.engine(server.files(), "docker").configure().apply();
        Map<String, String> before = server.state();
        setUp(SetupOptions.defaults());
        edit(Server.DAEMON_JSON, RUNTIME, "crun");

        assertEquals(List.of("edit-not-undone " + Server.DAEMON_JSON), undo());
        assertFalse(server.has(UNIT));
        assertTrue(server.text(RECORD).contains(RUNTIME));

        edit(Server.DAEMON_JSON, "crun", RUNTIME);
        assertEquals(List.of(), undo());
        assertEquals(List.of(), Server.differences(before, server.state()));
    }

    @Test
    void aHandlerThatWasMadeTheDefaultStays() throws IOException {
        server.withContainerd("1.7.24", "version = 2\n");
        Cdi.containerd(server.files())
                .configure(RuntimeOptions.defaults().withCdiOnly(true))
                .apply();
        setUp(SetupOptions.defaults().withKubernetes(true));
        String theirs = server.text(CONTAINERD)
                + "[plugins.'io.containerd.grpc.v1.cri'.containerd]\ndefault_runtime_name = 'nvidia'\n";
        server.with(CONTAINERD, theirs);

        assertEquals(List.of("edit-not-undone " + CONTAINERD), undo());
        assertEquals(theirs, server.text(CONTAINERD));
    }

    @Test
    void anEditedUnitOutlivesASecondSetupAndTheUndo() throws IOException {
        setUp(SetupOptions.defaults());
        String theirs = server.text(UNIT) + "Environment=TOKEN=hunter2\n";
        server.with(UNIT, theirs);

        assertTrue(brief(setUp(SetupOptions.defaults()), Severity.WARNING).contains("file-edited " + UNIT));
        assertEquals(List.of("edit-not-undone " + UNIT), undo());

        assertEquals(theirs, server.text(UNIT));
    }

    @Test
    void aLinkThatNowLeadsElsewhereStays() throws IOException {
        String link = "/etc/systemd/system/multi-user.target.wants/cdigen.service";
        setUp(SetupOptions.defaults());
        server.files().remove(link).link(link, "/srv/mine.service");

        assertEquals(List.of(), undo());
        assertEquals(Path.of("/srv/mine.service"), Files.readSymbolicLink(server.local(link)));
    }

    @Test
    void aHardLinkedConfigIsRefusedAndAnUndoGoesOnWithoutIt() throws IOException {
        server.withDocker("26.1.5").with(Server.DAEMON_JSON, "{}");
        Path twin = Files.createLink(server.local("/twin"), server.local(Server.DAEMON_JSON));
        Finding refusal = assertThrows(CdiException.class, () -> setUp(SetupOptions.defaults()))
                .findings()
                .get(0);
        assertEquals("it has hard links, which would keep the old content", refusal.message());

        Files.delete(twin);
        setUp(SetupOptions.defaults());
        Files.createLink(twin, server.local(Server.DAEMON_JSON));

        assertEquals(List.of("undo-edit-kept " + Server.DAEMON_JSON), undo());
        assertTrue(Files.isSameFile(twin, server.local(Server.DAEMON_JSON)));
        assertFalse(server.has(UNIT));
    }

    @Test
    void noDiffShowsAnotherValueOrWhatAPrivateSpecHeld() throws IOException {
        server.withDocker("26.1.5")
                .with(Server.DAEMON_JSON, "{\"log-opts\": {\"sumo-url\": \"https://logs.example/v1/hunter2\"}}")
                .with(UNIT, "[Service]\nEnvironment=A=hunter2\n# hunter2\n")
                .with("/run/cdi/nvidia.json", "{\"env\": \"hunter2\"}");
        Files.setPosixFilePermissions(
                server.local("/run/cdi/nvidia.json"), PosixFilePermissions.fromString("rw-------"));

        SetupPlan done = setUp(SetupOptions.defaults());
        String diff = done.diff()
                + done.changes()
                + Cdi.setup(server.files()).planUndo().diff();

        assertTrue(diff.contains("\n+features.cdi = true\n") && diff.contains("\n-features.cdi = true\n"), diff);
        assertFalse(diff.contains("hunter2"), diff);
    }
}
