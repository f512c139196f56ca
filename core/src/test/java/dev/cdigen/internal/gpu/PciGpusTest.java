package dev.cdigen.internal.gpu;

import static org.junit.jupiter.api.Assertions.assertEquals;

import dev.cdigen.internal.host.VisibleHost;
import dev.cdigen.testing.FakeHost;
import java.io.IOException;
import java.util.List;
import java.util.OptionalInt;
import org.junit.jupiter.api.Test;

class PciGpusTest {
    private static final String FIRST = "0000:af:00.0";
    private static final String SECOND = "10000:01:00.0";

    @Test
    void eachGpuHasItsIdentityTopologyAndHealth() throws IOException {
        FakeHost host = FakeHost.create()
                .file(
                        "/proc/driver/nvidia/gpus/" + FIRST + "/information",
                        "Model: \t H100\nGPU UUID: \t GPU-aaaa\nDevice Minor: \t 3\n")
                .file("/sys/bus/pci/devices/" + FIRST + "/numa_node", "1\n")
                .file(
                        "/proc/driver/nvidia/gpus/" + SECOND + "/information",
                        "GPU UUID: \t GPU-????\nDevice Minor: \t 0\n")
                .file("/sys/bus/pci/devices/" + SECOND + "/power/runtime_status", "active\n")
                .file("/sys/bus/pci/devices/" + SECOND + "/current_link_width", "63\n");

        PciGpus gpus = PciGpus.read(new VisibleHost(host));

        assertEquals(
                List.of(
                        new PciGpu(FIRST, "GPU-aaaa", 3, OptionalInt.of(1), true),
                        new PciGpu(SECOND, "", 0, OptionalInt.empty(), false)),
                gpus.all());
        assertEquals(List.of(2, 1), List.of(gpus.installedCount(9), gpus.healthyCount(9)));
    }

    @Test
    void hostWithoutPciGpusHasThoseThatDiscoveryFound() throws IOException {
        assertEquals(1, PciGpus.read(new VisibleHost(FakeHost.create())).healthyCount(1));
    }
}
