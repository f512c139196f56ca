package dev.cdigen.doctor;

import dev.cdigen.finding.Severity;
import dev.cdigen.finding.internal.Code;

/** What the doctor finds itself. It also passes on the findings of the topics that it calls. */
enum DoctorCode implements Code {
    SPEC_VERSION(Severity.ERROR),
    SPEC_STALE(Severity.ERROR),
    SPEC_INCOMPLETE(Severity.ERROR),
    HOOK_UNUSABLE(Severity.ERROR),
    LIBRARY_UNUSABLE(Severity.ERROR),
    LINK_IS_MOUNT(Severity.ERROR),
    SPEC_MISSING(Severity.WARNING),
    SPEC_DIR_UNSCANNED(Severity.WARNING),
    SPEC_UNSAFE_ELSEWHERE(Severity.WARNING),
    DOCKER_CDI_OFF(Severity.WARNING),
    DEPENDENCY_LEFT_OUT(Severity.WARNING),
    MANIFEST_LEFT_OUT(Severity.WARNING),
    MANIFEST_WITHOUT_LIBRARY(Severity.WARNING),
    SPEC_NONE(Severity.NOTE),
    ENGINE_UNNAMED(Severity.NOTE),
    GPU_NOT_OFFERED(Severity.NOTE),
    NODE_ROOT_ONLY(Severity.NOTE),
    CHECK_SKIPPED(Severity.NOTE);

    private final Severity severity;

    DoctorCode(Severity severity) {
        this.severity = severity;
    }

    @Override
    public Severity severity() {
        return severity;
    }
}
