package dev.cdigen.kubelet;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.cdigen.Cdi;
import dev.cdigen.finding.CdiException;
import dev.cdigen.finding.Finding;
import dev.cdigen.generate.DeviceNaming;
import dev.cdigen.generate.GenerateOptions;
import dev.cdigen.internal.gpu.GpuLayout;
import dev.cdigen.internal.gpu.MonitorFile;
import dev.cdigen.internal.host.GpuReport;
import dev.cdigen.internal.host.SmiParser;
import dev.cdigen.spec.SpecFormat;
import dev.cdigen.testing.FakeHost;
import dev.cdigen.testing.Hosts;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.FileTime;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.OptionalInt;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;

class GpuOfferTest {
    private static final String SPEC = "/etc/cdi/nvidia.json";
    private static final String MIG_A = "MIG-aaaaaaaa-2222-3333-4444-555555555555";
    private static final String MIG_B = "MIG-bbbbbbbb-2222-3333-4444-555555555555";
    private static final String SECOND_GPU = "/proc/driver/nvidia/gpus/0000:5e:00.0";
    private static final GpuOffer.Engine CONTAINERD =
            new GpuOffer.Engine("containerd", "v2.1.4", "{\"enableCDI\": true, \"cdiSpecDirs\": [\"/etc/cdi\"]}");

    private final FakeHost server = Hosts.multiGpuMig(FakeHost.create());

    @Test
    void devicesThatDifferAreResourcesWithTheNamesAndIdsThatDcgmExporterExpects() throws IOException {
        GpuOffer offer = offer(withSpec(server));

        assertEquals(
                Map.of(
                        "nvidia.com/gpu", List.of(Hosts.uuid(0), Hosts.uuid(2)),
                        "nvidia.com/mig-1g.10gb", List.of(MIG_B),
                        "nvidia.com/mig-3g.40gb", List.of(MIG_A)),
                idsByResource(offer));
        assertEquals(offer.resources().get("nvidia.com/gpu"), offer.units());
        assertEquals(List.of(), offer.findings());
        assertEquals(
                List.of(MIG_B + "::0", MIG_B + "::1"),
                idsByResource(GpuOffer.read(server, CONTAINERD, 2)).get("nvidia.com/mig-1g.10gb"));
    }

    @Test
    void singleStrategyOffersOneProfileAsGpusAndOtherwiseNothing() throws IOException {
        String oneProfile = Hosts.MIG_LIST.replace("3g.40gb", "1g.10gb");
        String onlyDivided = Hosts.MIG_XML.replaceAll("<gpu><product_name>NVIDIA RTX.*\\n.*", "");
        withSpec(server.answering(oneProfile, onlyDivided));

        assertEquals(Map.of("nvidia.com/gpu", List.of(MIG_A, MIG_B)), idsByResource(single()));
        server.answering(Hosts.MIG_LIST, onlyDivided);
        assertEquals(
                "the MIG devices have the profiles 3g.40gb, 1g.10gb, so nothing is offered",
                single().findings().get(0).message());
        server.answering(oneProfile, Hosts.MIG_XML);
        assertEquals(Map.of(), single().resources());
        assertEquals(List.of("gpu-left-out"), codes(single()));
    }

    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void gpuInMigModeIsNotOfferedWholeWhateverTheSpecSays(boolean hasInstances) throws IOException {
        String empty = Hosts.MIG_XML.replaceAll("<mig_device>.*", "");
        withSpec(server.answering("", empty.replace("Enabled", "Disabled")));
        assertEquals(3, healthy(offer(server)).size());

        GpuReport report = SmiParser.parse(Hosts.MIG_LIST, hasInstances ? Hosts.MIG_XML : empty);
        server.file(MonitorFile.LAYOUT.path().toString(), new GpuLayout(report, List.of()).text());
        assertEquals(Map.of("nvidia.com/gpu", List.of(Hosts.uuid(0), Hosts.uuid(2))), idsByResource(offer(server)));
        assertEquals(List.of("gpu-left-out"), codes(offer(server)));
    }

    @Test
    void migDeviceOfUnknownProfileIsNoResource() throws IOException {
        GpuOffer offer = offer(withSpec(server).answering("", Hosts.MIG_XML));

        assertEquals(Map.of("nvidia.com/gpu", List.of(Hosts.uuid(0), Hosts.uuid(2))), idsByResource(offer));
        assertEquals(List.of("gpu-left-out", "gpu-left-out"), codes(offer));
    }

