package dev.cdigen.internal.containerd;

import dev.cdigen.finding.CdiException;
import dev.cdigen.finding.Code;
import dev.cdigen.finding.Option;
import dev.cdigen.internal.text.Quoted;
import dev.cdigen.internal.text.ReleaseNumber;
import java.util.Optional;

/**
 * The ranges of containerd releases that read a config alike, oldest first. Loading is {@code LoadConfig}, in {@code
 * cmd/containerd/server/config/config.go} of containerd 2.3.4 and {@code services/server/config/config.go} of 1.7.34.
 */
public enum Release {
    V1_6_EARLY("1.6 before 1.6.29"),
    V1_6("1.6"),
    V1_7_EARLY("1.7 before 1.7.16"),
    V1_7("1.7"),
    V2_0("2.0 to 2.2"),
    V2_3("2.3 and later");

    private final String label;

    Release(String label) {
        this.label = label;
    }

    /** Returns the range that a release is in; nothing if it is not supported. */
    public static Optional<Release> of(ReleaseNumber number) {
        if (number.isBetween("1.6.0", "1.7.0")) {
            return Optional.of(number.isAtLeast("1.6.29") ? V1_6 : V1_6_EARLY);
        }
        if (number.isBetween("1.7.0", "1.8.0")) {
            return Optional.of(number.isAtLeast("1.7.16") ? V1_7 : V1_7_EARLY);
        }
        return number.isBetween("2.0.0", "3.0.0")
                ? Optional.of(number.isAtLeast("2.3.0") ? V2_3 : V2_0)
                : Optional.empty();
    }

    /**
     * Reads a release that a user typed.
     *
     * @throws CdiException if it is no release, or not a supported one
     */
    public static ReleaseNumber requireSupported(String text) {
        ReleaseNumber number = ReleaseNumber.parse(text.strip())
                .orElseThrow(() -> Code.OPTION_INVALID.refusal(
                        Option.CONTAINERD_RELEASE,
                        Quoted.of(text) + " is not a containerd release",
                        "give the number that containerd --version prints, such as 1.7.24 or 2.1"));
        if (of(number).isEmpty()) {
            throw Code.UNSUPPORTED.refusal(
                    Option.CONTAINERD_RELEASE, "containerd " + text + " is not supported", "use 1.6, 1.7 or 2.x");
        }
        return number;
    }

    /** Returns whether it acts on the runtime settings in a config of this version. */
    public boolean honours(int version) {
        return switch (this) {
            case V1_6_EARLY, V1_6, V1_7_EARLY, V1_7 -> version <= 2;
            case V2_0 -> version == 2 || version == 3;
            case V2_3 -> version <= Keys.NEWEST_VERSION;
        };
    }

    public boolean isV1() {
        return compareTo(V2_0) < 0;
    }

    public boolean hasCdi() {
        return compareTo(V1_6) > 0;
    }

    /** Returns whether a relative pattern in {@code imports} starts at the working directory and not at its file. */
    boolean globsFromWorkingDirectory() {
        return this == V1_6_EARLY || this == V1_7_EARLY;
    }

    @Override
    public String toString() {
        return label;
    }
}
