package dev.cdigen.internal.doctor;

import dev.cdigen.finding.Finding;
import dev.cdigen.internal.collect.Lists;
import java.io.IOException;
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
        return examination -> Lists.flatMap(examination.specs().inForce(), spec -> check.run(spec, examination));
    }

    static Check ofEachEngine(OfEngine check) {
        return examination -> Lists.flatMap(examination.engines(), engine -> check.run(engine, examination));
    }
}
