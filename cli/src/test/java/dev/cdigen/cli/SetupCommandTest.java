package dev.cdigen.cli;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.cdigen.testing.FakeHost;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class SetupCommandTest {
    @TempDir
    Path root;

    private Run setUp(String defaults, String... options) throws IOException {
        FakeHost.in(root).file("/etc/default/cdigen", defaults);
        return Run.cdi(Stream.concat(Stream.of("setup", "--root", root), Stream.of(options))
                .toArray());
    }

    @Test
    void aFaultInTheDefaultsFileNamesIt() throws IOException {
        for (String text : List.of("CDIGEN_OPTIONS=--lodaer env", "CDIGEN_OPTIONS=--loader none", "CDIGEN_WAIT=soon")) {
            Run run = setUp(text);

            assertEquals(1, run.exitCode());
            assertTrue(run.err().startsWith("/etc/default/cdigen:1: error: "), run.err());
        }
    }

    @Test
    void anOptionThatTheDefaultsFileWouldOverrideAtBootIsRefused() throws IOException {
        Run run = setUp("CDIGEN_OPTIONS=--device-ids 0", "--device-id", "1");

        assertTrue(run.err().startsWith("/etc/default/cdigen: error: this sets --device-id too"), run.err());
    }

    @Test
    void undoTakesNoChoicesAndNeedsNoDriver() throws IOException {
        assertEquals(2, setUp("", "--undo", "--engine", "docker").exitCode());
        assertEquals(new Run(0, "nothing to undo\n", ""), setUp("", "--undo"));
        assertEquals(new Run(0, "nothing to change\n", ""), setUp("", "--undo", "--check"));
    }
}
