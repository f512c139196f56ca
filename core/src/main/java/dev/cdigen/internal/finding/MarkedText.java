package dev.cdigen.internal.finding;

import static java.util.Objects.requireNonNull;

import dev.cdigen.finding.Code;
import dev.cdigen.finding.Finding;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * The texts of a finding with their {@link Mentions} still marked. Make one finding from another with these: the
 * finding's own accessors give plain text, which is never respelt.
 */
public record MarkedText(String location, String message, String fix) {
    private static @Nullable Function<Finding, MarkedText> reader;

    /** Called once, by {@link Finding}, which must not show its marks in the API. */
    public static void register(Function<Finding, MarkedText> fromFields) {
        reader = fromFields;
    }

    public static MarkedText of(Finding finding) {
        return requireNonNull(reader).apply(finding);
    }

    public Finding as(Code code) {
        return code.at(location, message, fix);
    }
}
