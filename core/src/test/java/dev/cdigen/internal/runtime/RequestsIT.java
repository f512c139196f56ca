package dev.cdigen.internal.runtime;

import static dev.cdigen.internal.runtime.Installation.MIG;
import static dev.cdigen.internal.runtime.Installation.UUID_1;
import static dev.cdigen.internal.runtime.RuntimeProgram.CLI;
import static dev.cdigen.internal.runtime.RuntimeProgram.HOOK;
import static dev.cdigen.internal.runtime.RuntimeProgram.RUNC;
import static dev.cdigen.internal.runtime.RuntimeProgram.RUNTIME;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.cdigen.testing.Exec;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Each way in which a container that is no pod's asks for GPUs. */
class RequestsIT {
    private Installation host;

    @BeforeEach
    void install(@TempDir Path scratch) throws IOException {
        host = new Installation(scratch);
    }

    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            value = {
                "all|ctl 0 1",
                "1|ctl 1",
                "' 1 ,, 0,1'|ctl 1 0",
                UUID_1 + "|ctl 1",
                "GPU-1111|ctl 1",
                "2:0|ctl mig",
                MIG + "|ctl mig",
                "nvidia.com/gpu=1,nvidia.com/gds=all|ctl 1 gds",
                "runtime.nvidia.com/gpu=0|ctl 0",
                "none|ctl",
                "7,all|ctl 0 1",
                "0,void|''",
                "''|''"
            })
    void theVariableNamesDevices(String value, String nodes) throws IOException {
        assertEquals(nodes, host.nodesOf(RUNTIME, Config.asking(value)));
    }

    @Test
    void theLastValueWins() throws IOException {
        Config config =
                Config.env("NVIDIA_VISIBLE_DEVICES=all", "NVIDIA_VISIBLE_DEVICES=1", "NVIDIA_VISIBLE_DEVICES_=0");
        assertEquals("ctl 1", host.nodesOf(RUNTIME, config));
    }

    @Test
    void onlyALegacyImageGetsGpusUnasked() throws IOException {
        assertEquals("ctl 0 1", host.nodesOf(RUNTIME, Config.env("CUDA_VERSION=8.0")));
        assertEquals("", host.nodesOf(RUNTIME, Config.env("CUDA_VERSION=8.0", "NVIDIA_VISIBLE_DEVICES=")));
        assertEquals("", host.nodesOf(RUNTIME, Config.env("CUDA_VERSION=12.0", "NVIDIA_REQUIRE_CUDA=cuda>=12")));
    }

    @Test
    void aSwarmsVariableComesFirst() throws IOException {
        host.install(settings -> settings.withVariables(List.of("DOCKER_RESOURCE_GPU")));
        assertEquals("ctl 1", host.nodesOf(RUNTIME, Config.env("DOCKER_RESOURCE_GPU=1", "NVIDIA_VISIBLE_DEVICES=all")));
        assertEquals("ctl 0", host.nodesOf(RUNTIME, Config.asking("0")));
    }

    @Test
    void modesComeWithAGpuWhereTheHostHasThem() throws IOException {
        String[] modes = {
            "NVIDIA_GDS=enabled",
            "NVIDIA_MOFED=enabled",
            "NVIDIA_GDRCOPY=enabled",
            "NVIDIA_NVSWITCH=enabled",
            "NVIDIA_IMEX_CHANNELS=3",
            "NVIDIA_VISIBLE_DEVICES=0"
        };
        assertEquals("ctl 0 imex-channel gds mofed nvswitch", host.nodesOf(RUNTIME, Config.env(modes)));
        assertTrue(Files.readString(host.path("log")).contains("nvidia.com/gdrcopy=all is left out"));
        assertEquals("", host.nodesOf(RUNTIME, Config.env("NVIDIA_GDS=enabled")));
    }

    @ParameterizedTest
    @ValueSource(strings = {RUNTIME, RUNC})
    void mountsComeBeforeTheVariable(String name) throws IOException {
        Config config = Config.asking("all")
                .mountAsking("1")
                .mountAsking("cdi/nvidia.com/gds/all")
                .mountAsking("imex/3")
                .mount("/volume", "/var/run/nvidia-container-devices/0");
        assertEquals("ctl 1 gds imex-channel", host.nodesOf(name, config));
    }

    @Test
    void annotationsComeFirstUnlessTheEngineAppliedThem() throws IOException {
        Config config = Config.asking("0").annotation("cdi.k8s.io/a", "nvidia.com/gpu=1");
        for (String suffix : List.of(".cdi", ".legacy")) {
            Files.createSymbolicLink(host.path("bin/" + RUNTIME + suffix), Path.of(RUNTIME));
        }
        assertEquals("ctl 1", host.nodesOf(RUNTIME, config));
        assertEquals("ctl 1", host.nodesOf(RUNTIME + ".cdi", config));
        assertEquals("ctl 0", host.nodesOf(RUNTIME + ".legacy", config));
        assertEquals("", host.nodesOf(RUNC, config));
        assertEquals("", host.nodesOf(RUNTIME, Config.asking("void").annotation("cdi.k8s.io/a", "nvidia.com/gpu=1")));
    }

    @ParameterizedTest
    @ValueSource(strings = {"prestart", "createRuntime"})
    void runcServesTheEnginesGpusFlags(String stage) throws IOException {
        Config docker = Config.asking("1").hook(stage, host.path("bin/" + HOOK), HOOK, "prestart");
        assertEquals("ctl 1", host.nodesOf(RUNC, docker));
        assertFalse(host.config().contains(HOOK));

        String cli = host.path("bin/" + CLI).toString();
        Config ctr = Config.asking("all")
                .hook(stage, "/bin/containerd", "containerd", "oci-hook", "--", cli, "configure", "--device=1,2:0");
        assertEquals("ctl 1 mig", host.nodesOf(RUNC, ctr));
        assertFalse(host.config().contains(CLI));
    }

    @Test
    void aMarkerWithNoRequestIsRemovedWithoutTheTable() throws IOException {
        Files.delete(host.path("table"));
        assertEquals("", host.nodesOf(RUNC, Config.asking("void").hook("prestart", host.path("bin/" + HOOK))));
        assertFalse(host.config().contains(HOOK));
    }

    @Test
    void onlyRuncLeavesNvidiasRealHookAlone() throws IOException {
        Path nvidias = Files.copy(Path.of("/bin/true"), host.path("real/" + HOOK));
        Config config = Config.asking("0").hook("prestart", nvidias, HOOK, "prestart");

        host.create(RUNC, config).requireSuccess();
        assertEquals(config.toString(), host.config());
        assertEquals("ctl 0", host.nodesOf(RUNTIME, config));
        assertFalse(host.config().contains(HOOK));
        Files.delete(nvidias);
        assertEquals("ctl 0", host.nodesOf(RUNC, config));
    }

    @Test
    void aSpecThatTheEngineAppliedDoesNotRunItsHookTwice() throws IOException {
        String applied = host.inject(Config.env().mountAsking("0").toString(), List.of("nvidia.com/gpu=0"));
        // Go's writer escapes these characters, and the table does not.
        assertEquals("ctl 0", host.nodesOf(RUNTIME, applied.replace("<", "\\u003c")));
        assertEquals(2, host.config().split("/bin/true", -1).length);
    }

    @Test
    void aMarkerThatRunsFailsOnlyWhereNvidiasWouldAct() throws IOException {
        assertEquals(new Exec(0, "", ""), runHook(Config.env(), "prestart"));
        assertEquals(new Exec(0, "", ""), runHook(Config.asking("all"), "poststop"));

        Exec missed = runHook(Config.asking("all"), "prestart");
        assertEquals(1, missed.exitCode());
        assertTrue(missed.err().contains("without running cdigen's runtime"), missed.err());
        Exec cli = Exec.run(host.call(CLI, "configure", "--device=0"));
        assertEquals(1, cli.exitCode());
        assertTrue(cli.err().contains("only marks --gpus"), cli.err());
    }

    private Exec runHook(Config config, String stage) throws IOException {
        Files.writeString(host.path("bundle/config.json"), config.toString());
        Files.writeString(host.path("state"), "{\"pid\": 1, \"bundle\": \"" + host.path("bundle") + "\"}");
        return Exec.run("sh", "-c", "\"$0\" $1 <\"$2\"", host.path("bin/" + HOOK), stage, host.path("state"));
    }
}
