package dev.cdigen.internal.doctor;

import dev.cdigen.finding.Finding;
import java.util.List;

/** Does the host have as many GPUs as it was set up with? The spec cannot tell, since each boot writes it anew. */
final class SetUpGpus {
    private SetUpGpus() {}

    static List<Finding> check(Examination examination) {
        RememberedSetup setup = examination.setup();
        int present = examination.driver().gpuCount();
        // A user who may not read the driver counts none.
        boolean known = present > 0 || examination.host().unreadable().isEmpty();
        return setup.record()
                .filter(record -> known)
                .flatMap(record -> record.shortfall(present))
                .map(List::of)
                .orElse(setup.faults());
    }
}
