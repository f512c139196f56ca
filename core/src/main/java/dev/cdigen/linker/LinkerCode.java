package dev.cdigen.linker;

import dev.cdigen.finding.Severity;
import dev.cdigen.finding.internal.Code;

/** What can go wrong between a spec and an image's loader. */
enum LinkerCode implements Code {
    CONTAINER_WILL_NOT_START(Severity.ERROR),
    IMAGE_DRIVER_MISSING(Severity.ERROR),
    IMAGE_DRIVER_STALE(Severity.ERROR),
    IMAGE_LIBRARY_LOST(Severity.ERROR),
    IMAGE_LIBRARY_SHADOWED(Severity.WARNING),
    IMAGE_MUSL(Severity.WARNING),
    IMAGE_STATIC(Severity.NOTE),
    LINK_IS_MOUNT(Severity.ERROR),
    LOADER_FOREIGN_LIBC(Severity.ERROR),
    LOADER_MIXED_LIBC(Severity.WARNING),
    MOUNT_ON_DANGLING_LINK(Severity.WARNING);

    private final Severity severity;

    LinkerCode(Severity severity) {
        this.severity = severity;
    }

    @Override
    public Severity severity() {
        return severity;
    }
}
