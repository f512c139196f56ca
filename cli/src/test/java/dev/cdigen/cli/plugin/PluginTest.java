package dev.cdigen.cli.plugin;

import static dev.cdigen.cli.plugin.Message.EMPTY;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.cdigen.Cdi;
import dev.cdigen.cli.plugin.FakeNode.Registered;
import dev.cdigen.finding.Finding;
import dev.cdigen.generate.GenerateOptions;
import dev.cdigen.internal.gpu.GpuLayout;
import dev.cdigen.internal.gpu.MonitorFile;
import dev.cdigen.internal.host.DirectoryMachine;
import dev.cdigen.internal.host.SmiParser;
import dev.cdigen.internal.plugin.OfferOptions;
import dev.cdigen.internal.plugin.Plugin;
import dev.cdigen.kubelet.GpuOffer;
import dev.cdigen.spec.SpecFormat;
import dev.cdigen.testing.FakeHost;
import dev.cdigen.testing.Hosts;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HexFormat;
import java.util.List;
import java.util.Optional;
import java.util.OptionalInt;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;

@Timeout(120)
class PluginTest {
    private static final List<String> BOTH = List.of("0 Healthy", "1 Healthy");

    @TempDir
    Path root;

    private FakeNode node;
    private Plugin plugin;

    @BeforeEach
    void layOutTheNode() throws IOException {
        node = new FakeNode(root).withGpus(2);
        plugin = new Plugin(new GrpcTransport(), DirectoryMachine.under(root), Optional.empty(), OfferOptions.DEFAULTS);
    }

    @AfterEach
    void stop() throws IOException {
        plugin.close();
        node.close();
    }

    @Test
    void registersOnceAndAllocatesInTheFieldAndTheAnnotation() throws Exception {
        Registered kubelet = register();
        Message container = kubelet.allocate("1", "0");

        assertEquals("v1beta1", kubelet.request().text(1));
        assertEquals("nvidia.com/gpu", kubelet.request().text(3));
        assertEquals(
                List.of("nvidia.com/gpu=1", "nvidia.com/gpu=0"),
                container.messages(5).stream().map(device -> device.text(1)).toList());
        assertEquals(
                List.of("cdi.k8s.io/cdigen_gpu nvidia.com/gpu=1,nvidia.com/gpu=0"),
                container.messages(4).stream()
                        .map(entry -> entry.text(1) + " " + entry.text(2))
                        .toList());
        assertEquals(List.of(), step());
        assertEquals(0, node.unansweredRegistrations());
    }

    @Test
    void saysThatItHasAPreferenceAndGivesIt() throws Exception {
        Registered kubelet = register();
        Message container = EMPTY.withTexts(1, List.of("0", "1")).with(2, "1").with(3, 1);

        assertEquals(1, kubelet.request().messages(4).get(0).number(2));
        assertEquals(
                1,
                UnixGrpc.call(kubelet.socket(), "v1beta1.DevicePlugin/GetDevicePluginOptions", EMPTY)
                        .number(2));
        assertEquals(
                List.of("1"),
                UnixGrpc.call(kubelet.socket(), "v1beta1.DevicePlugin/GetPreferredAllocation", EMPTY.with(1, container))
                        .messages(1)
                        .get(0)
                        .texts(1));
    }

    @Test
    void eachResourceHasItsOwnSocketAndAnnotationAndOneThatGoesIsEmptied() throws Exception {
        FakeHost host = Hosts.multiGpuMig(FakeHost.in(root));
        String layout = new GpuLayout(SmiParser.parse(Hosts.MIG_LIST, Hosts.MIG_XML), List.of()).text();
        String mig = "MIG-bbbbbbbb-2222-3333-4444-555555555555";
        host.file(
                        "/etc/cdi/nvidia.json",
                        Cdi.generate(host, GenerateOptions.defaults()).spec().text(SpecFormat.JSON))
                .file(MonitorFile.LAYOUT.path().toString(), layout);
        node.startContainerd(true).startKubelet();

        assertEquals(List.of(), step());
        List<Registered> resources = List.of(node.accept(), node.accept(), node.accept());
        Registered small = resources.get(1);
        assertEquals(
                List.of("nvidia.com/gpu", "nvidia.com/mig-1g.10gb", "nvidia.com/mig-3g.40gb"),
                resources.stream().map(one -> one.request().text(3)).toList());
        assertEquals(List.of(mig + " Healthy"), small.nextList());
        assertEquals("nvidia.com/gpu=" + mig, small.allocate(mig).entry(4, "cdi.k8s.io/cdigen_mig-1g.10gb"));

        host.file(MonitorFile.LAYOUT.path().toString(), layout.replace("1g.10gb", "1g.10gb+me"));
        assertEquals(List.of(), step());
        assertEquals(List.of(), small.nextList());
        assertEquals("nvidia.com/mig-1g.10gb.me", node.accept().request().text(3));
    }

    @Test
    void topologyIsSentEvenForNumaNodeZero() {
        Message list = Protocol.list(List.of(new GpuOffer.Unit("a", "", true, OptionalInt.of(0))));

        assertEquals(
                "0a12" + "0a0161" + "12074865616c746879" + "1a04" + "0a02" + "0800",
                HexFormat.of().formatHex(list.bytes().toByteArray()));
    }

