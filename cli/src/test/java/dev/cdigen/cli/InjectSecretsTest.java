package dev.cdigen.cli;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.cdigen.testing.FakeHost;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** An OCI config's passwords reach neither a more open file nor a diff. */
class InjectSecretsTest {
    private static final String CONFIG = """
            {"ociVersion": "1.0.2", "annotations": {"token": "hunter1"},
             "process": {"args": ["login", "hunter2"], "env": ["PASSWORD=hunter3", "hunter4"]},
             "mounts": [{"destination": "/a", "source": "//me:hunter5@server", "options": ["password=hunter6"]}],
             "hooks": {"prestart": [{"path": "/hook", "env": ["KEY=hunter7"]}]}}
            """;

    private final Path root;
    private final Path config;
    private final Path output;

    InjectSecretsTest(@TempDir Path root) throws IOException {
        this.root = root;
        FakeHost.in(root).file("/etc/cdi/gpu.yaml", """
                {cdiVersion: 0.5.0, kind: example.com/gpu, devices: [{name: a, containerEdits: {env: [GPU=a]}}]}
                """);
        config = Files.writeString(root.resolve("base.json"), CONFIG);
        output = root.resolve("config.json");
    }

    private Object[] inject(Object input, String flag) {
        return new Object[] {"inject", "--root", root, "--device", "example.com/gpu=a", input, "--output", output, flag
        };
    }

    @ParameterizedTest
    @CsvSource({
        "rw-------, ,          rw-------",
        "r--r-----, ,          rw-------",
        "rw-rw-rw-, ,          rw-r--r--",
        "rw-------, rw-r--r--, rw-------",
        "rw-r--r--, rw-------, rw-------"
    })
    void outputIsNoMoreOpenThanTheInput(String input, String existing, String expected) throws IOException {
        Files.setPosixFilePermissions(config, PosixFilePermissions.fromString(input));
        if (existing != null) {
            Files.setPosixFilePermissions(Files.writeString(output, "{}"), PosixFilePermissions.fromString(existing));
        }

        assertEquals(0, Run.cdi(inject(config, "--strict")).exitCode());

        assertEquals(expected, PosixFilePermissions.toString(Files.getPosixFilePermissions(output)));
    }

    @Test
    void pipedConfigIsWrittenWholeForItsOwnerAlone() throws IOException {
        assertEquals(0, Run.piping(CONFIG, inject("-", "--strict")).exitCode());

        assertEquals("rw-------", PosixFilePermissions.toString(Files.getPosixFilePermissions(output)));
        assertEquals(
                Run.cdi("inject", "--root", root, "--device", "example.com/gpu=a", config)
                        .out(),
                Files.readString(output));
    }

    @ParameterizedTest
    @ValueSource(strings = {"", "{\"process\": {\"env\": [\"OLD=hunter8\"]}}", "not JSON: hunter9"})
    void diffShowsWhatIsAddedAndNoSecretOldOrNew(String existing) throws IOException {
        if (!existing.isEmpty()) {
            Files.writeString(output, existing);
        }

        String diff = Run.cdi(inject(config, "--dry-run")).out();

        assertTrue(diff.contains("+process.env[] = \"GPU=a\""), diff);
        assertFalse(diff.contains("hunter"), diff);
    }

    @Test
    void syntaxErrorDoesNotQuoteTheConfig() throws IOException {
        Files.writeString(config, "{\"ociVersion\": \"1\",\n\"process\": {\"env\": [hunter2]}}");

        Run run = Run.cdi(inject(config, "--strict"));

        assertTrue(run.err().startsWith(config + ":2: error: "), run.err());
        assertFalse(run.err().contains("hunter"), run.err());
    }
}
