package dev.cdigen.finding;

import dev.cdigen.internal.finding.Advice;
import dev.cdigen.internal.finding.MarkedText;
import dev.cdigen.internal.finding.Mentions;
import java.util.List;
import java.util.Locale;

/**
 * One problem.
 *
 * @param code the {@linkplain Code#id id} of a {@link Code}, such as {@code spec-conflict}
 * @param severity how much it matters
 * @param location a path, a {@code path:line} or an {@link Option}
 * @param message what is wrong; the wording may change between releases
 * @param fix what to do about it. Where a command or a line of config does that, it follows a colon at the end.
 */
public record Finding(String code, Severity severity, String location, String message, String fix) {
    // The fields keep their mentions marked. Every method gives them as Java, and compares them so.
    static {
        MarkedText.register(finding -> new MarkedText(finding.location, finding.message, finding.fix));
    }

    @Override
    public String location() {
        return Mentions.inJava(location);
    }

    @Override
    public String message() {
        return Mentions.inJava(message);
    }

    @Override
    public String fix() {
        return Advice.parse(Mentions.inJava(fix)).toString();
    }

    /** Returns the options that the finding mentions, in the order of their first mention. */
    public List<Option> options() {
        return Mentions.options(location + message + fix);
    }

    /**
     * Returns the finding with the jobs and options that it mentions in a front end's own words, such as command-line
     * flags. A path or other text that only looks like one stays as it is.
     */
    public Finding spelled(Spelling spelling) {
        return new Finding(
                code,
                severity,
                Mentions.spelled(location, spelling),
                Mentions.spelled(message, spelling),
                Mentions.spelled(fix, spelling));
    }

    @Override
    public boolean equals(Object other) {
        return other instanceof Finding that && parts().equals(that.parts());
    }

    @Override
    public int hashCode() {
        return parts().hashCode();
    }

    private List<Object> parts() {
        return List.of(code, severity, location(), message(), fix());
    }

    /** Returns the finding on one line: {@code location: severity: message; fix [code]}. */
    @Override
    public String toString() {
        return location() + ": " + severity.name().toLowerCase(Locale.ROOT) + ": " + message() + "; " + fix() + " ["
                + code + "]";
    }
}
