package dev.cdigen.internal.doctor;

import dev.cdigen.finding.Code;
import dev.cdigen.finding.Finding;
import java.util.ArrayList;
import java.util.List;

/** Does the host still have every GPU that it was set up with? A new spec would only hide that one has failed. */
final class LostGpus {
    private LostGpus() {}

    static List<Finding> check(Examination examination) {
        DriverState driver = examination.driver();
        String fix = "look for Xid 79 in `dmesg`, and power the host off and on; write a new spec only if the GPU was"
                + " taken out on purpose";
        List<Finding> findings = new ArrayList<>();
        for (String address : driver.bus().fallen()) {
            findings.add(Code.GPU_MISSING.at(address, "this GPU has fallen off the bus", fix));
        }
        for (ExaminedSpec spec : examination.specs().inForce()) {
            if (findings.isEmpty() && driver.hasLostGpuOf(spec)) {
                findings.add(Code.GPU_MISSING.at(
                        spec.file().name(),
                        "a GPU of this spec is gone: the spec has " + spec.gpuCount() + ", and the driver sees "
                                + driver.bus().addresses().size() + " on the host",
                        fix));
            }
        }
        return findings;
    }
}