    @Test
    void waitsForTheEngineAndThenForTheKubelet() throws Exception {
        assertEquals(
                root.resolve("run/containerd/containerd.sock").toString(),
                plugin.step().findings().get(0).location());
        node.startContainerd(true);
        assertEquals(List.of("plugin-waiting"), step());
        assertEquals(List.of(), node.sockets());
        node.startKubelet();
        assertEquals(List.of(), step());
        assertEquals(BOTH, node.accept().nextList());
    }

    @Test
    void registersAgainWhenTheKubeletRestarts() throws Exception {
        register();
        node.startKubelet();

        assertEquals(List.of(), step());
        assertEquals(BOTH, node.accept().nextList());
    }

    @Test
    void registersAgainWhenTheKubeletHangsUp() throws Exception {
        register().channel().shutdownNow();
        while (node.unansweredRegistrations() == 0) {
            step();
        }

        assertEquals(BOTH, node.accept().nextList());
    }

    @Test
    void followsTheSpecAndTheGpus() throws Exception {
        Registered kubelet = register();

        Files.delete(root.resolve("dev/nvidia0"));
        assertEquals(List.of("gpu-unhealthy"), step());
        assertEquals(List.of("0 Unhealthy", "1 Healthy"), kubelet.nextList());
        node.withGpus(3);
        assertEquals(List.of(), step());
        assertEquals(List.of("0 Healthy", "1 Healthy", "2 Healthy"), kubelet.nextList());
        Files.delete(root.resolve("etc/cdi/nvidia.json"));
        assertEquals(List.of("spec-missing"), step());
        assertEquals(List.of(), kubelet.nextList());
    }

    @Test
    void gpuThatWasLostSinceTheLastStepIsNotAllocated() throws Exception {
        Registered kubelet = register();
        Files.delete(root.resolve("dev/nvidia0"));

        assertEquals(
                "FAILED_PRECONDITION: 0: this GPU is not on offer",
                assertThrows(IOException.class, () -> kubelet.allocate("0")).getMessage());
        assertEquals(
                "nvidia.com/gpu=1", kubelet.allocate("1").messages(5).get(0).text(1));
    }

    @Test
    void doesNotRegisterUntilContainerdRunsWithCdiOn() throws Exception {
        node.startContainerd(false).startKubelet();

        assertEquals(List.of("containerd-cdi-off"), step());
        assertEquals(0, node.unansweredRegistrations());
        node.startContainerd(true);
        assertEquals(List.of(), step());
        assertEquals(BOTH, node.accept().nextList());
    }

    @Test
    void offerOutlastsARestartOfContainerdUnlessCdiIsThenOff() throws Exception {
        Registered kubelet = register();

        node.stopContainerd();
        assertEquals(2, plugin.step().resources().get("nvidia.com/gpu").size());
        node.startContainerd(false);
        assertEquals(
                "FAILED_PRECONDITION: 0: this GPU is not on offer",
                assertThrows(IOException.class, () -> kubelet.allocate("0")).getMessage());
    }

    @Test
    void waitsForNvidiasPluginToGo() throws Exception {
        node.startContainerd(true).startKubelet().startPlugin("nvidia-gpu.sock");
        node.startPlugin("sriov.sock");

        assertEquals(List.of("plugin-conflict"), step());
        assertEquals(0, node.unansweredRegistrations());
        node.stopPlugin("nvidia-gpu.sock");
        assertEquals(List.of(), step());
        assertEquals(BOTH, node.accept().nextList());
    }

    @Test
    void yieldsToALaterPluginWithoutHangingUpAndThenReturns() throws Exception {
        Registered kubelet = register();
        node.startPlugin("nvidia-gpu.sock");

        assertEquals(List.of("plugin-conflict"), step());
        assertTrue(Files.exists(kubelet.socket()));
        assertEquals(0, node.unansweredRegistrations());
        node.stopPlugin("nvidia-gpu.sock");
        assertEquals(List.of(), step());
        assertEquals(BOTH, node.accept().nextList());
    }

    @Test
    void secondProcessWaitsAndAStoppedOnesSocketIsRemoved() throws Exception {
        node.startContainerd(true).startKubelet();
        Files.createFile(root.resolve("var/lib/kubelet/device-plugins/cdigen-1.sock"));
        step();

        try (Plugin second = new Plugin(
                new GrpcTransport(),
                DirectoryMachine.under(root),
                Optional.of("unix:///run/containerd/containerd.sock"),
                OfferOptions.DEFAULTS)) {
            assertEquals("plugin-conflict", second.step().findings().get(0).code());
            assertEquals(2, node.sockets().size());
            plugin.close();
            assertEquals(2, second.step().resources().get("nvidia.com/gpu").size());
        }
    }

    private Registered register() throws Exception {
        node.startContainerd(true).startKubelet();
        assertEquals(List.of(), step());
        Registered kubelet = node.accept();
        assertEquals(BOTH, kubelet.nextList());
        return kubelet;
    }

    private List<String> step() throws IOException {
        return plugin.step().findings().stream().map(Finding::code).toList();
    }
}
