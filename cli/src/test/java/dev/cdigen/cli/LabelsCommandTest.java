package dev.cdigen.cli;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.cdigen.internal.gpu.MonitorFile;
import dev.cdigen.testing.FakeHost;
import dev.cdigen.testing.FakeNvidiaSmi;
import dev.cdigen.testing.Hosts;
import java.io.IOException;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class LabelsCommandTest {
    @TempDir
    Path root;

    @Test
    void printsOneKubectlLineForTheHostsNode() throws IOException {
        FakeHost.in(root).file("/proc/sys/kernel/hostname", "GPU-7.example\n");
        Path smi = new FakeNvidiaSmi(root.resolve("smi"), Hosts.MIG_LIST, Hosts.MIG_XML).program();

        Run run = Run.cdi("kubernetes", "labels", "--root", root, "--nvidia-smi", smi, "--replicas=2");

        assertEquals("", run.err());
        assertTrue(
                run.out().matches("kubectl label --overwrite node gpu-7.example( nvidia.com/\\S+=\\S*)+\n"), run.out());
        assertTrue(run.out().contains(" nvidia.com/gpu.product=NVIDIA-RTX-A4000-SHARED "), run.out());
    }

    @Test
    void withoutOptionsItPrintsTheMonitorsLabelsAndNothingThatAShellWouldRun() {
        FakeHost.in(root)
                .file("/proc/sys/kernel/hostname", "a;reboot\n")
                .file(MonitorFile.LAYOUT.path().toString(), "")
                .file(MonitorFile.LABELS.toString(), "nvidia.com/gpu.replicas=4\nnvidia.com/x=$(reboot)\n");

        assertEquals(
                new Run(0, "kubectl label --overwrite node NODE nvidia.com/gpu.replicas=4\n", ""),
                Run.cdi("kubernetes", "labels", "--root", root));
        assertTrue(Run.cdi("kubernetes", "labels", "--root", root, "--json")
                .out()
                .endsWith("\"labels\":{\"nvidia.com/gpu.replicas\":\"4\"}}\n"));
    }

    @Test
    void nodeWithoutAGpuGetsNoLine() {
        Run run = Run.cdi("kubernetes", "labels", "--root", root);

        assertEquals(1, run.exitCode());
        assertEquals("", run.out());
    }

    @ParameterizedTest
    @ValueSource(strings = {"serve", "monitor", "labels"})
    void wrongStrategyIsRefusedWithTheAllowedOnes(String command) {
        Run run = Run.cdi("kubernetes", command, "--root", root, "--mig-strategy", "none");

        assertEquals(2, run.exitCode());
        assertTrue(run.err().matches("(?s).*--mig-strategy.*mixed.*single.*"), run.err());
    }
}
