package dev.cdigen.spec;

import dev.cdigen.internal.spec.Rules;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** A mount to add to the container. */
public final class Mount {
    private final String hostPath;
    private final String containerPath;
    private final List<String> options;
    private final @Nullable String type;

    private Mount(String hostPath, String containerPath, List<String> options, @Nullable String type) {
        this.hostPath = Rules.requireNonEmpty("hostPath", hostPath);
        this.containerPath = Rules.requireNonEmpty("containerPath", containerPath);
        this.options = List.copyOf(options);
        this.type = type;
    }

    /**
     * Returns a mount with no type, which is a bind mount if its options have {@code bind} or {@code rbind}.
     *
     * @throws IllegalArgumentException if a path is empty
     */
    public static Mount of(String hostPath, String containerPath, List<String> options) {
        return new Mount(hostPath, containerPath, options, null);
    }

    /** Returns a copy with a file system type, such as {@code tmpfs}. It needs CDI 0.4.0. */
    public Mount withType(String type) {
        return new Mount(hostPath, containerPath, options, Rules.requireNonEmpty("type", type));
    }

    public String hostPath() {
        return hostPath;
    }

    public String containerPath() {
        return containerPath;
    }

    public List<String> options() {
        return options;
    }

    public Optional<String> type() {
        return Optional.ofNullable(type);
    }

    @Override
    public boolean equals(@Nullable Object other) {
        return other instanceof Mount that
                && hostPath.equals(that.hostPath)
                && containerPath.equals(that.containerPath)
                && options.equals(that.options)
                && Objects.equals(type, that.type);
    }

    @Override
    public int hashCode() {
        return Objects.hash(hostPath, containerPath, options, type);
    }

    @Override
    public String toString() {
        return "Mount[hostPath=" + hostPath + ", containerPath=" + containerPath + ", options=" + options + ", type="
                + type + "]";
    }
}
