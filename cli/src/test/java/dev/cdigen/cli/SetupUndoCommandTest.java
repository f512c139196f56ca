package dev.cdigen.cli;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.cdigen.Cdi;
import dev.cdigen.setup.SetupOptions;
import dev.cdigen.testing.Server;
import java.io.IOException;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** What {@code cdi setup --undo} prints, and how it exits. */
class SetupUndoCommandTest {
    @TempDir
    Path scratch;

    private Server setUp() throws IOException {
        Server server = Server.in(scratch).withDocker("26.1.5").withToolkit().with(Server.DAEMON_JSON, "{}\n");
        Cdi.setup(server.files()).plan(SetupOptions.defaults()).apply();
        return server;
    }

    @Test
    void removedFilesAreNotCalledChanged() throws IOException {
        Path root = setUp().files().root();

        String preview = Run.cdi("setup", "--undo", "--check", "--root", root).out();
        Run run = Run.cdi("setup", "--undo", "--root", root);

        assertTrue(preview.contains("would change /etc/docker/daemon.json\n"), preview);
        assertTrue(preview.contains("would remove /etc/cdi/nvidia.json\n"), preview);
        assertEquals(0, run.exitCode(), run.err());
        assertTrue(run.out().matches("(?s)restored 2 files and removed \\d+\n.*"), run.out());
    }

    @Test
    void anEditThatStaysFailsTheCommandButNotTheRestOfTheUndo() throws IOException {
        Server server = setUp();
        server.files().remove(Server.DAEMON_JSON + ".cdigen-undo");

        Run run = Run.cdi("setup", "--undo", "--root", server.files().root());

        assertEquals(1, run.exitCode());
        assertTrue(run.err().startsWith("docker: error: its undo record is missing"), run.err());
        assertFalse(server.has("/etc/cdigen/setup.json"));
        assertEquals(Server.OTHER_SPEC, server.text(Server.NVIDIAS_SPEC));
    }
}
