package dev.cdigen.setup;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.cdigen.Cdi;
import dev.cdigen.change.FileChange;
import dev.cdigen.finding.CdiException;
import dev.cdigen.finding.Code;
import dev.cdigen.finding.Finding;
import dev.cdigen.testing.Server;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** A link to /dev/null is the operator's decision, and no write replaces anything but a regular file. */
class MaskedFileTest {
    @TempDir
    Path scratch;

    private Server masking(String path, String docker) throws IOException {
        Server server = Server.in(scratch).withCdi().withDocker(docker);
        server.files().link(path, "/dev/null").remove("/usr/bin/nvidia-cdi-hook");
        return server;
    }

    private static List<String> maskedFiles(List<Finding> findings) {
        return findings.stream()
                .filter(Code.FILE_MASKED::matches)
                .map(Finding::location)
                .toList();
    }

    private static void makePipe(Path path) throws IOException, InterruptedException {
        Files.createDirectories(path.getParent());
        assertEquals(0, new ProcessBuilder("mkfifo", path.toString()).start().waitFor());
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "/etc/systemd/system/nvidia-cdi-refresh.service.d/cdigen.conf",
                "/etc/udev/rules.d/90-cdigen.rules"
            })
    void setupLeavesAMaskedExtraAndSaysSo(String path) throws IOException {
        Server server = masking(path, "29.2.1");
        Map<String, String> before = server.state();

        SetupPlan done = Cdi.setup(server.files()).plan(SetupOptions.defaults()).apply();

        assertEquals(List.of(path), maskedFiles(done.findings()));
        assertFalse(server.has("/dev/null"));
        Cdi.setup(server.files()).planUndo().apply();
        assertEquals(before, server.state());
    }

    @ParameterizedTest
    @CsvSource({
        "/etc/docker/daemon.json",
        "/etc/systemd/system/cdigen-device-plugin.service",
        "/etc/systemd/system/multi-user.target.wants/cdigen-device-plugin.service",
        "/run/cdi/nvidia.json",
        "/etc/cdigen/setup.json"
    })
    void setupIsRefusedIfItNeedsAMaskedFile(String path) throws IOException {
        Server server = masking(path, "26.1.5");
        Map<String, String> before = server.state();

        CdiException refusal = assertThrows(
                CdiException.class,
                () -> Cdi.setup(server.files())
                        .plan(SetupOptions.defaults().withKubernetes(true))
                        .apply());

        assertEquals(List.of(path), maskedFiles(refusal.findings()));
        assertEquals(before, server.state());
    }

    @Test
    void theSpecOutlivesARebootIfTheBootUnitsLinkIsMasked() throws IOException {
        Server server = masking(SetupRuns.WANTS + "cdigen.service", "26.1.5");

        SetupPlan done = SetupRuns.setUp(server, SetupRuns.USUAL);

        assertTrue(done.findings().stream().anyMatch(Code.NOT_SET_UP_FOR_BOOT::matches));
        assertTrue(server.has("/etc/cdi/nvidia.json"));
    }

    @Test
    void anEnginesConfigThatIsAPipeIsRefused() throws IOException, InterruptedException {
        Server server = Server.in(scratch).withDocker("26.1.5");
        makePipe(server.local(Server.DAEMON_JSON));
        Map<String, String> before = server.state();

        CdiException refusal = assertThrows(
                CdiException.class,
                () -> Cdi.engine(server.files(), "docker").configure().apply());

        assertEquals("not a regular file", refusal.findings().get(0).message());
        assertEquals(before, server.state());
    }

    @Test
    void aPipeThatAppearsAfterPlanningIsNotReplaced() throws IOException, InterruptedException {
        Path file = scratch.resolve("spec.json");
        FileChange change = FileChange.plan(file, "{}");
        makePipe(file);

        IOException failure = assertThrows(IOException.class, change::apply);

        assertEquals(file + ": not a regular file", failure.getMessage());
        assertFalse(Files.isRegularFile(file));
    }
}
