package dev.cdigen.internal.plugin;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.cdigen.Cdi;
import dev.cdigen.finding.Finding;
import dev.cdigen.finding.Severity;
import dev.cdigen.generate.GenerateOptions;
import dev.cdigen.internal.gpu.MonitorFile;
import dev.cdigen.kubelet.GpuOffer;
import dev.cdigen.spec.SpecFormat;
import dev.cdigen.testing.FakeHost;
import dev.cdigen.testing.FakeNvidiaSmi;
import dev.cdigen.testing.Hosts;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.Callable;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;

/** The monitor, with a file for the kernel's log and a script for {@code nvidia-smi}, as the offer and the doctor see it. */
@Timeout(120)
class MonitorTest {
    private static final GpuOffer.Engine CRI_O = new GpuOffer.Engine("cri-o", "1.33.3", "");
    private static final String FIRST_GPU = "<minor_number>0</minor_number>";
    private static final String MIG_B = "MIG-bbbbbbbb-2222-3333-4444-555555555555";

    @TempDir
    Path directory;

    private FakeHost host;
    private FakeNvidiaSmi smi;
    private Monitor monitor;
    private Duration now = Duration.ofSeconds(1000);
    private int sequence;

    @BeforeEach
    void layOutTheNode() throws IOException {
        host = Hosts.multiGpuMig(FakeHost.in(Files.createDirectory(directory.resolve("root"))));
        host.file(
                        "/etc/cdi/nvidia.json",
                        Cdi.generate(host, GenerateOptions.defaults()).spec().text(SpecFormat.JSON))
                .file("/dev/kmsg", "");
        smi = new FakeNvidiaSmi(directory.resolve("smi"), Hosts.MIG_LIST, Hosts.MIG_XML);
        recoveryAction("None");
    }

    @AfterEach
    void stop() {
        monitor.close();
    }

    @Test
    void xidTakesOneGpuOutUntilItIsResetAndNoRestartChangesThat() throws Exception {
        start();
        GpuOffer before = Cdi.offer(host, CRI_O, 1);

        recoveryAction("Reset");
        log("(PCI:0000:3b:00): 119, pid=1, name=a, Timeout");
        stepUntil(() -> !unhealthy().isEmpty() && stored(MonitorFile.FAULTS).contains("Reset"));
        assertFalse(before.isCurrent());
        assertEquals(List.of(Hosts.uuid(0)), unhealthy());
        Finding diagnosed = Cdi.doctor(host).examine().findings().get(0);
        assertEquals(Severity.ERROR, diagnosed.severity());
        assertTrue(diagnosed.message().contains("Xid 119 (firmware timeout)"), diagnosed.toString());

        String wholeLog = Files.readString(kernelLog());
        Files.writeString(kernelLog(), "");
        restart();
        assertTrue(monitor.step().findings().get(0).message().contains("Xid 119"));

        recoveryAction("None");
        now = now.plusSeconds(30);
        stepUntil(() -> unhealthy().isEmpty());

        Files.writeString(kernelLog(), wholeLog);
        log("(PCI:0000:af:00 GPU-I:07 GPU-CI:00): 94, pid=1, name=a, logged while no monitor ran");
        now = now.plusSeconds(1);
        restart();
        stepUntil(() -> !unhealthy().isEmpty());
        assertEquals(List.of(MIG_B), unhealthy());
    }

    @Test
    void xidFromLongBeforeTheFirstStartIsOverIfTheDriverSaysSo() throws Exception {
        log("(PCI:0000:3b:00): 119, reset since");
        log("(PCI:0000:5e:00): 119, of a GPU for which the driver does not vouch");
        now = now.plusHours(1);

        start();
        stepUntil(() -> unhealthy().equals(List.of(Hosts.uuid(2))));
    }

    @Test
    void gpuThatIsBoundAgainComesBack() throws Exception {
        String link = "/sys/bus/pci/devices/0000:5e:00.0/driver";
        host.link(link, "nvidia").link(link + ".next", "nvidia");
        start();
        log("(PCI:0000:5e:00): 119, Timeout");
        stepUntil(() -> !unhealthy().isEmpty());

        host.remove(link);
        Files.move(host.root().resolve(link.substring(1) + ".next"), host.root().resolve(link.substring(1)));
        monitor.step();
        assertEquals(List.of(), unhealthy());
    }

    @Test
    void hangingNvidiaSmiHoldsNoXidBack() throws Exception {
        start();
        smi.hang();

        log("(PCI:0000:3b:00): 79, GPU has fallen off the bus.");
        stepUntil(() -> unhealthy().size() == 1);
        log("(PCI:0000:5e:00): 79, GPU has fallen off the bus.");
        stepUntil(() -> unhealthy().size() == 2);
        assertTrue(monitor.step().findings().stream()
                .allMatch(found -> found.code().equals("gpu-unhealthy")));
    }

