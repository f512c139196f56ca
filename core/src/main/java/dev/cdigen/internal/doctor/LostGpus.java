package dev.cdigen.internal.doctor;

import dev.cdigen.finding.CdiException;
import dev.cdigen.finding.Code;
import dev.cdigen.finding.Finding;
import dev.cdigen.finding.Severity;
import dev.cdigen.internal.finding.Findings;
import dev.cdigen.internal.gpu.GpuFaults;
import dev.cdigen.internal.gpu.MonitorFile;
import dev.cdigen.internal.gpu.PciGpu;
import dev.cdigen.internal.host.VisibleHost;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/** Checks that the host still has every GPU that it was set up with, in working order. A new spec would only hide a failed GPU. */
final class LostGpus {
    private LostGpus() {}

    static List<Finding> check(Examination examination) {
        DriverState driver = examination.driver();
        String fix = "look for Xid 79 in `dmesg`, and power the host off and on; write a new spec only if the GPU was"
                + " taken out on purpose";
        List<Finding> findings = new ArrayList<>();
        for (PciGpu gpu : driver.bus().failed()) {
            findings.add(Code.GPU_MISSING.at(gpu.address(), "this GPU has fallen off the bus", fix));
        }
        for (ExaminedSpec spec : examination.specs().inForce()) {
            if (findings.isEmpty() && driver.hasLostGpuOf(spec)) {
                findings.add(Code.GPU_MISSING.at(
                        spec.file().name(),
                        "a GPU of this spec is gone: the spec has " + spec.gpuCount() + ", and the driver sees "
                                + driver.bus().all().size() + " on the host",
                        fix));
            }
        }
        return findings;
    }

    /** Reports the Xid errors from which the GPU monitor has seen no recovery. */
    static List<Finding> checkXids(Examination examination) throws IOException {
        VisibleHost host = examination.host();
        if (examination.specs().isOneFile()
                || host.peek(MonitorFile.FAULTS.path()).isEmpty()) {
            return List.of();
        }
        try {
            return host.attempt(() -> GpuFaults.read(host.tree())).stream()
                    .flatMap(faults -> faults.findings().stream())
                    .map(finding -> Findings.withSeverity(Severity.ERROR, finding))
                    .toList();
        } catch (CdiException damaged) {
            return damaged.findings();
        }
    }

    /** Compares with the count that setup recorded. The spec cannot show a loss for long, since each boot rewrites it. */
    static List<Finding> checkSetupCount(Examination examination) {
        RememberedSetup setup = examination.setup();
        int present = examination.driver().gpuCount();
        // A user who may not read the driver counts none.
        boolean known = present > 0 || examination.host().unreadable().isEmpty();
        Optional<Finding> shortfall =
                setup.record().filter(record -> known).flatMap(record -> record.shortfall(present));
        return Stream.concat(setup.faults().stream(), shortfall.stream()).toList();
    }
}
