package dev.cdigen.discover;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.cdigen.testing.FakeHost;
import dev.cdigen.testing.Hosts;
import dev.cdigen.testing.Outcome;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** What graphics need besides libraries: backends, manifests, weights and DRM nodes. */
class GraphicsTest {
    private static final String GBM_MANIFEST = "/usr/share/egl/egl_external_platform.d/15_nvidia_gbm.json";
    private static final String VULKAN = "/usr/share/vulkan/icd.d/nvidia_icd.json";

    private final FakeHost desktop = Hosts.debian(FakeHost.create());
    private final FakeHost jetson = Hosts.bareJetson("lib, /opt/gpu/libnvidia-egl-gbm.so.1.1.0\n")
            .elf("/opt/gpu/libnvidia-egl-gbm.so.1.1.0", Hosts.arm("libnvidia-egl-gbm.so.1"));

    @ParameterizedTest
    @ValueSource(strings = {Hosts.X86_LIB, "/lib64", "/usr/lib"})
    void gbmBackendIsWhereEachDistributionsMesaLooks(String imageDirectory) throws IOException {
        FakeHost host = Hosts.gpu(Hosts.kernelDriver(FakeHost.create()), "NVIDIA L4", "0000:3b:00.0", 0);
        Hosts.desktopLibraries(host, "/usr/lib64", elf -> elf);
        String backend = imageDirectory + "/gbm/nvidia-drm_gbm.so";
        String allocator = "/usr/lib64/libnvidia-allocator.so." + Hosts.VERSION;

        assertEquals(allocator, Outcome.of(host).mounts().get(backend));
        assertEquals(allocator, Outcome.of(host, Outcome.hooks()).links().get(backend));
    }

    @Test
    void listedGbmBackendIsRepeatedToo() throws IOException {
        FakeHost yocto = Hosts.bareJetson("sym, /usr/lib/gbm/tegra_gbm.so\n")
                .elf("/usr/lib/libnvidia-allocator.so.1", Hosts.arm("libnvidia-allocator.so.1"))
                .link("/usr/lib/gbm/tegra_gbm.so", "../libnvidia-allocator.so.1");

        assertEquals(
                "/usr/lib/libnvidia-allocator.so.1",
                Outcome.of(yocto).mounts().get(Hosts.ARM_LIB + "/gbm/tegra_gbm.so"));
    }

    @Test
    void manifestThatTheListForgetsIsAdded() throws IOException {
        Outcome outcome = Outcome.of(jetson.file(GBM_MANIFEST, Hosts.manifest("libnvidia-egl-gbm.so.1")));

        assertEquals(GBM_MANIFEST, outcome.mounts().get(GBM_MANIFEST));
        assertEquals(List.of(), outcome.noticed());
    }

    @Test
    void ignoredManifestStaysOut() throws IOException {
        jetson.file(GBM_MANIFEST, Hosts.manifest("libnvidia-egl-gbm.so.1"));

        Outcome outcome = Outcome.of(jetson, DiscoverOptions.defaults().withCsvIgnorePatterns(List.of("*.json")));

        assertEquals(Map.of(), outcome.mountsBelow("/usr/share"));
    }

    @Test
    void libraryWithNoManifestAnywhereIsNoted() throws IOException {
        assertEquals(
                List.of("file-left-out egl/egl_external_platform.d/*nvidia_gbm.json"),
                Outcome.of(jetson).noticed());
        assertEquals(
                List.of("file-left-out vulkan/icd.d/nvidia_icd*.json"),
                Outcome.of(desktop.remove(VULKAN)).noticed());
    }

    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            value = {
                "''|manifest-invalid @:1",
                "{~\"ICD\": {\"library_path\": \"libGLX_nvidia.so.0\"},~}|manifest-invalid @:3",
                "{~\"ICD\": {\"library_path\": \"libGLX_nv|manifest-invalid @:2",
                "{}|file-left-out @"
            })
    void manifestThatLoadsNothingIsNamed(String text, String finding) throws IOException {
        assertEquals(
                List.of(finding.replace("@", VULKAN)),
                Outcome.of(desktop.file(VULKAN, text.replace('~', '\n'))).noticed());
    }

    @Test
    void optixWeightsAmongTheLibrariesGoWhereOptixLooks() throws IOException {
        String weights = "/usr/share/nvidia/nvoptix.bin";
        desktop.file(Hosts.X86_LIB + "/nvoptix.bin", "weights");

        assertEquals(
                Hosts.X86_LIB + "/nvoptix.bin", Outcome.of(desktop).mounts().get(weights));
        assertEquals(
                weights, Outcome.of(desktop.file(weights, "weights")).mounts().get(weights));
    }

    @ParameterizedTest
    @ValueSource(strings = {"1g.10gb+gfx", "1g.10gb+me,gfx"})
    void onlyAMigInstanceWithGraphicsGetsItsCardsDrmNodes(String profile) throws IOException {
        FakeHost host = Hosts.drm(Hosts.multiGpuMig(FakeHost.create()), "0000:af:00.0", 2)
                .answering(Hosts.MIG_LIST.replace("1g.10gb", profile), Hosts.MIG_XML);

        Outcome outcome = Outcome.of(host.snapshot(), Outcome.hooks());

        assertEquals(
                List.of("/dev/dri/card2", "/dev/dri/renderD130"),
                outcome.nodes("2:1").subList(0, 2));
        assertTrue(outcome.device("2:1")
                .hooks()
                .get(0)
                .args()
                .contains("../card2::/dev/dri/by-path/pci-0000:af:00.0-card"));
        assertEquals(
                List.of("/dev/nvidia-caps/nvidia-cap156", "/dev/nvidia-caps/nvidia-cap157", "/dev/nvidia1"),
                outcome.nodes("2:0"));
    }

    @Test
    void libraryThatOnlyItsLinkNamesGetsItsManifestToo() throws IOException {
        FakeHost host = Hosts.bareJetson("sym, /opt/gpu/libnvidia-egl-gbm.so.1\n")
                .elf("/opt/gpu/libnvidia-egl-gbm.so.1.1.0", Hosts.arm(""))
                .link("/opt/gpu/libnvidia-egl-gbm.so.1", "libnvidia-egl-gbm.so.1.1.0")
                .file(GBM_MANIFEST, Hosts.manifest("libnvidia-egl-gbm.so.1"));

        assertEquals(GBM_MANIFEST, Outcome.of(host).mounts().get(GBM_MANIFEST));
    }
}
