package dev.cdigen.kubernetes;

import dev.cdigen.finding.Severity;
import dev.cdigen.finding.internal.Code;

/** What can be wrong with a node bundle. */
enum KubernetesCode implements Code {
    BUNDLE_CONFLICT(Severity.ERROR),
    BUNDLE_LEFT_OUT(Severity.WARNING),
    BUNDLE_SPEC_UNMET(Severity.WARNING),
    SPEC_STALE(Severity.ERROR),
    TOOLKIT_CONFIG_INVALID(Severity.ERROR),
    TOOLKIT_MISSING(Severity.ERROR),
    TOOLKIT_NEEDS_SPEC(Severity.WARNING);

    private final Severity severity;

    KubernetesCode(Severity severity) {
        this.severity = severity;
    }

    @Override
    public Severity severity() {
        return severity;
    }
}
