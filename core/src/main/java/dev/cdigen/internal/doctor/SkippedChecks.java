package dev.cdigen.internal.doctor;

import dev.cdigen.finding.Code;
import dev.cdigen.finding.Finding;
import dev.cdigen.finding.Job;
import dev.cdigen.finding.Option;
import dev.cdigen.internal.host.HostPath;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;

/** Reports what was not checked because it was not understood, unreadable, or missing from a snapshot. */
final class SkippedChecks {
    private SkippedChecks() {}

    static List<Finding> check(Examination examination) throws IOException {
        List<Finding> notes = new ArrayList<>(RunningEngines.checkNoneIsMissed(examination));
        if (examination.image().isPresent() && examination.specs().inForce().isEmpty()) {
            notes.add(Code.CHECK_SKIPPED.at(
                    Option.IMAGE,
                    "there is no spec to apply to the image",
                    "name a valid one with " + Option.DOCTOR_SPEC.mention()));
        }
        List<String> unreadable = examination.host().unreadable();
        if (!unreadable.isEmpty()) {
            notes.add(Code.CHECK_SKIPPED.at(
                    Phrases.visible(unreadable.get(0)),
                    "not checked, because they cannot be read: " + Phrases.some(unreadable),
                    "if permission was denied, run as root"));
        }
        List<HostPath> unrecorded = examination.host().unrecorded();
        if (!unrecorded.isEmpty()) {
            notes.add(Code.CHECK_SKIPPED.at(
                    Option.SNAPSHOT,
                    "not checked, because the snapshot did not record them: " + Phrases.some(unrecorded),
                    "run " + Job.DOCTOR.mention() + " on the host itself"));
        }
        return notes;
    }
}