    @Test
    void monitorThatHasNotReportedIsWaitedFor() throws IOException {
        withSpec(server).directory(MonitorFile.DIRECTORY.toString());

        assertEquals(
                "plugin-waiting",
                assertThrows(CdiException.class, () -> offer(server))
                        .findings()
                        .get(0)
                        .code());
    }

    @Test
    void specWithoutUuidsIsOfferedByIndex() throws IOException {
        withSpec(server, GenerateOptions.defaults().withNaming(List.of(DeviceNaming.INDEX, DeviceNaming.TYPE_INDEX)));

        assertEquals(List.of("0", "1", "2:1", "2:0"), healthy(offer(server)));
    }

    @Test
    void specWithOnlyAllIsOneGpu() throws IOException {
        FakeHost wsl = FakeHost.create().node("/dev/dxg").file(SPEC, """
                {"cdiVersion": "0.5.0", "kind": "nvidia.com/gpu",
                 "devices": [{"name": "all", "containerEdits": {"deviceNodes": [{"path": "/dev/dxg"}]}}]}
                """);

        assertEquals(List.of("all"), healthy(offer(wsl)));
    }

    @Test
    void replicasOfAJetsonsGpuAreOneCdiDevice() throws IOException {
        GpuOffer offer = GpuOffer.read(withSpec(Hosts.jetsonOrin(FakeHost.create())), CONTAINERD, 3);

        assertEquals(List.of("tegra::0", "tegra::1", "tegra::2"), healthy(offer));
        assertEquals(List.of("nvidia.com/gpu=tegra"), offer.cdiNames(List.of("tegra::2", "tegra::0")));
        assertThrows(CdiException.class, () -> offer.cdiNames(List.of("tegra::3")));
    }

    @Test
    void numaNodeIsTheCardsWhereTheKernelKnowsOne() throws IOException {
        server.file("/sys/bus/pci/devices/0000:3b:00.0/numa_node", "-1\n")
                .file("/sys/bus/pci/devices/0000:5e:00.0/numa_node", "0\n")
                .file("/sys/bus/pci/devices/0000:af:00.0/numa_node", "1\n");

        assertEquals(
                List.of(OptionalInt.empty(), OptionalInt.of(0), OptionalInt.of(1), OptionalInt.of(1)),
                units(offer(withSpec(server))).stream()
                        .map(GpuOffer.Unit::numaNode)
                        .toList());
    }

    static Stream<Consumer<FakeHost>> lossesOfTheSecondGpu() {
        return Stream.of(
                host -> host.remove("/dev/nvidia2"),
                host -> host.remove(SECOND_GPU),
                host -> host.file(SECOND_GPU + "/information", "GPU UUID: GPU-another\nDevice Minor: 2\n"));
    }

    @ParameterizedTest
    @MethodSource("lossesOfTheSecondGpu")
    void gpuThatGoesAwayIsUnhealthy(Consumer<FakeHost> loss) throws IOException {
        GpuOffer before = offer(withSpec(server));
        loss.accept(server);
        GpuOffer after = offer(server);

        assertFalse(before.isCurrent());
        assertEquals(4, units(after).size());
        assertEquals(List.of(Hosts.uuid(0), MIG_B, MIG_A), healthy(after));
        assertEquals(List.of("gpu-unhealthy"), codes(after));
    }

    @Test
    void gpuThatFallsOffTheBusIsUnhealthyHereAsInTheDoctor() throws IOException {
        String device = "/sys/bus/pci/devices/0000:5e:00.0";
        server.file(device + "/power/runtime_status", "active\n").file(device + "/current_link_width", "16\n");
        GpuOffer before = offer(withSpec(server));
        assertTrue(before.isCurrent());

        // As in /sys, only the content changes.
        Path width = server.root().resolve(device.substring(1) + "/current_link_width");
        FileTime time = Files.getLastModifiedTime(width);
        Files.setLastModifiedTime(Files.writeString(width, "63\n"), time);

        assertFalse(before.isCurrent());
        assertEquals(List.of(Hosts.uuid(0), MIG_B, MIG_A), healthy(offer(server)));
        assertEquals(List.of("gpu-unhealthy"), codes(offer(server)));
        assertEquals(2, Cdi.doctor(server).examine().gpuCount());

        server.file(device + "/power/runtime_status", "suspended\n");
        assertEquals(4, healthy(offer(server)).size());
    }

