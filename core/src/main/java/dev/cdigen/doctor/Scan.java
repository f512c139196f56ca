package dev.cdigen.doctor;

import dev.cdigen.finding.Code;
import dev.cdigen.finding.Finding;
import dev.cdigen.host.internal.HostPath;
import java.io.IOException;
import java.util.List;
import java.util.Optional;

/**
 * Where one engine looks for specs.
 *
 * @param engine what messages call it
 * @param setting the setting that changes the directories, and its file
 */
record Scan(String engine, List<HostPath> directories, String setting) {
    /** A relative directory depends on where the engine was started, which is not known. */
    static Scan of(String engine, List<String> directories, String setting) {
        return new Scan(
                engine,
                directories.stream()
                        .filter(path -> path.startsWith("/"))
                        .map(HostPath::of)
                        .toList(),
                setting);
    }

    Optional<Finding> missed(Subject subject, Survey survey) throws IOException {
        if (subject.directory().isEmpty() || reaches(subject.directory().get(), survey)) {
            return Optional.empty();
        }
        return Optional.of(Code.SPEC_DIR_UNSCANNED.at(
                subject.file().name(),
                engine + " never reads this file, as it looks "
                        + (directories.isEmpty() ? "in no directory" : "only in " + Phrases.some(directories)),
                "add " + subject.directory().get() + " to " + setting
                        + (directories.isEmpty() ? "" : ", or move the file")));
    }

    static boolean anyReaches(List<Scan> scans, HostPath directory, Survey survey) throws IOException {
        for (Scan scan : scans) {
            if (scan.reaches(directory, survey)) {
                return true;
            }
        }
        return false;
    }

    private boolean reaches(HostPath directory, Survey survey) throws IOException {
        for (HostPath scanned : directories) {
            if (survey.peek(scanned).equals(survey.peek(directory))) {
                return true;
            }
        }
        return false;
    }
}
