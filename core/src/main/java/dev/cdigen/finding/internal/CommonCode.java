package dev.cdigen.finding.internal;

import dev.cdigen.finding.Severity;

/** Errors that belong to no one topic. */
public enum CommonCode implements Code {
    DRIVER_MISMATCH,
    DRIVER_NOT_READY,
    IO_FAILED,
    LIMIT_EXCEEDED,
    OPTION_INVALID,
    UNSUPPORTED;

    @Override
    public Severity severity() {
        return Severity.ERROR;
    }
}
