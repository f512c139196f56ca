package dev.cdigen.generate.internal;

import dev.cdigen.finding.Severity;
import dev.cdigen.finding.internal.Code;

/** What shaping a spec can find wrong. */
public enum GenerateCode implements Code {
    COMMON_NAME_REPLACED(Severity.NOTE),
    HOOK_ARGUMENT(Severity.ERROR),
    HOOK_NOT_FOUND(Severity.NOTE),
    LOADER_FOREIGN_LIBC(Severity.ERROR),
    LOADER_HOST_LIBC(Severity.WARNING),
    MOUNT_HIDES_IMAGE(Severity.WARNING),
    NODE_GROUP_RESTRICTED(Severity.NOTE),
    OPTION_UNUSED(Severity.NOTE),
    UUID_UNKNOWN(Severity.WARNING),
    VERSION_LEFT_OUT(Severity.NOTE);

    private final Severity severity;

    GenerateCode(Severity severity) {
        this.severity = severity;
    }

    @Override
    public Severity severity() {
        return severity;
    }
}
