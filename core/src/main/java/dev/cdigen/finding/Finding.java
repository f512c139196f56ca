package dev.cdigen.finding;

import java.util.Locale;

/**
 * One problem.
 *
 * @param code a stable name in lower case with hyphens, such as {@code spec-conflict}
 * @param severity how much it matters
 * @param location a path, a {@code path:line} or an option
 * @param message what is wrong; the wording may change between releases
 * @param fix what to do about it
 */
public record Finding(String code, Severity severity, String location, String message, String fix) {
    /** Returns the finding as the command prints it: {@code location: severity: message; fix [code]}. */
    @Override
    public String toString() {
        return location + ": " + severity.name().toLowerCase(Locale.ROOT) + ": " + message + "; " + fix + " [" + code
                + "]";
    }
}