    @Test
    void failingNvidiaSmiLeavesTheProfilesAndLabelsAsTheyWere() throws Exception {
        start();
        String before = stored(MonitorFile.LAYOUT) + labels();

        smi.fail();
        now = now.plusSeconds(60);
        stepUntil(() -> !monitor.step().findings().isEmpty());
        assertEquals("nvidia-smi-failed", monitor.step().findings().get(0).code());
        assertEquals(before, stored(MonitorFile.LAYOUT) + labels());
    }

    @Test
    void labelsAndOfferFollowTheMigDevices() throws Exception {
        start();
        assertTrue(labels().contains("nvidia.com/mig-1g.10gb.count=1\n"));

        smi.reporting("", Hosts.MIG_XML.replaceAll("<mig_device>.*", ""));
        host.remove("/proc/driver/nvidia/capabilities/gpu1/mig/gi7/ci0");
        stepUntil(() -> !labels().contains("nvidia.com/mig-"));
        assertEquals(
                List.of(GpuOffer.RESOURCE),
                List.copyOf(Cdi.offer(host, CRI_O, 1).resources().keySet()));
    }

    @Test
    void nodeThatBootsWithoutItsGpusLosesItsLabels() throws Exception {
        host = FakeHost.in(Files.createDirectory(directory.resolve("bare")))
                .file(MonitorFile.LABELS.toString(), "nvidia.com/gpu.present=true\n");
        monitor = new Monitor(host, Optional.empty(), OfferOptions.DEFAULTS, () -> now);

        stepUntil(() -> host.stat(MonitorFile.LAYOUT.path()).isPresent());
        assertEquals("", labels());
    }

    @Test
    void nvidiaSmiIsNotPolledWhileAGpuIsSuspendedOrNoneCanBeDivided() throws Exception {
        start();
        host.file("/sys/bus/pci/devices/0000:3b:00.0/power/runtime_status", "suspended\n");
        now = now.plusHours(1);
        monitor.step();
        assertEquals(1, smi.reports());

        smi.reporting("", Hosts.MIG_XML.replaceAll("<mig_device>.*", "").replace("Enabled", "N/A"));
        host.file("/sys/bus/pci/devices/0000:3b:00.0/power/runtime_status", "active\n");
        stepUntil(() -> labels().contains("mig.capable=false"));
        now = now.plusHours(1);
        monitor.step();
        assertEquals(2, smi.reports());
    }

    @Test
    void unreadableLogAndUnwritableLabelsAreWarningsAndDamagedFilesAreWrittenAgain() throws Exception {
        host.remove("/dev/kmsg")
                .file("/etc/kubernetes", "")
                .file(MonitorFile.FAULTS.path().toString(), "{")
                .file(MonitorFile.LAYOUT.path().toString(), "{");
        monitor = new Monitor(host, Optional.of(smi.program()), OfferOptions.DEFAULTS, () -> now);

        stepUntil(() -> monitor.step().findings().size() == 2);
        assertEquals(
                List.of(MonitorFile.LABELS + " WARNING", "/dev/kmsg WARNING"),
                monitor.step().findings().stream()
                        .map(finding -> finding.location() + " " + finding.severity())
                        .toList());
        assertEquals(List.of(), unhealthy());
    }

    private void start() throws Exception {
        host.directory("/proc/driver/nvidia/capabilities/gpu1/mig/gi7/ci0");
        monitor = new Monitor(host, Optional.of(smi.program()), OfferOptions.DEFAULTS, () -> now);
        monitor.awaitNextStep();
        stepUntil(() -> monitor.step().gpus() == 3);
    }

    private void restart() throws Exception {
        monitor.close();
        start();
    }

    private void stepUntil(Callable<Boolean> condition) throws Exception {
        for (monitor.step(); !condition.call(); monitor.step()) {
            Thread.sleep(50);
        }
    }

    private void recoveryAction(String action) {
        String element = "<gpu_recovery_action>" + action + "</gpu_recovery_action>";
        smi.reporting(Hosts.MIG_LIST, Hosts.MIG_XML.replace(FIRST_GPU, FIRST_GPU + element));
    }

    private void log(String xid) throws IOException {
        String record = "4,%d,%d,-;NVRM: Xid %s\n".formatted(sequence++, now.toMillis() * 1000, xid);
        Files.writeString(kernelLog(), record, StandardOpenOption.APPEND);
    }

    private Path kernelLog() {
        return host.root().resolve("dev/kmsg");
    }

    private String stored(MonitorFile file) throws IOException {
        return host.readText(file.path());
    }

    private String labels() throws IOException {
        return host.readText(MonitorFile.LABELS);
    }

    private List<String> unhealthy() throws IOException {
        return Cdi.offer(host, CRI_O, 1).resources().values().stream()
                .flatMap(List::stream)
                .filter(unit -> !unit.healthy())
                .map(GpuOffer.Unit::id)
                .toList();
    }
}
