package dev.cdigen.discover;

import static dev.cdigen.testing.Hosts.LISTS;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.cdigen.finding.CdiException;
import dev.cdigen.testing.FakeHost;
import dev.cdigen.testing.Hosts;
import dev.cdigen.testing.Outcome;
import java.io.IOException;
import java.util.List;
import org.junit.jupiter.api.Test;

class TegraBoardTest {
    private static FakeHost thor() {
        FakeHost host = Hosts.bareJetson(
                        "dev, /dev/nvidia0\ndev, /dev/nvidia1\ndev, /dev/nvidiactl\ndev, /dev/nvmap\ndev, /dev/dri/*\n")
                .remove("/dev/nvhost-ctrl-gpu");
        return Hosts.gpu(Hosts.kernelDriver(host), "NVIDIA Thor", "0000:01:00.0", 0)
                .node("/dev/nvmap")
                .node("/dev/nvidia2")
                .node("/dev/dri/card0")
                .file("/etc/nv_tegra_release", "# R38 (release), REVISION: 2.0\n");
    }

    @Test
    void orinWithOnlyItsDisplayNodesIsNotReady() {
        FakeHost host = Hosts.jetsonOrin(FakeHost.create())
                .remove("/dev/nvhost-ctrl-gpu")
                .remove("/dev/nvgpu");

        assertEquals(
                List.of(
                        "/dev/nvgpu/igpu0/ctrl: error: the GPU's control node does not exist yet; wait for it with DiscoverOptions.withPatience(\"30s\"), or load the driver: modprobe nvgpu [driver-not-ready]"),
                Outcome.errors(() -> Outcome.of(host)));
    }

    @Test
    void listsWithNoGpuNodeOrNoLibcudaAreRefusedForGood() {
        FakeHost host = Hosts.bareJetson("").file(LISTS + "/l4t.csv", "");

        assertEquals(
                List.of("driver-missing DiscoverOptions.withCsvFiles", "driver-missing /"),
                Outcome.refusal(() -> Outcome.of(host)));
        assertFalse(assertThrows(CdiException.class, () -> Outcome.of(host)).isTemporary());
    }

    @Test
    void libcudaThatIsNotElfIsRefused() {
        assertEquals(
                List.of("driver-missing /"),
                Outcome.refusal(() -> Outcome.of(Hosts.bareJetson("").file("/opt/gpu/libcuda.so.1.1", ""))));
    }

    @Test
    void thorGetsTheUvmNodesThatItsListOmits() throws IOException {
        Outcome outcome = Outcome.of(thor());

        assertEquals(List.of("0", "tegra", "all"), outcome.deviceNames());
        assertEquals(
                List.of(
                        "/dev/dri/card0",
                        "/dev/nvidia-uvm",
                        "/dev/nvidia-uvm-tools",
                        "/dev/nvidia0",
                        "/dev/nvidiactl",
                        "/dev/nvmap"),
                outcome.nodes("tegra"));
        assertEquals(
                List.of("driver-not-ready /dev/nvidia-uvm"),
                Outcome.refusal(() -> Outcome.of(thor().remove("/dev/nvidia-uvm"))));
    }

    @Test
    void thorWithADiscreteGpuHasTwoDevices() throws IOException {
        FakeHost host = Hosts.drm(Hosts.gpu(thor(), "NVIDIA RTX PRO 6000", "0005:01:00.0", 1), "0005:01:00.0", 1);

        Outcome outcome = Outcome.of(host);

        assertEquals(List.of("0", Hosts.uuid(0), "tegra", "1", Hosts.uuid(1), "all"), outcome.deviceNames());
        assertEquals(
                List.of(
                        "/dev/dri/card0",
                        "/dev/nvidia-uvm",
                        "/dev/nvidia-uvm-tools",
                        "/dev/nvidia0",
                        "/dev/nvidia2",
                        "/dev/nvidiactl",
                        "/dev/nvmap"),
                outcome.nodes("0"));
        assertEquals(
                List.of(
                        "/dev/dri/card0",
                        "/dev/dri/card1",
                        "/dev/dri/renderD129",
                        "/dev/nvidia-uvm",
                        "/dev/nvidia-uvm-tools",
                        "/dev/nvidia1",
                        "/dev/nvidiactl",
                        "/dev/nvmap"),
                outcome.nodes("1"));
        assertEquals(
                List.of("1", Hosts.uuid(1), "all"),
                Outcome.of(host, DiscoverOptions.defaults().withDeviceIds(List.of("1")))
                        .deviceNames());
    }

    @Test
    void igxWithBothGpusKeepsTheIntegratedOneAtIndexZero() throws IOException {
        FakeHost host = Hosts.gpu(
                Hosts.kernelDriver(Hosts.bareJetson("dev, /dev/nvidia0\n")), "NVIDIA RTX A6000", "0005:09:00.0", 0);

        Outcome outcome = Outcome.of(host);

        assertEquals(List.of("/dev/nvhost-ctrl-gpu"), outcome.nodes("tegra"));
        assertTrue(outcome.nodes("1").contains("/dev/nvidia0"));
    }

    @Test
    void igxThatRunsOnlyItsDiscreteGpuIsAnNvmlHost() throws IOException {
        FakeHost host = Hosts.debian(FakeHost.create()).file("/etc/nv_tegra_release", "# R36 (release)\n");

        assertEquals(List.of("0", Hosts.uuid(0), "all"), Outcome.of(host).deviceNames());
    }
}
