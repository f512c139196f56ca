package dev.cdigen.host.internal;

import dev.cdigen.finding.Severity;
import dev.cdigen.finding.internal.Code;

/** What can be wrong with a description of a host. */
public enum HostCode implements Code {
    NVIDIA_SMI_UNREADABLE,
    SNAPSHOT_INVALID;

    @Override
    public Severity severity() {
        return Severity.ERROR;
    }
}
