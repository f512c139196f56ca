package dev.cdigen.spec;

import dev.cdigen.internal.spec.Rules;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** A mount to add to the container. */
public final class Mount extends Value {
    private final String hostPath;
    private final String containerPath;
    private final List<String> options;
    private final @Nullable String type;

    private Mount(String hostPath, String containerPath, List<String> options, @Nullable String type) {
        super("hostPath containerPath options type");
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
    List<?> fields() {
        return Arrays.asList(hostPath, containerPath, options, type);
    }
}
