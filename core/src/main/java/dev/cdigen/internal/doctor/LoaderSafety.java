package dev.cdigen.internal.doctor;

import dev.cdigen.finding.Code;
import dev.cdigen.finding.Finding;
import dev.cdigen.finding.Job;
import dev.cdigen.finding.Option;
import dev.cdigen.internal.collect.Lists;
import dev.cdigen.internal.elf.LibraryNames;
import dev.cdigen.internal.finding.Findings;
import dev.cdigen.internal.host.GapWatch;
import dev.cdigen.internal.host.HostPath;
import dev.cdigen.internal.host.Resolved;
import dev.cdigen.internal.host.VisibleHost;
import dev.cdigen.internal.ldso.LinkPrediction;
import dev.cdigen.internal.ldso.SpecLinkCheck;
import dev.cdigen.linker.Image;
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

/** Checks, with the loader model, that a spec keeps an image's own libraries and lets it load the driver. */
final class LoaderSafety {
    private static final int MAX_FINDINGS_PER_CODE = 3;
    private static final String FOREIGN_LIBC = Code.LOADER_FOREIGN_LIBC.id();

    /** The codes that report a missing file, which an incomplete snapshot cannot prove. */
    private static final Set<String> NEED_COMPLETE_SNAPSHOT =
            Set.of(Code.CONTAINER_WILL_NOT_START.id(), Code.IMAGE_DRIVER_MISSING.id(), Code.IMAGE_LIBRARY_LOST.id());

    private final ExaminedSpec spec;
    private final VisibleHost host;
    private final Map<String, List<Finding>> byCode = new LinkedHashMap<>();

    private LoaderSafety(ExaminedSpec spec, VisibleHost host) {
        this.spec = spec;
        this.host = host;
    }

    static List<Finding> check(ExaminedSpec spec, Examination examination) throws IOException {
        VisibleHost host = examination.host();
        Optional<Image> image = examination.image();
        LoaderSafety checks = new LoaderSafety(spec, host);
        host.attempt(() -> SpecLinkCheck.findings(
                        host.machine(), spec.withoutOverridden(), spec.file().name()))
                .ifPresent(checks::put);
        if (image.isPresent() && examination.delivered(spec).hasNoMissingMounts()) {
            checks.predict(image.get());
        } else if (image.isPresent()) {
            checks.put(List.of(Code.CHECK_SKIPPED.at(
                    Option.IMAGE,
                    spec.file().name() + " was not applied to the image, as it mounts files that are gone or damaged",
                    "fix that first")));
        }
        return checks.byCode.values().stream().flatMap(LoaderSafety::shortened).toList();
    }

    /** Predicts for this image. Its findings replace the general warnings with the same code. */
    private void predict(Image image) throws IOException {
        GapWatch watch = new GapWatch(host.machine());
        Optional<LinkPrediction> prediction = host.attempt(() ->
                LinkPrediction.of(watch, spec.withoutOverridden(), spec.file().name(), image));
        if (prediction.isEmpty()) {
            return;
        }
        List<Finding> findings = prediction.get().findings();
        // For a foreign libc every gap matters, since the result also depends on the host's ldconfig and hook.
        Collection<HostPath> unrecorded = byCode.containsKey(FOREIGN_LIBC) ? watch.gaps() : unrecorded(watch.gaps());
        if (!unrecorded.isEmpty()) {
            put(Lists.filter(findings, finding -> !NEED_COMPLETE_SNAPSHOT.contains(finding.code())));
            put(List.of(Code.CHECK_SKIPPED.at(
                    Option.IMAGE,
                    "the image was judged only in part, because the snapshot did not record "
                            + Phrases.some(unrecorded),
                    "run " + Job.DOCTOR.mention() + " on the host itself")));
            return;
        }
        boolean starts =
                prediction.get().before().isEmpty() || !prediction.get().after().isEmpty();
        boolean crashes = findings.stream().anyMatch(finding -> finding.code().equals(FOREIGN_LIBC));
        if (starts && !crashes && byCode.remove(FOREIGN_LIBC) != null) {
            put(List.of(Code.SPEC_UNSAFE_ELSEWHERE.at(
                    spec.file().name(),
                    "the spec mounts a libc and has the update-ldcache hook, which spares this image but can crash others",
                    "drop the mount or the hook, or use a spec from " + Job.GENERATE.mention())));
        }
        put(findings);
    }

    /** Returns the mounts, and the libraries and directories in them, that the snapshot did not record. */
    private Set<HostPath> unrecorded(List<HostPath> gaps) throws IOException {
        Set<HostPath> unrecorded = new TreeSet<>();
        for (Mount mount : gaps.isEmpty() ? List.<Mount>of() : spec.binds()) {
            HostPath path = HostPath.of(mount.hostPath());
            Optional<Resolved> source = host.find(path);
            if (source.isEmpty()) {
                unrecorded.add(path);
                continue;
            }
            for (HostPath gap : gaps) {
                if (gap.startsWith(source.get().path())
                        && (LibraryNames.isLibrary(gap.name()) || host.peek(gap).isPresent())) {
                    unrecorded.add(gap);
                }
            }
        }
        return unrecorded;
    }

    private void put(List<Finding> findings) {
        byCode.putAll(findings.stream()
                .collect(Collectors.groupingBy(Finding::code, LinkedHashMap::new, Collectors.toList())));
    }

    private static Stream<Finding> shortened(List<Finding> alike) {
        if (alike.size() <= MAX_FINDINGS_PER_CODE) {
            return alike.stream();
        }
        String rest = " (and " + (alike.size() - MAX_FINDINGS_PER_CODE) + " more like this)";
        Finding last = Findings.withMessage(alike.get(MAX_FINDINGS_PER_CODE - 1), message -> message + rest);
        return Stream.concat(alike.stream().limit(MAX_FINDINGS_PER_CODE - 1), Stream.of(last));
    }
}
