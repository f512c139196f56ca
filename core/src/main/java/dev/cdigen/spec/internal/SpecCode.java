package dev.cdigen.spec.internal;

import dev.cdigen.finding.Severity;
import dev.cdigen.finding.internal.Code;

/** What can be wrong with spec files, alone or together. */
public enum SpecCode implements Code {
    SPEC_INVALID(Severity.ERROR),
    SPEC_CONFLICT(Severity.ERROR),
    SPEC_MISREAD(Severity.WARNING),
    SPEC_UNUSABLE(Severity.WARNING),
    SPEC_IGNORED(Severity.WARNING),
    SPEC_SHADOWED(Severity.WARNING);

    private final Severity severity;

    SpecCode(Severity severity) {
        this.severity = severity;
    }

    @Override
    public Severity severity() {
        return severity;
    }
}
