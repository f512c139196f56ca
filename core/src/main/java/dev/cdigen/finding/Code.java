package dev.cdigen.finding;

import static dev.cdigen.finding.Severity.ERROR;
import static dev.cdigen.finding.Severity.NOTE;
import static dev.cdigen.finding.Severity.WARNING;

import dev.cdigen.internal.text.Text;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.stream.Collectors;

/**
 * The kinds of {@link Finding}, each with an {@link #explanation}. Later releases may add more.
 *
 * <pre>{@code
 * boolean stale = diagnosis.findings().stream().anyMatch(Code.SPEC_STALE::matches);
 * }</pre>
 */
public enum Code {
    BASE_SPEC_STALE(ERROR),
    BUNDLE_CONFLICT(ERROR),
    BUNDLE_LEFT_OUT(WARNING),
    BUNDLE_SPEC_UNMET(WARNING),
    CHECK_SKIPPED(NOTE),
    COMMON_NAME_REPLACED(NOTE),
    CONTAINERD_CDI_OFF(WARNING),
    CONTAINERD_CDI_UNAVAILABLE(NOTE),
    CONTAINERD_CONFIG_GENERATED(ERROR),
    CONTAINERD_CONFIG_INVALID(ERROR),
    CONTAINERD_CONFIG_UNREADABLE(NOTE),
    CONTAINERD_CONFIG_VERSION(ERROR),
    CONTAINERD_CRI_DISABLED(WARNING),
    CONTAINERD_DEFAULT_MISSING(ERROR),
    CONTAINERD_DROP_IN_OUTDATED(WARNING),
    CONTAINERD_DROP_IN_UNUSED(WARNING),
    CONTAINERD_DROP_IN_WIPES(WARNING),
    CONTAINERD_EDIT_REFUSED(ERROR),
    CONTAINERD_IMPORT_MISSING(ERROR),
    CONTAINERD_MISPLACED_KEY(ERROR),
    CONTAINERD_OLD_CONFIG(WARNING),
    CONTAINERD_RELEASES_DIFFER(NOTE),
    CONTAINER_WILL_NOT_START(ERROR),
    CSV_LIST_MISSING(ERROR),
    CSV_ROWS_ABSENT(NOTE),
    CSV_ROW_INVALID(ERROR),
    CSV_ROW_UNUSABLE(WARNING),
    DEPENDENCY_LEFT_OUT(WARNING),
    DEVICE_NAME_LOST(WARNING),
    DEVICE_NODE_LEFT_OUT(WARNING),
    DEVICE_NODE_UNUSABLE(ERROR),
    DEVICE_UNKNOWN(ERROR),
    DEVICE_UNRESOLVED(ERROR),
    DOCKER_CDI_OFF(WARNING),
    DOCKER_GPUS_UNAVAILABLE(WARNING),
    DOCKER_SNAP_SPEC(WARNING),
    DRIVER_INCOMPLETE(WARNING),
    DRIVER_MISMATCH(ERROR),
    DRIVER_MISSING(ERROR),
    DRIVER_NOT_READY(ERROR),
    EDIT_NOT_UNDONE(ERROR),
    ENGINE_CONFIG_INVALID(ERROR),
    ENGINE_EDIT_REFUSED(ERROR),
    ENGINE_NOT_FOUND(WARNING),
    ENGINE_NOT_UNDERSTOOD(ERROR),
    ENGINE_UNNAMED(NOTE),
    FILE_LEFT_OUT(NOTE),
    FILE_EDITED(WARNING),
    FILE_MASKED(WARNING),
    FILE_ROOT_ONLY(WARNING),
    GPU_INDEX_KEPT(NOTE),
    GPU_LEFT_OUT(WARNING),
    GPU_MISSING(ERROR),
    GPU_NOT_OFFERED(NOTE),
    GPU_UNHEALTHY(WARNING),
    HOOK_ARGUMENT(ERROR),
    HOOK_INCOMPLETE(WARNING),
    HOOK_NOT_FOUND(NOTE),
    HOOK_UNUSABLE(ERROR),
    IMAGE_CACHE_UNMERGED(WARNING),
    IMAGE_COMPAT_DRIVER(NOTE),
    IMAGE_DRIVER_MISSING(ERROR),
    IMAGE_DRIVER_STALE(ERROR),
    IMAGE_LIBRARY_LOST(ERROR),
    IMAGE_LIBRARY_SHADOWED(WARNING),
    IMAGE_MUSL(WARNING),
    IMAGE_STATIC(NOTE),
    INTERNAL_ERROR(ERROR),
    IO_FAILED(ERROR),
    KUBELET_ON_DOCKER(WARNING),
    LIBRARY_AMBIGUOUS(WARNING),
    LIBRARY_UNUSABLE(ERROR),
    LIMIT_EXCEEDED(ERROR),
    LINK_IS_MOUNT(ERROR),
    LOADER_FALLBACK(NOTE),
    LOADER_FOREIGN_LIBC(ERROR),
    LOADER_HOST_LIBC(WARNING),
    LOADER_MIXED_LIBC(WARNING),
    MANIFEST_INVALID(WARNING),
    MANIFEST_LEFT_OUT(WARNING),
    MANIFEST_WITHOUT_LIBRARY(WARNING),
    MOUNT_HIDES_IMAGE(WARNING),
    MOUNT_ON_DANGLING_LINK(WARNING),
    MPS_INCLUDED(NOTE),
    NODE_GROUP_RESTRICTED(NOTE),
    NODE_ROOT_ONLY(NOTE),
    NOT_SET_UP_FOR_BOOT(WARNING),
    NVIDIA_SMI_FAILED(ERROR),
    NVIDIA_SMI_NEEDED(ERROR),
    NVIDIA_SMI_UNREADABLE(ERROR),
    OCI_CONFIG_INVALID(ERROR),
    OPTION_INVALID(ERROR),
    OPTION_UNUSED(NOTE),
    OUTPUT_NAME(NOTE),
    PATH_CONFLICT(ERROR),
    PATTERN_UNUSED(WARNING),
    PLUGIN_CONFLICT(WARNING),
    PLUGIN_UNREGISTERED(WARNING),
    PLUGIN_WAITING(WARNING),
    POD_GPU_DENIED(WARNING),
    POD_RUNTIME_MISSED(WARNING),
    PROOF_FAILED(ERROR),
    PROOF_LEFTOVER(WARNING),
    PROOF_NOT_RUN(ERROR),
    RESOURCE_WITHOUT_SPEC(ERROR),
    RESTART_PENDING(WARNING),
    RUNC_LOSES_DEVICES(WARNING),
    RUNTIME_CGROUP_MISMATCH(WARNING),
    RUNTIME_FILE_MISSING(ERROR),
    RUNTIME_IN_USE(ERROR),
    RUNTIME_INJECTS_DEVICES(NOTE),
    RUNTIME_STALE(WARNING),
    RUNTIME_TAKEN_OVER(WARNING),
    RUNTIME_TYPE_MISSING(ERROR),
    RUNTIME_UNSELECTED(NOTE),
    SELINUX_DEVICES_OFF(WARNING),
    SERVICE_FAILED(ERROR),
    SERVICE_STOPPED(ERROR),
    SETUP_RECORD_INVALID(ERROR),
    SNAPSHOT_GAP(NOTE),
    SNAPSHOT_INCOMPLETE(ERROR),
    SNAPSHOT_INVALID(ERROR),
    SPEC_CONFLICT(ERROR),
    SPEC_DIR_LINKED(WARNING),
    SPEC_DIR_UNSCANNED(WARNING),
    SPEC_ENV_OVERRIDDEN(WARNING),
    SPEC_IGNORED(WARNING),
    SPEC_INCOMPLETE(ERROR),
    SPEC_INVALID(ERROR),
    SPEC_MISREAD(WARNING),
    SPEC_MISSING(WARNING),
    SPEC_NONE(NOTE),
    SPEC_SET_ASIDE(NOTE),
    SPEC_SHADOWED(WARNING),
    SPEC_STALE(ERROR),
    SPEC_UNSAFE_ELSEWHERE(WARNING),
    SPEC_UNUSABLE(WARNING),
    SPEC_VERSION(ERROR),
    TOOLKIT_CONFIG_INVALID(ERROR),
    TOOLKIT_IN_USE(NOTE),
    TOOLKIT_MISSING(ERROR),
    TOOLKIT_NEEDS_SPEC(WARNING),
    TOOLKIT_SETTING(WARNING),
    UNDO_EDIT_KEPT(ERROR),
    UNDO_RECORD_INVALID(ERROR),
    UNDO_RECORD_MISSING(NOTE),
    UNSUPPORTED(ERROR),
    UUID_UNKNOWN(WARNING),
    VERSION_LEFT_OUT(NOTE),
    WSL_STORE_AMBIGUOUS(ERROR);

