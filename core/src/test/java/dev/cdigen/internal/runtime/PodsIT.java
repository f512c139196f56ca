package dev.cdigen.internal.runtime;

import static dev.cdigen.internal.runtime.Installation.MIG;
import static dev.cdigen.internal.runtime.Installation.UUID_0;
import static dev.cdigen.internal.runtime.Installation.UUID_1;
import static dev.cdigen.internal.runtime.RuntimeProgram.HOOK;
import static dev.cdigen.internal.runtime.RuntimeProgram.RUNC;
import static dev.cdigen.internal.runtime.RuntimeProgram.RUNTIME;
import static java.nio.charset.StandardCharsets.US_ASCII;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.cdigen.spec.ContainerEdits;
import dev.cdigen.spec.Device;
import dev.cdigen.spec.Mount;
import dev.cdigen.spec.Spec;
import dev.cdigen.testing.Exec;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Base64;
import java.util.List;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Who gets a GPU among pods. The engines' configs and the kubelet's checkpoint are imitations. */
class PodsIT {
    private static final String CHECKPOINT = "device-plugins/kubelet_internal_checkpoint";
    /** A protocol buffer in which the device plugin sets one variable. */
    private static final String RESPONSE =
            Base64.getEncoder().encodeToString("\n\027\n\014NVIDIA_MOFED\022\007enabled".getBytes(US_ASCII));

    enum Engine {
        CONTAINERD,
        OLD_CONTAINERD,
        CRI_O,
        CRI_DOCKERD;

        Config pod(Config config, String uid, String container) {
            config.mount("/ssd/kubelet/pods/" + uid + "/etc-hosts", "/etc/hosts")
                    .mount("/ssd/kubelet/pods/" + uid + "/containers/" + container + "/1f", "/anywhere");
            return switch (this) {
                case CONTAINERD ->
                    config.annotation("io.kubernetes.cri.container-type", "container")
                            .annotation("io.kubernetes.cri.sandbox-uid", uid)
                            .annotation("io.kubernetes.cri.container-name", container);
                case OLD_CONTAINERD -> config.annotation("io.kubernetes.cri.container-type", "container");
                case CRI_O ->
                    config.annotation("io.kubernetes.cri-o.ContainerType", "container")
                            .annotation("io.container.manager", "cri-o")
                            .annotation("io.kubernetes.pod.uid", uid)
                            .annotation("io.kubernetes.container.name", container);
                case CRI_DOCKERD -> config;
            };
        }
    }

    private Installation host;

    @BeforeEach
    void install(@TempDir Path scratch) throws IOException {
        host = new Installation(scratch);
        allocate("nvidia.com/gpu", "{\"-1\": [\"" + UUID_1 + "\"]}");
    }

    static String checkpoint(String resource, String ids) {
        return """
                {"Data": {"PodDeviceEntries": [
                  {"PodUID": "job", "ContainerName": "init", "ResourceName": "nvidia.com/gpu", "DeviceIDs": {"0": ["%s"]}},
                  {"PodUID": "job", "ContainerName": "main", "ResourceName": "%s", "DeviceIDs": %s, "AllocResp": "%s"}],
                 "RegisteredDevices": {}}, "Checksum": 1}
                """.formatted(UUID_0, resource, ids, RESPONSE);
    }

    private void allocate(String resource, String ids) throws IOException {
        Files.writeString(host.path(CHECKPOINT), checkpoint(resource, ids));
    }

    @ParameterizedTest
    @EnumSource
    void aContainerGetsItsAllocationAndNoMore(Engine engine) throws IOException {
        for (String asked : List.of(UUID_1, "all", "0", "nvidia.com/gpu=all,nvidia.com/mofed=all")) {
            assertEquals("ctl 1", host.nodesOf(RUNTIME, engine.pod(Config.asking(asked), "job", "main")));
        }
        Config privileged = Config.asking("all").capability("CAP_SYS_ADMIN");
        assertEquals("ctl 1", host.nodesOf(RUNTIME, engine.pod(privileged, "job", "main")));
        assertEquals("ctl 0", host.nodesOf(RUNTIME, engine.pod(Config.asking("all"), "job", "init")));
        assertEquals("", host.nodesOf(RUNTIME, engine.pod(Config.asking("all"), "job", "sidecar")));
        assertEquals("", host.nodesOf(RUNTIME, engine.pod(Config.asking("void"), "job", "main")));
    }

