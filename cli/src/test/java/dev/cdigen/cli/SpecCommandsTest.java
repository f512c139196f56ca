package dev.cdigen.cli;

import static org.junit.jupiter.api.Assertions.assertEquals;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class SpecCommandsTest {
    private static final String SPEC = """
            cdiVersion: 0.5.0
            kind: example.com/gpu
            devices:
            - {name: b, containerEdits: {env: [B=2]}}
            - {name: a, containerEdits: {env: [A=1]}}
            """;
    private static final String INJECTED = """
            {
              "ociVersion": "1.0.2",
              "process": {
                "env": [
                  "A=1",
                  "B=2"
                ]
              }
            }
            """;
    private static final String BOTH = "example.com/gpu=a,example.com/gpu=b";
    private static final String BROKEN =
            "/etc/cdi/broken.json:1: %s: the file is empty; correct the syntax, or generate the file again [spec-invalid]\n";

    private final Path root;
    private final Path spec;
    private final Path config;

    SpecCommandsTest(@TempDir Path root) throws IOException {
        this.root = root;
        spec = Files.writeString(
                Files.createDirectories(root.resolve("etc/cdi")).resolve("gpu.yaml"), SPEC);
        config = Files.writeString(root.resolve("config.json"), "{\"ociVersion\": \"1.0.2\"}");
    }

    @Test
    void validateGoesOnAfterStandardInputThatIsTooLarge() {
        assertEquals(new Run(1, "", """
                        standard input: error: larger than 32 MiB; check that it is the right file [limit-exceeded]
                        absent.json: error: no such file or directory; check the path [io-failed]
                        """), Run.piping(" ".repeat(33 << 20), "validate", "-", "absent.json"));
    }

    @Test
    void validateAndInjectReadStandardInput() {
        assertEquals(new Run(0, "standard input is valid\n", ""), Run.piping("\uFEFF" + SPEC, "validate", "-"));
        assertEquals(
                new Run(1, "", BROKEN.formatted("error").replace("/etc/cdi/broken.json", "standard input")),
                Run.piping("", "validate", "-"));
        assertEquals(
                new Run(0, INJECTED, ""),
                Run.piping("{\"ociVersion\": \"1.0.2\"}", "inject", "--root", root, "--device", BOTH, "-"));
    }

    @Test
    void validateGoesOnPastAFileThatIsMissing() {
        Path missing = root.resolve("missing.json");

        assertEquals(
                new Run(
                        1,
                        spec + " is valid\n",
                        missing + ": error: no such file or directory; check the path [io-failed]\n"),
                Run.cdi("validate", missing, spec));
    }

    @Test
    void validateFailsOnAWarningOnlyIfStrict() throws IOException {
        Path file = Files.writeString(root.resolve("gpu.yml"), SPEC);
        String warning = file
                + ": warning: engines read only files whose names end in .json or .yaml; rename it [spec-ignored]\n";

        assertEquals(new Run(0, file + " is valid\n", warning), Run.cdi("validate", file));
        assertEquals(1, Run.cdi("validate", "--strict", file).exitCode());
    }

    @Test
    void listPrintsWhatResolvesAndFailsOnABrokenFile() throws IOException {
        String names = "example.com/gpu=a\nexample.com/gpu=b\n";
        assertEquals(new Run(0, names, ""), Run.cdi("list", "--spec-dir", spec.getParent()));

        Files.createFile(spec.resolveSibling("broken.json"));
        assertEquals(new Run(1, names, BROKEN.formatted("error")), Run.cdi("list", "--root", root));
    }

    @Test
    void listAsJsonNamesEachDevicesFile() {
        assertEquals(new Run(0, """
                {"changed":false,"files":[],"diff":"","restartRequired":false,"findings":[],"devices":[\
                {"name":"example.com/gpu=a","file":"/etc/cdi/gpu.yaml"},{"name":"example.com/gpu=b","file":"/etc/cdi/gpu.yaml"}]}
                """, ""), Run.cdi("list", "--root", root, "--json"));
    }

    @Test
    void listSaysWhenThereIsNothing() {
        assertEquals(
                new Run(
                        0,
                        "",
                        "--spec-dir: note: no spec defines a device; set the host up [spec-none]\n    sudo cdi setup --root "
                                + root + "\n"),
                Run.cdi("list", "--root", root, "--spec-dir", "/none", "--strict"));
    }

    @Test
    void injectTakesSeveralDevicesHoweverTheyAreTyped() {
        Run expected = new Run(0, INJECTED, "");

        assertEquals(expected, Run.cdi("inject", "--root", root, "--device", BOTH, config));
        assertEquals(
                expected,
                Run.cdi("inject", "--root", root, "--device", "example.com/gpu=a", "example.com/gpu=b", config));
        assertEquals(
                expected,
                Run.cdi("inject", config, "--root", root, "--device=example.com/gpu=a", "--device=example.com/gpu=b"));
    }

    @Test
    void injectOnlyWarnsOfABrokenFileThatItDoesNotNeed() throws IOException {
        Files.createFile(spec.resolveSibling("broken.json"));

        assertEquals(
                new Run(0, INJECTED, BROKEN.formatted("warning")),
                Run.cdi("inject", "--root", root, "--device", BOTH, config));
        assertEquals(
                new Run(1, "", BROKEN.formatted("warning")),
                Run.cdi("inject", "--strict", "--root", root, "--device", BOTH, config));
    }

    @Test
    void injectWritesOnlyWhenEveryDeviceResolvesAndItIsNoCheck() throws IOException {
        String before = Files.readString(config);

        assertEquals(
                1,
                Run.cdi("inject", "--root", root, "--device", BOTH + ",gpu", config, "--output", config)
                        .exitCode());
        assertEquals(
                2,
                Run.cdi("inject", "--root", root, "--device", BOTH, config, "--check")
                        .exitCode());
        assertEquals(
                3,
                Run.cdi("inject", "--root", root, "--device", BOTH, config, "--check", "--output", config)
                        .exitCode());
        assertEquals(before, Files.readString(config));

        assertEquals(
                new Run(0, "changed " + config + "\n", ""),
                Run.cdi("inject", "--root", root, "--device", BOTH, config, "--output", config));
        assertEquals(INJECTED, Files.readString(config));
    }

    @Test
    void injectRefusesAFileThatIsNoRuntimeConfig() throws IOException {
        Files.writeString(config, "{\"architecture\": \"arm64\"}");

        assertEquals(
                new Run(
                        1,
                        "",
                        config + ":1: error: this is no OCI runtime config, as it has no ociVersion; name a bundle's"
                                + " config.json; runc spec writes one [oci-config-invalid]\n"),
                Run.cdi("inject", "--root", root, "--device", BOTH, config));
    }
}
