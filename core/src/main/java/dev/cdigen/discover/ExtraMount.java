package dev.cdigen.discover;

import static java.util.Objects.requireNonNull;

import java.util.Objects;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** A host path to mount, read-only, besides the driver. */
public final class ExtraMount {
    private final String hostPath;
    private final @Nullable String containerPath;
    private final boolean optional;

    private ExtraMount(String hostPath, @Nullable String containerPath, boolean optional) {
        this.hostPath = requireNonNull(hostPath);
        this.containerPath = containerPath;
        this.optional = optional;
    }

    /** Returns a mount of {@code hostPath} at the same path, which must exist. */
    public static ExtraMount of(String hostPath) {
        return new ExtraMount(hostPath, null, false);
    }

    /** Returns this mount at another path in the container. */
    public ExtraMount at(String containerPath) {
        return new ExtraMount(hostPath, requireNonNull(containerPath), optional);
    }

    /** Returns this mount, to be left out with a note if the host lacks the path. */
    public ExtraMount optional() {
        return new ExtraMount(hostPath, containerPath, true);
    }

    /** Returns the path on the host. */
    public String hostPath() {
        return hostPath;
    }

    /** Returns the path in the container, if it is not the host's. */
    public Optional<String> containerPath() {
        return Optional.ofNullable(containerPath);
    }

    /** Returns whether the host may lack the path. */
    public boolean isOptional() {
        return optional;
    }

    @Override
    public boolean equals(Object other) {
        return other instanceof ExtraMount that
                && hostPath.equals(that.hostPath)
                && Objects.equals(containerPath, that.containerPath)
                && optional == that.optional;
    }

    @Override
    public int hashCode() {
        return Objects.hash(hostPath, containerPath, optional);
    }

    /** Returns {@code HOST}, or {@code HOST:CONTAINER}. */
    @Override
    public String toString() {
        return containerPath == null ? hostPath : hostPath + ":" + containerPath;
    }
}
