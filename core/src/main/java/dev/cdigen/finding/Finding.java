package dev.cdigen.finding;

import java.util.List;
import java.util.Locale;

/**
 * One problem.
 *
 * @param code the {@linkplain Code#id id} of a {@link Code}, such as {@code spec-conflict}
 * @param severity how much it matters
 * @param location a path, a {@code path:line} or an {@link Option}
 * @param message what is wrong; the wording may change between releases
 * @param fix what to do about it
 */
public record Finding(String code, Severity severity, String location, String message, String fix) {
    /** Returns the options that the finding names, in the order of their first mention. */
    public List<Option> options() {
        return Notation.options(toString());
    }

    /** Returns the finding with its jobs and options in a front end's own words, such as command-line flags. */
    public Finding spelled(Spelling spelling) {
        return new Finding(
                code,
                severity,
                Notation.respell(location, spelling),
                Notation.respell(message, spelling),
                Notation.respell(fix, spelling));
    }

    /** Returns the finding as the command prints it: {@code location: severity: message; fix [code]}. */
    @Override
    public String toString() {
        return location + ": " + severity.name().toLowerCase(Locale.ROOT) + ": " + message + "; " + fix + " [" + code
                + "]";
    }
}
