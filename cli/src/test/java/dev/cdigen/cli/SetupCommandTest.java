package dev.cdigen.cli;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.cdigen.cli.setup.BootDefaults;
import dev.cdigen.testing.FakeHost;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class SetupCommandTest {
    @TempDir
    Path root;

    private Run setUp(String defaults, String... options) throws IOException {
        FakeHost.in(root).file(BootDefaults.PATH, defaults);
        return Run.cdi(Stream.concat(Stream.of("setup", "--root", root), Stream.of(options))
                .toArray());
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "CDIGEN_WAIT=5s\nCDIGEN_OPTIONS=--env 'A=b c'\n",
                "CDIGEN_OPTIONS=--gone\r\n # CDIGEN_WAIT=1s\r\nCDIGEN_WAIT = '5s'\r\nCDIGEN_OPTIONS=\"--env \\\"A=b c\\\"\"\r\n",
                "CDIGEN_WAIT=\"5s\"\nCDIGEN_OPTIONS='--env A=\"b c\"'",
                "CDIGEN_WAIT=5s\nCDIGEN_OPTIONS=--env \\\n  'A=b c'\nCDIGEN_PLUGIN_OPTIONS=--replicas 2\n"
            })
    void readsTheDefaultsFileAsPeopleWriteIt(String text) {
        assertEquals(List.of("--wait=5s", "--env", "A=b c"), BootDefaults.words(text));
    }

    @Test
    void aFaultInTheDefaultsFileNamesIt() throws IOException {
        for (String text : List.of("CDIGEN_OPTIONS=--lodaer env", "CDIGEN_OPTIONS=--loader none", "CDIGEN_WAIT=soon")) {
            Run run = setUp(text);

            assertEquals(1, run.exitCode());
            assertTrue(run.err().startsWith("/etc/default/cdigen: error: "), run.err());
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