    @Test
    void noGpuIsHealthyWithoutTheControlNode() throws IOException {
        assertEquals(List.of(), healthy(offer(withSpec(server).remove("/dev/nvidiactl"))));
    }

    @Test
    void offerIsCurrentUntilSomethingThatItReadChanges() throws IOException {
        GpuOffer withoutSpec = offer(server);
        GpuOffer offer = offer(withSpec(server));
        server.file("/etc/hostname", "node\n").node("/dev/ttyUSB0");

        assertFalse(withoutSpec.isCurrent());
        assertTrue(offer.isCurrent());
        withSpec(server, GenerateOptions.defaults().withAllDevice(false));
        assertFalse(offer.isCurrent());
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
                    containerd | 1.6.20  | {}                                                | containerd-cdi-unavailable
                    containerd | v1.7.24 | {"enableCDI": false, "cdiSpecDirs": ["/etc/cdi"]} | containerd-cdi-off
                    containerd | v2.1.4  | {"enableCDI": true, "cdiSpecDirs": null}          | containerd-cdi-off
                    containerd | v2.1.4  | {"enableCDI": true, "cdiSpecDirs": ["/run/cdi"]}  | spec-missing
                    containerd | v2.1.4  | ''                                                | unsupported
                    docker     | 28.2.2  | {}                                                | unsupported
                    """)
    void nothingIsOfferedThatTheEngineWouldIgnore(String name, String version, String config, String code)
            throws IOException {
        GpuOffer offer = GpuOffer.read(withSpec(server), new GpuOffer.Engine(name, version, config), 1);

        assertEquals(List.of(), offer.units());
        assertEquals(List.of(code), codes(offer));
    }

    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            value = {"cri-o | 1.33.3 | ''", "containerd | v2.4.0 | {\"cdiSpecDirs\": [\"/etc/cdi\"]}"})
    void engineWithoutASwitchHasCdiOn(String name, String version, String config) throws IOException {
        GpuOffer offer = GpuOffer.read(withSpec(server), new GpuOffer.Engine(name, version, config), 1);

        assertEquals(4, healthy(offer).size());
    }

    @Test
    void specThatIsTooNewForTheEngineIsNotOffered() throws IOException {
        server.file(SPEC, spec(server, GenerateOptions.defaults()).replace("\"0.5.0\"", "\"1.1.0\""));

        assertEquals(List.of(), offer(server).units());
        assertEquals(List.of("spec-version"), codes(offer(server)));
    }

    @Test
    void devicesThatTwoFilesDefineAreNotOffered() throws IOException {
        GpuOffer offer = offer(withSpec(server).file("/etc/cdi/copy.json", spec(server, GenerateOptions.defaults())));

        assertEquals(List.of(), offer.units());
        assertEquals(List.of("spec-conflict", "spec-missing"), codes(offer));
    }

    private static FakeHost withSpec(FakeHost host) throws IOException {
        return withSpec(host, GenerateOptions.defaults());
    }

    private static FakeHost withSpec(FakeHost host, GenerateOptions options) throws IOException {
        return host.file(SPEC, spec(host, options));
    }

    private static String spec(FakeHost host, GenerateOptions options) throws IOException {
        return Cdi.generate(host, options).spec().text(SpecFormat.JSON);
    }

    private static GpuOffer offer(FakeHost host) throws IOException {
        return GpuOffer.read(host, CONTAINERD, 1);
    }

    private GpuOffer single() throws IOException {
        return GpuOffer.read(server, CONTAINERD, 1, MigStrategy.SINGLE);
    }

    private static List<GpuOffer.Unit> units(GpuOffer offer) {
        return offer.resources().values().stream().flatMap(List::stream).toList();
    }

    private static Map<String, List<String>> idsByResource(GpuOffer offer) {
        Map<String, List<String>> ids = new HashMap<>();
        offer.resources()
                .forEach((name, units) ->
                        ids.put(name, units.stream().map(GpuOffer.Unit::id).toList()));
        return ids;
    }

    private static List<String> healthy(GpuOffer offer) {
        return units(offer).stream()
                .filter(GpuOffer.Unit::healthy)
                .map(GpuOffer.Unit::id)
                .toList();
    }

    private static List<String> codes(GpuOffer offer) {
        return offer.findings().stream().map(Finding::code).toList();
    }
}