    @ParameterizedTest
    @EnumSource
    void anyOtherPodStartsWithNothingAndIsToldWhy(Engine engine) throws IOException {
        Files.delete(host.path("table"));
        for (Config asking : List.of(
                Config.asking(UUID_1),
                Config.env("CUDA_VERSION=8.0"),
                Config.env().annotation("cdi.k8s.io/mine", "nvidia.com/gpu=all"),
                Config.asking("all").capability("CAP_SYS_ADMIN").namespace("user"),
                Config.asking("all").mount(host.path("bundle/device-plugins"), "/var/lib/kubelet/device-plugins"))) {
            Files.createDirectories(host.path("bundle/device-plugins"));
            Config config = engine.pod(asking, "web", "main");
            Exec run = host.create(RUNTIME, config);

            run.requireSuccess();
            assertEquals(config.toString(), host.config());
            assertTrue(run.err().contains("add nvidia.com/gpu to its resources.limits"), run.err());
        }
        assertTrue(Files.readString(host.path("log")).startsWith("{\"level\":\"warning\""));
    }

    @ParameterizedTest
    @EnumSource
    void aNodeAgentGetsWhatItNames(Engine engine) throws IOException {
        for (Config agent : List.of(
                Config.asking("all").capability("CAP_SYS_ADMIN"),
                Config.asking("all").mount(host.path("device-plugins") + "/", "/plugins"))) {
            assertEquals("ctl 0 1", host.nodesOf(RUNTIME, engine.pod(agent, "agent", "main")));
        }
    }

    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            value = {
                "nvidia.com/gpu|[\"" + UUID_1 + "\"]|ctl 1",
                "nvidia.com/gpu|{\"0\": [\"1\"], \"1\": [\"0\"]}|ctl 1 0",
                "nvidia.com/gpu.shared|{\"0\": [\"" + UUID_1 + "::1\", \"" + UUID_1 + "::3\"]}|ctl 1",
                "nvidia.com/mig-1g.10gb|{\"0\": [\"" + MIG + "\"]}|ctl mig",
                "nvidia.com/a100|{\"0\": [\"" + UUID_1 + "\"]}|ctl 1",
                "nvidia.com/hostdev|{\"0\": [\"0\"]}|''",
                "example.com/gpu|{\"0\": [\"0\"]}|''",
                "nvidia.com/gpu|null|''"
            })
    void readsEachShapeOfAllocation(String resource, String ids, String nodes) throws IOException {
        allocate(resource, ids);
        assertEquals(nodes, host.nodesOf(RUNTIME, Engine.CONTAINERD.pod(Config.asking("all"), "job", "main")));
    }

    @Test
    void modesThatReachFurtherNeedThePluginsWord() throws IOException {
        Config config = Config.env(
                "NVIDIA_VISIBLE_DEVICES=all",
                "NVIDIA_GDS=enabled",
                "NVIDIA_MOFED=enabled",
                "NVIDIA_NVSWITCH=enabled",
                "NVIDIA_IMEX_CHANNELS=3");
        assertEquals("ctl 1 gds mofed", host.nodesOf(RUNTIME, Engine.CONTAINERD.pod(config, "job", "main")));
    }

    @Test
    void aPodCannotPassForAnother() throws IOException {
        Config byAnnotations = Engine.CRI_O
                .pod(Config.asking("all"), "web", "main")
                .annotation("io.kubernetes.cri.container-type", "container")
                .annotation("io.kubernetes.cri.sandbox-uid", "job")
                .annotation("io.kubernetes.cri.container-name", "main");
        assertEquals("", host.nodesOf(RUNTIME, byAnnotations));
        for (Engine engine : Engine.values()) {
            Config byMount =
                    engine.pod(Config.asking("all"), "web", "main").mount("/v/pods/job/containers/main/1", "/v");
            assertEquals("", host.nodesOf(RUNTIME, byMount));
        }
    }

    @Test
    void theRuleHoldsForAHookThatIsAlwaysOn() throws IOException {
        Config config = Config.asking("all").hook("prestart", host.path("bin/" + HOOK), HOOK, "prestart");
        assertEquals("", host.nodesOf(RUNC, Engine.CRI_O.pod(config, "web", "main")));
    }

    @ParameterizedTest
    @EnumSource
    void onAClustersNodeTheRuleHoldsWithNoRuntimeClass(Engine engine) throws IOException {
        Config agent = engine.pod(Config.asking("all").capability("CAP_SYS_ADMIN"), "agent", "main");
        assertEquals("", host.nodesOf(RUNC, agent));

        host.install(settings -> settings.withPods(new PodPolicy(true, false)));

        assertEquals("ctl 0 1", host.nodesOf(RUNC, agent));
        assertEquals("ctl 1", host.nodesOf(RUNC, engine.pod(Config.asking("all"), "job", "main")));
        assertEquals("", host.nodesOf(RUNC, engine.pod(Config.asking("all"), "web", "main")));
        assertEquals("", host.nodesOf(RUNC, Config.asking("all").capability("CAP_SYS_ADMIN")));
    }

    @Test
    void anAgentWithNoRuntimeClassStartsThoughTheDriverIsDown() throws IOException {
        host.install(settings -> settings.withPods(new PodPolicy(true, false)));
        Config lost = Engine.CONTAINERD.pod(Config.asking("7").capability("CAP_SYS_ADMIN"), "repair", "main");
        assertEquals("", host.nodesOf(RUNC, lost));
        Files.delete(host.path("table"));
        Config agent = Engine.CONTAINERD.pod(Config.asking("all").capability("CAP_SYS_ADMIN"), "repair", "main");

        Exec run = host.create(RUNC, agent);

        assertTrue(run.requireSuccess().contains("create") && run.err().contains("starts without a GPU"), run.err());
        assertEquals(agent.toString(), host.config());
        assertEquals(1, host.create(RUNTIME, agent).exitCode());
        assertEquals(
                1,
                host.create(RUNC, Engine.CONTAINERD.pod(Config.asking("all"), "job", "main"))
                        .exitCode());
        assertEquals(
                1,
                host.create(RUNC, Engine.CONTAINERD.pod(Config.env().mountAsking(UUID_0), "web", "main"))
                        .exitCode());
    }

    @Test
    void anAgentWithNoRuntimeClassStartsThoughADriverFileIsGone() throws IOException {
        Path library = Files.createFile(host.path("libcuda.so"));
        ContainerEdits mount = ContainerEdits.builder()
                .addMount(Mount.of(library.toString(), "/usr/lib/libcuda.so", List.of("bind")))
                .build();
        host.specs(Spec.builder("nvidia.com/gpu")
                .addDevice(Device.of("all", mount))
                .build());
        host.install(settings -> settings.withPods(new PodPolicy(true, false)));
        Config agent = Engine.CONTAINERD.pod(Config.asking("all").capability("CAP_SYS_ADMIN"), "repair", "main");
        host.create(RUNC, agent).requireSuccess();
        assertTrue(host.config().contains("libcuda.so"));

        Files.delete(library);

        host.create(RUNC, agent).requireSuccess();
        assertEquals(agent.toString(), host.config());
    }

    @Test
    void aPodThatAsksForNoneIsNotWarned() throws IOException {
        Exec run = host.create(RUNTIME, Engine.CONTAINERD.pod(Config.asking("none"), "web", "main"));

        run.requireSuccess();
        assertEquals("", run.err());
    }

    @Test
    void aPluginsMountsNeedNoCheckpoint() throws IOException {
        Config config = Config.asking("/var/run/nvidia-container-devices").mountAsking(UUID_0);
        assertEquals("ctl 0", host.nodesOf(RUNTIME, Engine.CONTAINERD.pod(config, "web", "main")));
    }

    @Test
    void oneSettingTrustsEveryPodButNoSandbox() throws IOException {
        host.install(settings -> settings.withPods(new PodPolicy(false, true)));
        Config config = Engine.CONTAINERD.pod(Config.asking("all"), "web", "main");
        assertEquals("ctl 0 1", host.nodesOf(RUNTIME, config));
        assertEquals("", host.nodesOf(RUNTIME, config.annotation("io.kubernetes.cri.container-type", "sandbox")));
    }

    @Test
    void podmansPodsAreNotTheKubelets() throws IOException {
        Config config = Config.asking("0")
                .annotation("io.kubernetes.cri-o.ContainerType", "container")
                .annotation("io.container.manager", "libpod");
        assertEquals("ctl 0", host.nodesOf(RUNTIME, config));
    }

    @ParameterizedTest
    @ValueSource(strings = {RUNTIME, RUNC})
    void aDamagedCheckpointStopsOnlyAPodThatNamesItsGpu(String name) throws IOException {
        host.install(settings -> settings.withPods(new PodPolicy(true, false)));
        Files.writeString(host.path(CHECKPOINT), "{\"Data\": {");
        assertEquals("", host.nodesOf(name, Engine.CONTAINERD.pod(Config.asking("all"), "web", "main")));

        Exec run = host.create(name, Engine.CONTAINERD.pod(Config.asking(UUID_1), "job", "main"));
        assertEquals(1, run.exitCode());
        assertTrue(run.err().contains(CHECKPOINT + " is damaged"), run.err());
    }
}
