package dev.cdigen.internal.doctor;

import dev.cdigen.finding.Finding;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;

/** One check of a host. To add one, list it in {@link Checks}. */
interface Check {
    /** Returns what is wrong, and nothing or only notes for a healthy host. */
    List<Finding> run(Examination examination) throws IOException;

    /** A check that runs for each spec from which an engine takes a device. */
    interface OfSpec {
        List<Finding> run(ExaminedSpec spec, Examination examination) throws IOException;
    }

    /** A check that runs for each engine. */
    interface OfEngine {
        List<Finding> run(ExaminedEngine engine, Examination examination) throws IOException;
    }

    static Check ofEachSpec(OfSpec check) {
        return examination -> {
            List<Finding> findings = new ArrayList<>();
            for (ExaminedSpec spec : examination.specs().inForce()) {
                findings.addAll(check.run(spec, examination));
            }
            return findings;
        };
    }

    static Check ofEachEngine(OfEngine check) {
        return examination -> {
            List<Finding> findings = new ArrayList<>();
            for (ExaminedEngine engine : examination.engines()) {
                findings.addAll(check.run(engine, examination));
            }
            return findings;
        };
    }
}
