package dev.cdigen.internal.gpu;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.cdigen.finding.CdiException;
import dev.cdigen.finding.Finding;
import dev.cdigen.internal.host.DirectoryMachine;
import dev.cdigen.internal.host.GpuDetails;
import dev.cdigen.internal.host.GpuReport;
import dev.cdigen.internal.host.Tree;
import dev.cdigen.testing.FakeHost;
import dev.cdigen.testing.Project;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class GpuFaultsTest {
    private static final String BUS = "0000:3b:00.0";
    private static final String XID = "NVRM: Xid (PCI:0000:3b:00): ";
    private static final String ACTION = "gpu_recovery_action";
    private static final String BINDING = "7";

    private final GpuFaults faults = new GpuFaults("boot");
    private int sequence;

    @Test
    void findingNamesEachXidOnceAndTheRemedy() {
        log(XID + "119, pid=1, name=a, Timeout");
        log(XID + "119, pid=1, name=a, Timeout");
        log(XID + "999, new");

        assertEquals(
                List.of(
                        "0000:3b:00.0: warning: the driver logged Xid 119 (firmware timeout), Xid 999, so no new pod gets"
                                + " it; stop the GPU's pods and reset it, and it comes back by itself:"
                                + " nvidia-smi --gpu-reset -i 0000:3b:00.0 [gpu-unhealthy]"),
                faults.findings().stream().map(Finding::toString).toList());
        log(XID + "79, GPU has fallen off the bus.");
        assertEquals(
                "drain the node, and power it off and on",
                faults.findings().get(0).fix());
    }

    @ParameterizedTest
    @ValueSource(ints = {13, 31, 43, 45, 68, 109})
    void programsOwnErrorIsNoFault(int xid) {
        log(XID + xid + ", pid=7, name=train, Graphics Exception");

        assertTrue(faults.isEmpty());
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "12,1,1,-;NVRM: Xid (PCI:0000:3b:00): 79, written to /dev/kmsg",
                "8,1,1,-;NVRM: Xid (PCI:0000:3b:00): 79, written with priority 0",
                "12,1,1,-;x\\x0a4,2,1,-;NVRM: Xid (PCI:0000:3b:00): 79, after a line break",
                "4,1,1,-;NVRM: Xid (PCI:0000:3b:00): 13, pid=7, name=NVRM: Xid (PCI:0000:3b:00): 79, Exception",
                "6,1,1,-;NVRM: Xid (PCI:[7]: segfault at 0",
                "4,1,1,c;NVRM: Xid (PCI:0000:3b:00): 79, the rest of another record",
                " SUBSYSTEM=4,1,1,-;NVRM: Xid (PCI:0000:3b:00): 79, a record's property",
                "4,1,1,-;NVRM: Xid (PCI:0000:3b:00): 154, GPU recovery action changed from 0x3 (Drain P2P) to 0x0 (None)"
            })
    void lineThatIsNotTheDriversComplaintIsNoFault(String line) {
        KernelRecord.parse(line).ifPresent(record -> faults.add(record, Duration.ZERO, address -> BINDING));

        assertTrue(faults.isEmpty());
    }

    @ParameterizedTest
    @CsvSource({"'', true, true, true", "' GPU-I:05', true, true, false", "' GPU-I:05 GPU-CI:01', false, true, false"})
    void xidOfAnInstanceTouchesOnlyThatInstance(String place, boolean first, boolean second, boolean other) {
        log("NVRM: Xid (PCI:0000:3b:00" + place + "): 94, pid=7, name=a, Contained");

        assertEquals(List.of(first, second, other), List.of(touches(5, 0), touches(5, 1), touches(6, 0)));
        assertEquals(Optional.empty(), faults.findingFor("0000:5e:00.0", Optional.empty(), "another GPU"));
    }

    @ParameterizedTest
    @CsvSource({
        "gpu_recovery_action, Reset, None",
        "gpu_recovery_action, Drain and Reset, None",
        "gpu_reset_status/reset_required, Yes, No"
    })
    void gpuComesBackWhenTheDriverNoLongerAsksForAReset(String field, String before, String after) {
        log(XID + "95, Uncontained");

        answer(Duration.ofHours(1), field, before);
        assertFalse(faults.isEmpty());
        answer(Duration.ofHours(2), field, "Unknown Error");
        assertFalse(faults.isEmpty());
        answer(Duration.ofHours(3), field, after);
        assertTrue(faults.isEmpty());
    }

    @Test
    void answerThatWasAskedForBeforeTheXidEndsNothing() {
        log(XID + "154, GPU recovery action changed from 0x0 (None) to 0x1 (GPU Reset Required)");

        answer(Duration.ofSeconds(99), ACTION, "None");
        assertFalse(faults.isEmpty());
        answer(Duration.ofSeconds(101), ACTION, "None");
        assertTrue(faults.isEmpty());
    }

    @Test
    void gpuForWhichNothingWasAskedNeedsAQuietPeriodAndTheDriversWord() {
        log(XID + "74, NVLink");

        answer(Duration.ofSeconds(399), ACTION, "None");
        answer(Duration.ofDays(1), ACTION, "N/A");
        answer(Duration.ofDays(1), "gpu_reset_status/reset_required", "No");
        assertFalse(faults.isEmpty());
        answer(Duration.ofSeconds(400), ACTION, "None");
        assertTrue(faults.isEmpty());
    }

    @Test
    void driverThatAsksForRecoveryIsHeardWithoutAnXid() {
        answer(Duration.ZERO, ACTION, "Reboot");

        assertEquals(
                "the driver asks for \"Reboot\", so no new pod gets it",
                faults.findings().get(0).message());
        assertEquals("drain the node, and reboot it", faults.findings().get(0).fix());
    }

    @Test
    void loadingOrBindingTheDriverAgainEndsAFault() {
        log(XID + "119, Timeout");
        faults.dropRebound(address -> BINDING);
        faults.dropRebound(address -> "");
        assertFalse(faults.isEmpty());
        faults.dropRebound(address -> "8");
        assertTrue(faults.isEmpty());

        log(XID + "119, Timeout");
        log("NVRM: loading NVIDIA UNIX Open Kernel Module for x86_64  580.178.04");
        assertTrue(faults.isEmpty());
    }

    @Test
    void keptSamplesOpenWhole() throws IOException {
        Tree host = new Tree(DirectoryMachine.under(Project.ROOT.resolve("core/src/test/resources/gpu-monitor-1")));

        assertEquals(
                host.text(MonitorFile.FAULTS.path()).orElseThrow(),
                GpuFaults.read(host).text());
        assertEquals(
                host.text(MonitorFile.LAYOUT.path()).orElseThrow(),
                GpuLayout.read(host).orElseThrow().text());
        assertFalse(GpuFaults.read(host).ofBoot("the-boot").isEmpty());
        assertTrue(GpuFaults.read(host).ofBoot("a-later-boot").isEmpty());
    }

    @ParameterizedTest
    @ValueSource(strings = {"", "[]", "{\"format\": \"cdigen-gpu-faults\", \"version\": 2, \"nextRecord\": \"0\"}"})
    void damagedOrLaterFileIsRefused(String text) {
        Tree host = new Tree(FakeHost.create().file(MonitorFile.FAULTS.path().toString(), text));

        assertEquals(
                "/run/cdigen-gpu-monitor/faults.json:1",
                assertThrows(CdiException.class, () -> GpuFaults.read(host))
                        .findings()
                        .get(0)
                        .location());
    }

    /** Logs a message as the kernel does, 100 s after the boot. */
    private void log(String message) {
        KernelRecord record = KernelRecord.parse("4," + sequence++ + ",100000000,-,caller=T7;" + message)
                .orElseThrow();
        faults.add(record, record.time(), address -> BINDING);
    }

    private void answer(Duration asked, String field, String value) {
        GpuReport.Card card = new GpuReport.Card("", "", BUS, 0, false, List.of());
        faults.update(new GpuDetails(card, Map.of(field, value), "", List.of()), asked, BINDING);
    }

    private boolean touches(int gpuInstance, int computeInstance) {
        GpuReport.Instance instance = new GpuReport.Instance(0, "", "", gpuInstance, computeInstance);
        return faults.findingFor(BUS, Optional.of(instance), "").isPresent();
    }
}
