package dev.cdigen.doctor;

import static dev.cdigen.doctor.Clinic.alarmCodes;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.cdigen.testing.Exec;
import dev.cdigen.testing.FakeHost;
import dev.cdigen.testing.Podman;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** The doctor finds an error exactly where real podman cannot start a container with the device. */
class PodmanAgreesIT {
    private static final String FILE = "/etc/cdi/acme.yaml";

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            | 0.5.0 | deviceNodes: [{path: /dev/npu}]
            | 0.5.0 | deviceNodes: [{path: /dev/made, type: c, major: 1, minor: 5}]
            | 0.5.0 | hooks: [{hookName: createRuntime, path: /opt/acme/sound}]
            | 0.5.0 | hooks: [{hookName: startContainer, path: /bin/busybox, args: ["true"]}]
            spec-version | 1.1.0 | deviceNodes: [{path: /dev/npu}]
            spec-stale | 0.5.0 | deviceNodes: [{path: /dev/gone}]
            spec-stale | 0.5.0 | deviceNodes: [{path: /dev/npu-link}]
            spec-stale | 0.5.0 | deviceNodes: [{path: /dev/npu, type: b}]
            spec-stale | 0.5.0 | mounts: [{hostPath: /opt/acme/gone, containerPath: /a, options: [bind]}]
            hook-unusable | 0.5.0 | hooks: [{hookName: createRuntime, path: /opt/acme/gone}]
            hook-unusable | 0.5.0 | hooks: [{hookName: createRuntime, path: /opt/acme/not-executable}]
            hook-unusable | 0.5.0 | hooks: [{hookName: createRuntime, path: /opt/acme/crlf}]
            hook-unusable | 0.5.0 | hooks: [{hookName: createRuntime, path: /opt/acme/no-shebang}]
            """)
    void containerStartsUnlessTheDoctorFindsAnError(
            @Nullable String code, String version, String edits, @TempDir Path scratch) throws IOException {
        String spec = "cdiVersion: %s\nkind: acme.example/npu\ndevices: [{name: first, containerEdits: {%s}}]\n"
                .formatted(version, edits);
        FakeHost host = FakeHost.in(Files.createDirectory(scratch.resolve("host")))
                .node("/dev/npu")
                .link("/dev/npu-link", "npu")
                .script("/opt/acme/sound", "#!/bin/sh\n")
                .file("/opt/acme/not-executable", "#!/bin/sh\n")
                .script("/opt/acme/crlf", "#!/bin/sh\r\n")
                .script("/opt/acme/no-shebang", "true\n");
        Exec run = Podman.in(scratch)
                .host(host)
                .file(FILE, spec)
                .run(Podman.busybox(scratch.resolve("image")), "acme.example/npu=first", "true");
        String release = Exec.run("podman", "--version").requireSuccess().replace("podman version ", "podman:");
        // Podman saw this machine's shell.
        host.file(FILE, spec).file("/bin/sh", Files.readAllBytes(Path.of("/bin/sh")), "rwxr-xr-x");

        assertEquals(
                Stream.ofNullable(code).toList(), alarmCodes(Doctor.on(host).withEngine(release)));
        assertEquals(code == null, run.exitCode() == 0, run.err());
    }

    @ParameterizedTest
    @CsvSource({
        ", /usr/share, /opt/sound",
        ", /usr/share, /opt/gone",
        ", /etc, /opt/not-executable",
        "hook-unusable, /usr/share, /opt/not-executable",
        "engine-config-invalid, /usr/share, /opt/a\"b"
    })
    void containerStartsUnlessTheDoctorFaultsAHookFile(
            @Nullable String code, String prefix, String program, @TempDir Path scratch) throws IOException {
        FakeHost host = withSoundSpec(scratch)
                .file(prefix + "/containers/oci/hooks.d/a.json", EngineHooksTest.running(program))
                .script("/opt/sound", "#!/bin/sh\n")
                .file("/opt/not-executable", "#!/bin/sh\n");

        Exec run = Podman.in(scratch).host(host).run(Podman.busybox(scratch.resolve("image")), "", "true");

        assertEquals(
                Stream.ofNullable(code).toList(), alarmCodes(Doctor.on(host).withEngine("podman:4.3.1")));
        assertEquals(code == null, run.exitCode() == 0, run.err());
    }

    @Test
    void hookFileWithAByteOrderMarkStopsEveryContainer(@TempDir Path scratch) throws IOException {
        FakeHost host = withSoundSpec(scratch)
                .file("/usr/share/containers/oci/hooks.d/a.json", "\uFEFF" + EngineHooksTest.running("/opt/sound"))
                .script("/opt/sound", "#!/bin/sh\n");

        Exec run = Podman.in(scratch).host(host).run(Podman.busybox(scratch.resolve("image")), "", "true");

        assertTrue(run.exitCode() != 0 && run.err().contains("a.json"), run.err());
        assertEquals(
                List.of("engine-config-invalid"), alarmCodes(Doctor.on(host).withEngine("podman:4.3.1")));
    }

    private static FakeHost withSoundSpec(Path scratch) throws IOException {
        return FakeHost.in(Files.createDirectory(scratch.resolve("host")))
                .file(
                        FILE,
                        "{cdiVersion: 0.5.0, kind: acme.example/npu, devices: [{name: a, containerEdits: {env: [A=1]}}]}");
    }

    @Test
    void specInALinkedDirectoryIsUnresolvable(@TempDir Path scratch) throws IOException {
        String spec = "cdiVersion: 0.5.0\nkind: acme.example/npu\ndevices: [{name: a, containerEdits: {env: [A=1]}}]\n";
        FakeHost host = FakeHost.in(Files.createDirectory(scratch.resolve("host")))
                .file("/opt/specs/acme.yaml", spec)
                .link("/etc/cdi", "/opt/specs");

        Exec run = Podman.in(scratch)
                .host(host)
                .run(Podman.busybox(scratch.resolve("image")), "acme.example/npu=a", "true");

        assertTrue(run.err().contains("unresolvable CDI devices"), run.err());
        assertEquals(List.of("spec-dir-linked"), alarmCodes(Doctor.on(host).withEngine("podman:4.3.1")));
    }
}
