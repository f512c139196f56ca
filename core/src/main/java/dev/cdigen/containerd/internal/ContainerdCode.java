package dev.cdigen.containerd.internal;

import dev.cdigen.finding.Finding;
import dev.cdigen.finding.Severity;
import dev.cdigen.finding.internal.Code;

/** The findings about containerd. */
public enum ContainerdCode implements Code {
    CONTAINERD_CONFIG_INVALID(Severity.ERROR),
    CONTAINERD_CONFIG_GENERATED(Severity.ERROR),
    CONTAINERD_CONFIG_VERSION(Severity.ERROR),
    CONTAINERD_IMPORT_MISSING(Severity.ERROR),
    CONTAINERD_MISPLACED_KEY(Severity.ERROR),
    CONTAINERD_DEFAULT_MISSING(Severity.ERROR),
    CONTAINERD_EDIT_REFUSED(Severity.ERROR),
    CONTAINERD_CRI_DISABLED(Severity.WARNING),
    CONTAINERD_CDI_OFF(Severity.WARNING),
    CONTAINERD_OLD_CONFIG(Severity.WARNING),
    CONTAINERD_DROP_IN_UNUSED(Severity.WARNING),
    CONTAINERD_DROP_IN_WIPES(Severity.WARNING),
    CONTAINERD_DROP_IN_OUTDATED(Severity.WARNING),
    CONTAINERD_CDI_UNAVAILABLE(Severity.NOTE),
    CONTAINERD_RELEASES_DIFFER(Severity.NOTE),
    CONTAINERD_CONFIG_UNREADABLE(Severity.NOTE),
    RUNTIME_FILE_MISSING(Severity.ERROR),
    RUNTIME_TYPE_MISSING(Severity.ERROR),
    RUNTIME_CGROUP_MISMATCH(Severity.WARNING),
    RUNTIME_UNSELECTED(Severity.NOTE),
    UNDO_RECORD_MISSING(Severity.ERROR),
    UNDO_RECORD_INVALID(Severity.ERROR),
    UNDO_EDIT_KEPT(Severity.WARNING);

    private final Severity severity;

    ContainerdCode(Severity severity) {
        this.severity = severity;
    }

    @Override
    public Severity severity() {
        return severity;
    }

    /** Returns the finding with another severity, for a command to which it matters more or less than usual. */
    public static Finding as(Severity severity, Finding finding) {
        return new Finding(finding.code(), severity, finding.location(), finding.message(), finding.fix());
    }

    /** Returns an error as a warning, for a fault that does not stand in the way of the work in hand. */
    public static Finding softened(Finding finding) {
        return finding.severity() == Severity.ERROR ? as(Severity.WARNING, finding) : finding;
    }
}
