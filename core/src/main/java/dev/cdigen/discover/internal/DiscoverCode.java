package dev.cdigen.discover.internal;

import dev.cdigen.finding.Severity;
import dev.cdigen.finding.internal.Code;

/** What discovery can find wrong. */
public enum DiscoverCode implements Code {
    CSV_LIST_MISSING(Severity.ERROR),
    CSV_ROW_INVALID(Severity.ERROR),
    CSV_ROW_UNUSABLE(Severity.WARNING),
    CSV_ROWS_ABSENT(Severity.NOTE),
    DEVICE_UNKNOWN(Severity.ERROR),
    DRIVER_MISSING(Severity.ERROR),
    DRIVER_INCOMPLETE(Severity.WARNING),
    FILE_LEFT_OUT(Severity.NOTE),
    MPS_INCLUDED(Severity.NOTE),
    GPU_LEFT_OUT(Severity.WARNING),
    LOADER_MIXED_LIBC(Severity.WARNING),
    NVIDIA_SMI_NEEDED(Severity.ERROR),
    PATH_CONFLICT(Severity.ERROR),
    PATTERN_UNUSED(Severity.WARNING),
    SNAPSHOT_GAP(Severity.NOTE),
    SNAPSHOT_INCOMPLETE(Severity.ERROR);

    private final Severity severity;

    DiscoverCode(Severity severity) {
        this.severity = severity;
    }

    @Override
    public Severity severity() {
        return severity;
    }
}
