package dev.cdigen.finding.internal;

import dev.cdigen.finding.CdiException;
import dev.cdigen.finding.Finding;
import dev.cdigen.finding.Severity;
import java.util.List;
import java.util.Locale;

/** A kind of finding. Each topic lists its own in an enum, whose constant {@code SPEC_STALE} is {@code spec-stale}. */
public interface Code {
    /** Supplied by the enum. */
    String name();

    Severity severity();

    default String id() {
        return name().toLowerCase(Locale.ROOT).replace('_', '-');
    }

    /** Makes a finding whose location is the text of {@code place}. */
    default Finding at(Object place, String message, String fix) {
        return new Finding(id(), severity(), place.toString(), message, fix);
    }

    /** Makes the exception for a problem that ends the work at once. */
    default CdiException refusal(Object place, String message, String fix) {
        return new CdiException(List.of(at(place, message, fix)));
    }
}
