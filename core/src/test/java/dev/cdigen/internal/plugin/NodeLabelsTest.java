package dev.cdigen.internal.plugin;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;

import dev.cdigen.finding.Finding;
import dev.cdigen.kubelet.MigStrategy;
import dev.cdigen.testing.FakeHost;
import dev.cdigen.testing.FakeNvidiaSmi;
import dev.cdigen.testing.Golden;
import dev.cdigen.testing.Hosts;
import dev.cdigen.testing.Project;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.SortedMap;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class NodeLabelsTest {
    private static final OfferOptions SINGLE = new OfferOptions(1, MigStrategy.SINGLE);

    @TempDir
    Path directory;

    private final FakeHost host = FakeHost.create();

    /** The recordings have neither the compute capability nor {@code -L}, which are therefore given here. */
    @ParameterizedTest
    @CsvSource({
        "h100, hosts/h100/nvidia-smi-q-x.xml, 1, 9.0, MIXED",
        "h100-x8, nvidia-smi/qx-h100.xml, 8, 9.0, MIXED",
        "a100, nvidia-smi/qx-a100.xml, 1, 8.0, MIXED",
        "gb200, nvidia-smi/qx-gb200.xml, 4, 10.0, MIXED",
        "a100-mig-mixed, nvidia-smi/a100-sxm4-v12.xml, 1, 8.0, MIXED",
        "a100-mig-single, nvidia-smi/a100-sxm4-v12.xml, 1, 8.0, SINGLE"
    })
    void recordedHostsHaveTheirGoldenLabels(
            String name, String sample, int gpus, String capability, MigStrategy strategy) throws IOException {
        StringBuilder list = new StringBuilder("GPU 0: A100 (UUID: GPU-513536b6-7d19-9063-b049-1e69664bb298)\n");
        for (int index = 0; index < 4; index++) {
            list.append("  MIG 1g.20gb Device %d: (UUID: MIG-%<d000)\n".formatted(index));
        }
        FakeNvidiaSmi smi = smi(list.toString(), Files.readString(Project.sample(sample)))
                .withComputeCapabilities((capability + "\n").repeat(gpus));

        Golden.assertMatches(
                "kubernetes/labels-" + name + ".txt",
                NodeLabels.asFeatureFile(labels(smi, new OfferOptions(1, strategy))));
    }

    @Test
    void jetsonHasTheLabelsThatCudaWouldGive() throws IOException {
        Hosts.jetsonOrin(host)
                .file("/proc/meminfo", "MemTotal:        7802368 kB\n")
                .file("/sys/class/dmi/id/product_name", "NVIDIA Jetson Orin Nano Developer Kit\n");

        Golden.assertMatches("kubernetes/labels-jetson-orin.txt", NodeLabels.asFeatureFile(survey().labels()));
        host.file("/sys/firmware/devicetree/base/compatible", "nvidia,p2972-0000\0nvidia,tegra194\0")
                .file("/etc/nv_tegra_release", "# R35 (release), REVISION: 6.4\n");
        assertEquals(
                "Xavier volta 11.4",
                values(survey().labels(), "gpu.product", "gpu.family", "cuda.runtime-version.full"));
    }

    @Test
    void replicasShowOnEachResourceAndTheCommonestUndividedModelIsDescribed() throws IOException {
        Map<String, String> labels = labels(
                smi(Hosts.MIG_LIST.replace("1g.10gb", "1c.2g.20gb+me"), Hosts.MIG_XML)
                        .withComputeCapabilities("8.9\n8.9\n8.0\n"),
                new OfferOptions(4, MigStrategy.MIXED));

        assertEquals(
                "NVIDIA-RTX-A4000-SHARED 2 4 time-slicing ada-lovelace",
                values(labels, "gpu.product", "gpu.count", "gpu.replicas", "gpu.sharing-strategy", "gpu.family"));
        assertEquals(
                "NVIDIA-A100-SXM4-80GB-MIG-1c.2g.20gb.me-SHARED 2 1 4",
                values(
                        labels,
                        "mig-1c.2g.20gb.me.product",
                        "mig-1c.2g.20gb.me.slices.gi",
                        "mig-1c.2g.20gb.me.slices.ci",
                        "mig-3g.40gb.replicas"));
    }

    @Test
    void singleStrategyOnGpusThatDifferIsInvalid() throws IOException {
        Map<String, String> labels = labels(smi(Hosts.MIG_LIST, Hosts.MIG_XML), SINGLE);

        assertEquals(
                "NVIDIA-A100-SXM4-80GB-MIG-INVALID 0 0 0 ",
                values(labels, "gpu.product", "gpu.count", "gpu.replicas", "gpu.memory", "gpu.sharing-strategy"));
    }

    @ParameterizedTest
    @CsvSource({
        "'Standard PC (Q35 + ICH9, 2009)', Standard-PC-Q35-ICH9-2009",
        "To Be Filled By O.E.M., To-Be-Filled-By-O.E.M",
        "'$(reboot); x=y', reboot-xy",
        "NVIDIA Jetson Orin Nano Engineering Reference Developer Kit 02 Super,"
                + " NVIDIA-Jetson-Orin-Nano-Engineering-Reference-Developer-Kit-02"
    })
    void valueIsOneThatKubernetesTakes(String machine, String label) throws IOException {
        Hosts.debian(host).file("/sys/class/dmi/id/product_name", machine + "\n");

        assertEquals(label, values(survey().labels(), "gpu.machine"));
    }

    @ParameterizedTest
    @CsvSource({"0x030200, 0x030200, compute", "0x030000, 0x030000, graphics", "0x030200, 0x030000, unknown"})
    void modeIsThatOfTheGpusOnePciClass(String first, String second, String mode) throws IOException {
        Hosts.gpu(Hosts.debian(host), "NVIDIA RTX A4000", "0000:5e:00.0", 1)
                .file("/sys/bus/pci/devices/0000:3b:00.0/class", first + "\n")
                .file("/sys/bus/pci/devices/0000:5e:00.0/class", second + "\n");

        assertEquals(mode, values(survey().labels(), "gpu.mode"));
    }

    @Test
    void withoutNvidiaSmiWhatIsUnknownHasNoLabelAndAWarning() throws IOException {
        assertEquals(Map.of(), survey().labels());
        Hosts.debian(host);

        assertEquals("NVIDIA-RTX-A4000 04", values(survey().labels(), "gpu.product", "cuda.driver.rev"));
        assertFalse(survey().labels().containsKey("nvidia.com/mig.capable"));
        assertEquals(
                List.of("nvidia-smi-needed"),
                survey().findings().stream().map(Finding::code).toList());
    }

    private FakeNvidiaSmi smi(String list, String xml) throws IOException {
        return new FakeNvidiaSmi(directory, list, xml);
    }

    private SortedMap<String, String> labels(FakeNvidiaSmi smi, OfferOptions options) throws IOException {
        NodeSurvey survey = NodeSurvey.take(host, Optional.of(smi.program()), options);
        assertEquals(List.of(), survey.findings());
        return survey.labels();
    }

    private NodeSurvey survey() throws IOException {
        return NodeSurvey.take(host, Optional.empty(), OfferOptions.DEFAULTS);
    }

    private static String values(Map<String, String> labels, String... keys) {
        return String.join(
                " ",
                Arrays.stream(keys).map(key -> labels.get("nvidia.com/" + key)).toList());
    }
}
