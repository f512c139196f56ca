package dev.cdigen.internal.containerd;

import dev.cdigen.finding.Code;
import dev.cdigen.finding.Option;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** The runs of containerd releases that read a config alike, oldest first. */
public enum Release {
    V1_6_EARLY("1.6 before 1.6.29"),
    V1_6("1.6"),
    V1_7_EARLY("1.7 before 1.7.16"),
    V1_7("1.7"),
    V2_0("2.0 to 2.2"),
    V2_3("2.3 and later");

    /** Allows what packagers append, as in {@code v1.7.24~ds1} and {@code 2.0.4-k3s2}. */
    private static final Pattern NUMBER = Pattern.compile("v?(\\d{1,4})\\.(\\d{1,4})(?:\\.(\\d{1,4}))?(?:[-+~].*)?");

    private final String label;

    Release(String label) {
        this.label = label;
    }

    public static Release parse(String text) {
        Matcher number = NUMBER.matcher(text.strip());
        if (!number.matches()) {
            throw Code.OPTION_INVALID.refusal(
                    Option.CONTAINERD_RELEASE,
                    '"' + text + "\" is not a containerd release",
                    "give the number that containerd --version prints, such as 1.7.24 or 2.1");
        }
        int major = Integer.parseInt(number.group(1));
        int minor = Integer.parseInt(number.group(2));
        int patch = number.group(3) == null ? Integer.MAX_VALUE : Integer.parseInt(number.group(3));
        if (major == 2) {
            return minor < 3 ? V2_0 : V2_3;
        }
        if (major == 1 && minor == 6) {
            return patch < 29 ? V1_6_EARLY : V1_6;
        }
        if (major == 1 && minor == 7) {
            return patch < 16 ? V1_7_EARLY : V1_7;
        }
        throw Code.UNSUPPORTED.refusal(
                Option.CONTAINERD_RELEASE, "containerd " + text + " is not supported", "use 1.6, 1.7 or 2.x");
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
