package dev.cdigen.internal.runtime;

import static dev.cdigen.internal.runtime.RuntimeProgram.RUNTIME;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertNotEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.cdigen.internal.oci.Catalog;
import dev.cdigen.testing.Exec;
import dev.cdigen.testing.FakeHost;
import dev.cdigen.testing.Podman;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Real podman and conmon call the program, and real runc and crun start what it wrote. */
class RealRuntimesIT {
    private static final String SPEC = """
            {"cdiVersion": "0.5.0", "kind": "nvidia.com/gpu",
             "devices": [{"name": "0", "containerEdits": {"deviceNodes": [{"path": "/dev/nvidia0"}]}}],
             "containerEdits": {"env": ["NVIDIA_VISIBLE_DEVICES=void"], "mounts": [
               {"hostPath": "/opt/libcuda.so.1", "containerPath": "/usr/lib/libcuda.so.1", "options": ["ro", "bind"]}]}}
            """;
    private static final String REPORT = "cat /usr/lib/libcuda.so.1 && : </dev/nvidia0 && echo $NVIDIA_VISIBLE_DEVICES";

    @TempDir
    Path scratch;

    @ParameterizedTest(name = "{0}, rootless: {1}")
    @CsvSource({"runc, false", "runc, true", "crun, false", "crun, true"})
    void aContainerGetsTheGpuThatItNames(String runtime, boolean rootless) throws IOException {
        Podman podman = podman(runtime).options("--env=NVIDIA_VISIBLE_DEVICES=0", "--read-only");

        assertEquals("driver void\n", run(rootless ? podman.rootless() : podman).requireSuccess());
    }

    @Test
    void theEngineShowsARefusal() throws IOException {
        Exec run = run(podman("runc").options("--env=NVIDIA_VISIBLE_DEVICES=7"));

        assertNotEquals(0, run.exitCode());
        assertTrue(run.err().contains("cdigen-runtime: unknown device '7'"), run.err());
    }

    private Podman podman(String runtime) throws IOException {
        Installation files = new Installation(Files.createDirectory(scratch.resolve("files")));
        Path program = files.program(
                "installed", RuntimeProgram.bytes("x86_64", RuntimeSettings.DEFAULTS.withRuntimes(List.of(runtime))));
        FakeHost host = FakeHost.in(Files.createDirectory(scratch.resolve("host")))
                .file("/etc/cdi/nvidia.json", SPEC)
                .file("/opt/libcuda.so.1", "driver ")
                .node("/dev/nvidia0");
        return Podman.in(scratch)
                .host(host)
                .file(RuntimeSettings.DEFAULTS.table().toString(), RuntimeTable.text(host, Catalog.USUAL_DIRECTORIES))
                .program("/usr/bin/" + RUNTIME, program)
                .runtime("/usr/bin/" + RUNTIME);
    }

    private Exec run(Podman podman) throws IOException {
        return podman.run(Podman.busybox(scratch.resolve("image")), "", "sh", "-c", REPORT);
    }
}
