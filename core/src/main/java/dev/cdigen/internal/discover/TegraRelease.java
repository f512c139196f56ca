package dev.cdigen.internal.discover;

import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** A release of Jetson Linux, such as 36.4. A part that is not known is -1. */
record TegraRelease(int major, int minor) {
    private static final Pattern FIRST_LINE = Pattern.compile("# R(\\d{1,4}) (?:.*REVISION: (\\d{1,4})\\b)?");

    /** Reads the text of {@link TegraBoard#RELEASE}. */
    static TegraRelease parse(String text) {
        Matcher line = FIRST_LINE.matcher(text);
        if (!line.lookingAt()) {
            return new TegraRelease(-1, -1);
        }
        return new TegraRelease(
                Integer.parseInt(line.group(1)), line.group(2) == null ? -1 : Integer.parseInt(line.group(2)));
    }

    /**
     * Returns the CUDA version of this release's driver. An unknown release gets none: a guess that is too low would
     * let an image's older driver win.
     */
    Optional<String> cudaVersion() {
        return switch (major + "." + minor) {
            case "36.3" -> Optional.of("12.2");
            case "36.4", "36.5" -> Optional.of("12.6");
            case "38.2", "38.4" -> Optional.of("13.0");
            case "39.2" -> Optional.of("13.2");
            default -> Optional.empty();
        };
    }
}
