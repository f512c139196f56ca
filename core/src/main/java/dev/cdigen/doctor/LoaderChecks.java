package dev.cdigen.doctor;

import dev.cdigen.finding.Code;
import dev.cdigen.finding.Finding;
import dev.cdigen.host.internal.GapWatch;
import dev.cdigen.host.internal.HostPath;
import dev.cdigen.host.internal.Resolved;
import dev.cdigen.linker.Image;
import dev.cdigen.linker.Linker;
import dev.cdigen.linker.Prediction;
import dev.cdigen.linker.internal.LibraryNames;
import dev.cdigen.spec.Mount;
import java.io.IOException;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Asks the loader model about a spec, alone and in an image. */
final class LoaderChecks {
    private static final int MAX_OF_A_CODE = 3;
    private static final String FOREIGN_LIBC = "loader-foreign-libc";

    /** These rest on something not being there, which a snapshot with gaps cannot show. */
    private static final Set<String> FROM_ABSENCE =
            Set.of("container-will-not-start", "image-driver-missing", "image-library-lost");

    private final Subject subject;
    private final Survey survey;
    private final Map<String, List<Finding>> byCode = new LinkedHashMap<>();

    private LoaderChecks(Subject subject, Survey survey) {
        this.subject = subject;
        this.survey = survey;
    }

    static List<Finding> run(Subject subject, Survey survey, Optional<Image> image) throws IOException {
        LoaderChecks checks = new LoaderChecks(subject, survey);
        survey.attempt(() -> Linker.check(
                        survey.machine(), subject.inForce(), subject.file().name()))
                .ifPresent(checks::put);
        if (image.isPresent()) {
            checks.predict(image.get());
        }
        return checks.byCode.values().stream().flatMap(LoaderChecks::shortened).toList();
    }

    /** What does happen in this image replaces the word of what could. */
    private void predict(Image image) throws IOException {
        GapWatch host = new GapWatch(survey.machine());
        Optional<Prediction> prediction = survey.attempt(
                () -> Linker.predict(host, subject.inForce(), subject.file().name(), image));
        if (prediction.isEmpty()) {
            return;
        }
        List<Finding> findings = prediction.get().findings();
        // Whether a second libc wins also hangs on the host's ldconfig and hook, which no mount holds.
        Collection<HostPath> unseen = byCode.containsKey(FOREIGN_LIBC) ? host.gaps() : unseen(host.gaps());
        if (!unseen.isEmpty()) {
            put(findings.stream()
                    .filter(finding -> !FROM_ABSENCE.contains(finding.code()))
                    .toList());
            put(List.of(Code.CHECK_SKIPPED.at(
                    "--image-root",
                    "the image was judged only in part, because the snapshot did not record " + Phrases.some(unseen),
                    "run cdi doctor on the host itself")));
            return;
        }
        boolean starts =
                prediction.get().before().isEmpty() || !prediction.get().after().isEmpty();
        boolean crashes = findings.stream().anyMatch(finding -> finding.code().equals(FOREIGN_LIBC));
        if (starts && !crashes && byCode.remove(FOREIGN_LIBC) != null) {
            put(List.of(Code.SPEC_UNSAFE_ELSEWHERE.at(
                    subject.file().name(),
                    "this image keeps its own libc, but the spec mounts another and has the update-ldcache hook, so it"
                            + " can still crash other images",
                    "drop the mount or the hook, or use a spec from cdi generate")));
        }
        put(findings);
    }

    /** Returns the mounts, and the libraries and directories in them, of which a snapshot cannot tell. */
    private Set<HostPath> unseen(List<HostPath> gaps) throws IOException {
        Set<HostPath> unseen = new TreeSet<>();
        for (Mount mount : gaps.isEmpty() ? List.<Mount>of() : subject.binds()) {
            HostPath path = HostPath.of(mount.hostPath());
            Optional<Resolved> source = survey.find(path);
            if (source.isEmpty()) {
                unseen.add(path);
                continue;
            }
            for (HostPath gap : gaps) {
                if (gap.startsWith(source.get().path())
                        && (LibraryNames.isLibrary(gap.name())
                                || survey.peek(gap).isPresent())) {
                    unseen.add(gap);
                }
            }
        }
        return unseen;
    }

    private void put(List<Finding> findings) {
        byCode.putAll(findings.stream()
                .collect(Collectors.groupingBy(Finding::code, LinkedHashMap::new, Collectors.toList())));
    }

    private static Stream<Finding> shortened(List<Finding> alike) {
        if (alike.size() <= MAX_OF_A_CODE) {
            return alike.stream();
        }
        Finding last = alike.get(MAX_OF_A_CODE - 1);
        String message = last.message() + " (and " + (alike.size() - MAX_OF_A_CODE) + " more like this)";
        return Stream.concat(
                alike.stream().limit(MAX_OF_A_CODE - 1),
                Stream.of(new Finding(last.code(), last.severity(), last.location(), message, last.fix())));
    }
}
