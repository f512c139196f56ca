package dev.cdigen.cli;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.cdigen.testing.EngineHosts;
import dev.cdigen.testing.FakeElf;
import dev.cdigen.testing.FakeHost;
import dev.cdigen.testing.Project;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class DoctorCommandTest {
    private static final Path ORIN = Project.ROOT.resolve("golden-specs/jetson-orin");
    private static final Path H100 = Project.ROOT.resolve("golden-specs/h100");
    private static final String SPEC = """
            cdiVersion: 0.6.0
            kind: acme.example/npu
            devices:
            - name: first
              containerEdits:
                mounts: [{hostPath: /opt/firmware, containerPath: /firmware, options: [bind]}]
            """;

    @TempDir
    Path root;

    @Test
    void healthyRunPrintsOneLine() {
        assertEquals(
                new Run(0, "checked 3 devices: no problem found\n", ""),
                Run.cdi("doctor", "--snapshot", H100.resolve("host.json"), "--spec", H100.resolve("mounts.json")));
    }

    @Test
    void runThatSawNothingDoesNotPassForAFullOne() {
        assertEquals(
                "checked 0 devices: no problem found; some checks were skipped, for --snapshot\n",
                Run.cdi("doctor", "--snapshot", H100.resolve("host.json")).out());
    }

    @Test
    void notesDoNotFailAStrictRun() {
        Run run = Run.cdi(
                "doctor", "--strict", "--snapshot", ORIN.resolve("host.json"), "--spec", ORIN.resolve("mounts.yaml"));

        assertEquals(0, run.exitCode(), run.err());
        assertTrue(run.err().contains("[node-group-restricted]"), run.err());
    }

    @Test
    void errorsFailTheRunWhichHidesTheRootAndChangesNothing() throws IOException {
        FakeHost.in(root).file("/srv/cdi/acme.yaml", SPEC).file("/srv/config.toml", "version = 3\n");
        List<String> before = files();

        Run run = Run.cdi("doctor", "--root", root, "--spec-dir", "/srv/cdi", "--config", "/srv/config.toml");

        assertEquals(
                new Run(
                        1,
                        "checked 1 device and /srv/config.toml for containerd: 1 error, 1 warning; only files were read\n",
                        """
                /srv/cdi/acme.yaml:6: error: containers will not start, as the host lacks /opt/firmware; write the spec again with the tool that made it [spec-stale]
                /srv/cdi/acme.yaml: warning: containerd never reads this file, as it looks only in /etc/cdi, /var/run/cdi; move the file, or add /srv/cdi to cdi_spec_dirs in /srv/config.toml [spec-dir-unscanned]
                /srv/cdi/acme.yaml:1: note: older engines drop a spec of CDI 0.6.0, and the engine's release is not known; name it, as in --engine podman:4.9.3 [engine-unnamed]
                """),
                run);
        assertEquals(before, files());
    }

    @Test
    void jsonCarriesTheFindings() {
        FakeHost.in(root).file("/etc/cdi/acme.yaml", SPEC).directory("/opt/firmware");

        Run run = Run.cdi("doctor", "--root", root, "--engine", "podman:4.3.1", "--json");

        assertEquals(1, run.exitCode());
        assertTrue(
                run.out()
                        .contains(
                                "\"findings\":[{\"code\":\"spec-version\",\"severity\":\"error\",\"location\":\"/etc/cdi/acme.yaml:1\""),
                run.out());
    }

    @Test
    void imageRootIsALocalDirectory() {
        FakeHost.in(root)
                .file("/host/etc/cdi/acme.yaml", SPEC)
                .directory("/host/opt/firmware")
                .directory("/image/etc")
                .file("/image/firmware", "");

        Run run = Run.cdi("doctor", "--root", root.resolve("host"), "--image-root", root.resolve("image"));

        assertEquals(1, run.exitCode());
        assertTrue(run.err().contains("puts a directory over a file"), run.err());
    }

    @Test
    void specThatDoesNotExistFailsAndTwoSourcesAreAUsageError() {
        assertEquals(
                1,
                Run.cdi("doctor", "--root", root, "--spec", root.resolve("typo.json"))
                        .exitCode());
        assertEquals(
                2,
                Run.cdi("doctor", "--spec", "a.json", "--spec-dir", "/etc/cdi").exitCode());
    }

    @Test
    void jsonNamesTheDevices() {
        FakeHost.in(root).file("/etc/cdi/acme.yaml", SPEC).directory("/opt/firmware");

        String json = Run.cdi("doctor", "--root", root, "--json").out();

        assertTrue(json.endsWith(",\"devices\":[{\"name\":\"acme.example/npu=first\"}]}\n"), json);
    }

    @Test
    void imagesProgramAndLibraryPathCount() {
        String loader = "/lib64/ld-linux-x86-64.so.2";
        FakeHost.in(root)
                .elf("/app/run", FakeElf.program(loader))
                .elf("/app/libcuda.so.1", FakeElf.library("libcuda.so.1"));

        Run run = Run.cdi(
                "doctor",
                "--snapshot",
                H100.resolve("host.json"),
                "--spec",
                H100.resolve("mounts.json"),
                "--image-root",
                root,
                "--image-program",
                "/app/run",
                "--image-library-path",
                "/app");

        assertTrue(
                run.err().contains("the image's /app/libcuda.so.1, which the loader finds through LD_LIBRARY_PATH"),
                run.err());
        assertEquals(
                2,
                Run.cdi("doctor", "--root", root, "--image-program", "/app/run").exitCode());
    }

    private List<String> files() throws IOException {
        try (Stream<Path> all = Files.walk(root)) {
            return all.map(file -> file + " " + file.toFile().lastModified())
                    .sorted()
                    .toList();
        }
    }

    @Test
    void commandInAFixIsForTheHostAndTheReleaseThatWereRead(@TempDir Path scratch) throws IOException {
        Path copy = Files.createDirectory(scratch.toRealPath().resolve("a host"));
        EngineHosts.containerd(FakeHost.in(copy), "1.7.24")
                .link("/etc/cdi", "/srv")
                .link("/var/run", "/run")
                .directory("/run/cdi");

        String findings = Run.cdi("doctor", "--root", copy).err();

        assertTrue(
                findings.contains("cdi generate --root '%1$s' --output '%1$s/run/cdi/nvidia.json'\n".formatted(copy)),
                findings);
        assertTrue(
                findings.contains(
                        "cdi runtime configure --root '" + copy + "' --containerd-version 1.7.24 --cdi-only\n"),
                findings);
    }
}
