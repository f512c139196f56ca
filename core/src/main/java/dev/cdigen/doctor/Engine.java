package dev.cdigen.doctor;

import static dev.cdigen.spec.CdiVersion.V0_3_0;
import static dev.cdigen.spec.CdiVersion.V0_4_0;
import static dev.cdigen.spec.CdiVersion.V0_5_0;
import static dev.cdigen.spec.CdiVersion.V0_6_0;
import static dev.cdigen.spec.CdiVersion.V0_7_0;
import static dev.cdigen.spec.CdiVersion.V0_8_0;
import static dev.cdigen.spec.CdiVersion.V1_0_0;
import static dev.cdigen.spec.CdiVersion.V1_1_0;
import static java.util.Objects.requireNonNull;

import dev.cdigen.document.Quoted;
import dev.cdigen.finding.Code;
import dev.cdigen.finding.Finding;
import dev.cdigen.spec.CdiVersion;
import dev.cdigen.spec.Spec;
import dev.cdigen.spec.internal.Feature;
import java.util.Arrays;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/**
 * One release of a container engine, and the specs that it reads.
 *
 * @param release its number, as the user gave it
 */
record Engine(Kind kind, String release) {
    /** Allows what packagers append, as in {@code 4.3.1+ds1-8}. */
    private static final Pattern FORM =
            Pattern.compile("([a-z-]+)\\s*:\\s*v?(\\d{1,4}\\.\\d{1,4}(?:\\.\\d{1,4})?)(?:[-+~].*)?");

    /** The engines, each with its first release that reads each version. */
    enum Kind {
        CONTAINERD(Map.of(
                V0_5_0, "1.7.0", V0_6_0, "1.7.12", V0_7_0, "1.7.16", V0_8_0, "1.7.27", V1_0_0, "2.0.5", V1_1_0,
                "2.2.1")),
        // No release up to 5.8.2 reads 1.1.0. Later ones are not known, and get no alarm.
        PODMAN(Map.of(
                V0_4_0, "4.1.0", V0_5_0, "4.3.0", V0_6_0, "4.7.0", V0_7_0, "5.1.0", V0_8_0, "5.2.0", V1_0_0, "5.5.0",
                V1_1_0, "5.9.0")),
        DOCKER(Map.of(V0_6_0, "25.0.0", V0_7_0, "26.1.0", V0_8_0, "27.4.0", V1_0_0, "28.1.0", V1_1_0, "29.2.0")),
        CRI_O(Map.of(
                V0_3_0, "1.24.0", V0_5_0, "1.25.0", V0_6_0, "1.28.0", V0_7_0, "1.30.0", V0_8_0, "1.31.0", V1_0_0,
                "1.33.0", V1_1_0, "1.35.0"));

        @SuppressWarnings("ImmutableEnumChecker") // Map.of is immutable.
        private final Map<CdiVersion, String> firstReleases;

        Kind(Map<CdiVersion, String> firstReleases) {
            this.firstReleases = firstReleases;
        }

        @Override
        public String toString() {
            return name().toLowerCase(Locale.ROOT).replace('_', '-');
        }
    }

    static Engine parse(String text) {
        Matcher form = FORM.matcher(text.strip().toLowerCase(Locale.ROOT).replace("crio", "cri-o"));
        for (Kind kind : Kind.values()) {
            if (form.matches() && form.group(1).equals(kind.toString())) {
                return new Engine(kind, form.group(2));
            }
        }
        throw Code.OPTION_INVALID.refusal(
                "--engine",
                Quoted.of(text) + " is not an engine and its release",
                "write containerd, cri-o, docker or podman, a colon and the release, as in podman:4.9.3");
    }

    /** Returns whether this is {@code other} or later. A release given as {@code 1.7} is the last of that series. */
    boolean isAtLeast(String other) {
        return Arrays.compare(numbers(release), numbers(other)) >= 0;
    }

    boolean isBetween(String first, String firstAfter) {
        return isAtLeast(first) && !isAtLeast(firstAfter);
    }

    /** Returns the newest version that it reads; nothing if it has no CDI. */
    Optional<CdiVersion> newestVersion() {
        // Docker's long-lived branch got a newer library than 26 has.
        if (kind == Kind.DOCKER && isBetween("25.0.17", "26.0.0")) {
            return Optional.of(V0_8_0);
        }
        return kind.firstReleases.entrySet().stream()
                .filter(entry -> isAtLeast(entry.getValue()))
                .map(Map.Entry::getKey)
                .max(Comparator.naturalOrder());
    }

    /** Returns why this engine drops a valid spec, if it does. */
    Optional<Finding> refusal(Subject subject) {
        Spec spec = subject.spec();
        String place = subject.locate(spec.version());
        if (newestVersion().isEmpty()) {
            String first = requireNonNull(kind.firstReleases.get(Collections.min(kind.firstReleases.keySet())));
            return Optional.of(Code.SPEC_VERSION.at(
                    place, this + " reads no CDI spec", "upgrade to " + kind + " " + first + " or later"));
        }
        CdiVersion newest = newestVersion().orElseThrow();
        if (spec.version().compareTo(newest) <= 0) {
            return Optional.empty();
        }
        String message = this + " reads CDI up to " + newest + ", so it drops this " + spec.version()
                + " file and calls its devices unresolvable";
        Feature needed = Feature.newestIn(spec.kind(), spec.annotations(), spec.devices(), spec.edits());
        if (needed.since().compareTo(newest) <= 0) {
            return Optional.of(Code.SPEC_VERSION.at(
                    place, message, "set cdiVersion to " + newest + ", as nothing in the file needs more"));
        }
        return Optional.of(Code.SPEC_VERSION.at(
                place,
                message + "; " + needed.description() + " needs " + needed.since(),
                "upgrade " + kind + ", or " + subject.regenerate()
                        + (subject.isMainGpuSpec() ? " --cdi-version " : ", for CDI ") + newest));
    }

    /** Returns a note if a spec is newer than every current engine reads, for want of an engine to compare it with. */
    static Optional<Finding> unnamed(List<Subject> subjects) {
        return subjects.stream()
                .filter(subject -> subject.spec().version().compareTo(V0_5_0) > 0)
                .findFirst()
                .map(subject -> Code.ENGINE_UNNAMED.at(
                        subject.locate(subject.spec().version()),
                        "older engines drop a spec of CDI " + subject.spec().version() + ", and no engine was named",
                        "check yours with --engine, as in --engine podman:4.9.3"));
    }

    private static int[] numbers(String release) {
        return Stream.of((release + ".9999").split("\\.", -1))
                .limit(3)
                .mapToInt(Integer::parseInt)
                .toArray();
    }

    @Override
    public String toString() {
        return kind + " " + release;
    }
}