    private final Severity severity;

    Code(Severity severity) {
        this.severity = severity;
    }

    /** Returns the code whose {@link #id} is {@code id}, if this release has it. */
    public static Optional<Code> of(String id) {
        return Arrays.stream(values()).filter(code -> code.id().equals(id)).findFirst();
    }

    /** Returns the name that {@link Finding#code} gives: {@code spec-stale} for {@link #SPEC_STALE}. */
    public String id() {
        return name().toLowerCase(Locale.ROOT).replace('_', '-');
    }

    /** Returns the usual severity. A job to which the fault matters more, or less, may report another. */
    public Severity severity() {
        return severity;
    }

    /** Returns whether {@code finding} is of this kind. */
    public boolean matches(Finding finding) {
        return finding.code().equals(id());
    }

    /** Returns the manual's entry, as Markdown: what the code means, and how to put it right. */
    public String explanation() {
        // The build packs the manual's page beside this class.
        return Text.resource(Code.class, "codes.md")
                .lines()
                .dropWhile(line -> !line.equals("## " + id()))
                .skip(1)
                .takeWhile(line -> !line.startsWith("## "))
                .collect(Collectors.joining("\n"))
                .strip();
    }

    /** Makes a finding whose location is the text of {@code place}. */
    public Finding at(Object place, String message, String fix) {
        return new Finding(
                id(), severity, place instanceof Option option ? option.mention() : place.toString(), message, fix);
    }

    /** Makes the exception for a problem that ends the work at once. */
    public CdiException refusal(Object place, String message, String fix) {
        return new CdiException(List.of(at(place, message, fix)));
    }
}
