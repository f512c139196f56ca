package dev.cdigen.setup;

import static dev.cdigen.setup.SetupRuns.SPEC;
import static dev.cdigen.setup.SetupRuns.USUAL;
import static dev.cdigen.setup.SetupRuns.assertUndoes;
import static dev.cdigen.setup.SetupRuns.gpusResolve;
import static dev.cdigen.setup.SetupRuns.located;
import static dev.cdigen.setup.SetupRuns.refresh;
import static dev.cdigen.setup.SetupRuns.setUp;
import static dev.cdigen.setup.SetupRuns.undo;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.cdigen.Cdi;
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

/** No run loses a spec that somebody else wrote, and no undo brings back one that would break the host. */
class SpecBackupTest {
    private static final String YAML = "/run/cdi/nvidia.yaml";
    private static final String FURTHER = "/run/cdi/cdigen-management.json";
    private static final String TUNED = Server.OTHER_SPEC.replace("nvidia-ctk", "hand");
    private static final String LATER = Server.OTHER_SPEC.replace("nvidia-ctk", "cron");

    @TempDir
    Path scratch;

    private Server server() throws IOException {
        return Server.in(scratch).withCdi().withPodman("5.8.2");
    }

    @ParameterizedTest
    @CsvSource({"nvidia.yaml, true", "nvidia.yaml, false", "nvidia.json, true", "other.yaml, true", "other.yaml, false"
    })
    void theNewerOfTwoSpecsComesBackAndTheOlderIsKept(String laterName, boolean setUpAgain) throws IOException {
        Server server = server().with(YAML, TUNED);
        setUp(server, USUAL);
        server.with("/run/cdi/" + laterName, LATER);
        if (setUpAgain) {
            setUp(server, USUAL);
            assertTrue(gpusResolve(server));
        }

        assertEquals(List.of(YAML + ".cdigen-kept"), located(Severity.WARNING, undo(server)));

        assertEquals(LATER, server.text("/run/cdi/" + laterName));
        assertEquals(TUNED, server.text(YAML + ".cdigen-kept"));
        assertTrue(gpusResolve(server));
        Map<String, String> after = server.state();
        setUp(server, USUAL);
        assertUndoes(server, after);
    }

    @Test
    void aRefreshKeepsTheModeThatTheOperatorGaveOurSpec() throws IOException {
        Server server = server();
        setUp(server, USUAL);
        Files.setPosixFilePermissions(server.local(SPEC), PosixFilePermissions.fromString("rw-r-----"));
        server.files().remove("/dev/nvidia-uvm-tools");

        refresh(server);

        assertFalse(server.text(SPEC).contains("uvm-tools"));
        assertEquals("rw-r-----", PosixFilePermissions.toString(Files.getPosixFilePermissions(server.local(SPEC))));
    }

    @Test
    void aRefreshReplacesOurSpecIfAnEditorHasAddedAByteOrderMark() throws IOException {
        Server server = server();
        setUp(server, USUAL);
        String ours = server.text(SPEC);

        refresh(server.with(SPEC, "\uFEFF" + ours));

        assertEquals(ours, server.text(SPEC));
    }

    @Test
    void aSpecThatKeepsComingBackUnchangedIsBackedUpOnce() throws IOException {
        Server server = server().with(YAML, TUNED);
        Map<String, String> before = server.state();
        for (int run = 0; run < 3; run++) {
            setUp(server.with(YAML, TUNED), USUAL);
        }

        assertFalse(server.has(YAML + ".cdigen-aside.2"));
        assertUndoes(server, before);
    }

    @Test
    void specsThatWereSetAsideTogetherComeBackTogether() throws IOException {
        Server server = server().with(YAML, TUNED).with(SPEC, LATER).with("/run/cdi/third.yaml", Server.OTHER_SPEC);
        Map<String, String> before = server.state();
        setUp(server, USUAL);

        assertUndoes(server, before);
    }

    @ParameterizedTest
    @CsvSource({
        SPEC + ", setup",
        SPEC + ", refresh",
        SPEC + ", none",
        FURTHER + ", setup",
        FURTHER + ", refresh",
        FURTHER + ", none"
    })
    void oneOfOurSpecsThatWasEditedByHandOutlastsEveryRun(String file, String run) throws IOException {
        Server server = server();
        setUp(server, USUAL);
        String ours = server.text(file);
        String edited = ours.replace("NVIDIA_VISIBLE_DEVICES=void", "TUNED=1");
        server.with(file, edited);
        if (!run.equals("none")) {
            SetupPlan done = run.equals("setup") ? setUp(server, USUAL) : refresh(server);
            assertTrue(located(Severity.NOTE, done).contains(file));
            assertEquals(ours, server.text(file));
        }

        undo(server);

        assertEquals(edited, server.text(file));
    }

    @Test
    void anothersSpecUnderTheNameOfAFurtherOneIsNotDeleted() throws IOException {
        Server server = server().with("/run/cdi/cdigen-gds.json", TUNED.replace("/gpu", "/gds"));
        Map<String, String> before = server.state();
        setUp(server, USUAL);
        refresh(server);

        assertTrue(server.has("/run/cdi/cdigen-gds.json"));
        assertUndoes(server, before);
    }

    @Test
    void aSetupThatHasLostItsRecordsStillKnowsItsOwnSpec() throws IOException {
        Server server = server().with(SPEC, TUNED);
        setUp(server, USUAL);
        server.files().remove("/etc/cdigen");

        setUp(server, USUAL);
        undo(server);

        assertEquals(TUNED, server.text(SPEC));
    }

    @Test
    void aRefreshOnAHostThatWasNotSetUpReplacesOnlyItsOwnSpecs() throws IOException {
        Server server = server().with(SPEC, TUNED);
        refresh(server);
        server.files().remove("/dev/nvidia-uvm-tools");
        refresh(server);

        assertEquals(TUNED, server.text(SPEC + ".cdigen-aside"));
        assertFalse(server.has(SPEC + ".cdigen-aside.2"));
    }

    @ParameterizedTest
    @CsvSource({
        "/etc/cdi/nvidia.yaml, 'mounts: [{hostPath: /opt/old, containerPath: /lib/libcuda.so.1}]'",
        "/run/cdi/nvidia.yaml, 'hooks: [{hookName: createContainer, path: /opt/old}]'",
        "/run/cdi/nvidia.json, 'mounts: [{hostPath: /opt/old, containerPath: /lib/libcuda.so.1}]'"
    })
    void ourSpecTakesThePlaceOfOneWhoseFilesHaveGone(String file, String edits) throws IOException {
        String old = TUNED + "containerEdits:\n  " + edits + "\n";
        Server server = server().with("/opt/old", "").with(file, old);
        Map<String, String> before = server.state();
        setUp(server, USUAL);
        assertUndoes(server, before);
        setUp(server, USUAL);
        String ours = server.text(SPEC);
        server.files().remove("/opt/old");

        assertEquals(List.of(file, file), located(Severity.ERROR, undo(server)));

        assertEquals(ours, server.text(file));
        assertEquals(old, server.text(file + ".cdigen-kept"));
        assertEquals(
                List.of(),
                Cdi.doctor(server.files()).examine().findings().stream()
                        .filter(finding -> finding.severity() == Severity.ERROR)
                        .toList());
        assertFalse(undo(server).isNeeded());
    }
}
