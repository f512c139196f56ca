package dev.cdigen.doctor;

import dev.cdigen.finding.Code;
import dev.cdigen.finding.Finding;
import dev.cdigen.finding.Severity;
import dev.cdigen.host.internal.HostPath;
import java.util.List;
import java.util.stream.Collectors;

/**
 * The specs that were read.
 *
 * @param subjects those from which engines take a device
 * @param unread those that lie where the engine does not look, and would change what it has
 * @param findings what is wrong with the files, alone and together
 * @param directories where they were sought; none if one file was named
 */
record SpecSet(List<Subject> subjects, List<Subject> unread, List<Finding> findings, List<HostPath> directories) {
    List<String> deviceNames() {
        return subjects.stream()
                .flatMap(subject ->
                        subject.devices().stream().map(device -> subject.spec().kind() + "=" + device.name()))
                .sorted()
                .toList();
    }

    boolean hasGpus() {
        return subjects.stream().anyMatch(Subject::isForGpus);
    }

    /** Returns whether the user asked about one file, and so not about what else the host lacks. */
    boolean isOneFile() {
        return directories.isEmpty();
    }

    /** Returns whether no file is broken, in conflict or unreadable, any of which may define what seems missing. */
    boolean isWhole() {
        return findings.stream().allMatch(finding -> finding.severity() == Severity.WARNING);
    }

    /** Returns whether there is no spec at all, sound or broken. */
    boolean isEmpty() {
        return subjects.isEmpty() && unread.isEmpty() && findings.isEmpty();
    }

    /** Says that there is no spec for the GPU, if that is so. */
    List<Finding> absence(Driver driver, EngineSetup setup, GenerateLine generate) {
        if (isOneFile() || hasGpus() || unread.stream().anyMatch(Subject::isForGpus) || !isWhole()) {
            return List.of();
        }
        HostPath place = directories.get(0);
        String where = directories.stream().distinct().map(HostPath::toString).collect(Collectors.joining(" or "));
        String write = generate.writing(place.append("nvidia.json").toString());
        if (driver.inventory().isEmpty()) {
            return subjects.isEmpty()
                    ? List.of(Code.SPEC_NONE.at(
                            place,
                            "no spec in " + where + " defines a device",
                            "once the driver is ready, run " + write))
                    : List.of();
        }
        String message = "the host has an NVIDIA GPU, but no spec in " + where + " defines it";
        return List.of(
                setup.hasNvidiaRuntime()
                        ? Code.SPEC_NONE.at(
                                place,
                                message,
                                "NVIDIA's runtime needs none; to ask for it by a CDI name, run " + write)
                        : Code.SPEC_MISSING.at(place, message, "run " + write));
    }
}
