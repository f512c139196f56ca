package dev.cdigen.spec;

import dev.cdigen.internal.spec.Rules;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.OptionalLong;
import org.jspecify.annotations.Nullable;

/** A device node to create in the container. Engines take a missing type, number or mode from the host's node. */
public final class DeviceNode extends Value {
    private final String path;
    private final @Nullable String hostPath;
    private final @Nullable String type;
    private final long major;
    private final long minor;
    private final OptionalLong fileMode;
    private final @Nullable String permissions;
    private final OptionalLong uid;
    private final OptionalLong gid;

    private DeviceNode(Builder builder) {
        super("path hostPath type major minor fileMode permissions uid gid");
        path = builder.path;
        hostPath = builder.hostPath;
        type = builder.type;
        major = builder.major;
        minor = builder.minor;
        fileMode = builder.fileMode;
        permissions = builder.permissions;
        uid = builder.uid;
        gid = builder.gid;
    }

    /** Starts a node that has this path in the container. */
    public static Builder builder(String path) {
        return new Builder(path);
    }

    public String path() {
        return path;
    }

    /** Returns the path on the host; without one, it is {@link #path()}. */
    public Optional<String> hostPath() {
        return Optional.ofNullable(hostPath);
    }

    public Optional<String> type() {
        return Optional.ofNullable(type);
    }

    /** Returns the major number. Engines treat 0 as unset, and then take both numbers from the host. */
    public long major() {
        return major;
    }

    public long minor() {
        return minor;
    }

    public OptionalLong fileMode() {
        return fileMode;
    }

    /** Returns the cgroup permissions; without any, they are {@code rwm}. */
    public Optional<String> permissions() {
        return Optional.ofNullable(permissions);
    }

    public OptionalLong uid() {
        return uid;
    }

    public OptionalLong gid() {
        return gid;
    }

    @Override
    List<?> fields() {
        return Arrays.asList(path, hostPath, type, major, minor, fileMode, permissions, uid, gid);
    }

    /** Only the path is required. A method throws {@link IllegalArgumentException} for a value that engines refuse. */
    public static final class Builder {
        private final String path;
        private @Nullable String hostPath;
        private @Nullable String type;
        private long major;
        private long minor;
        private OptionalLong fileMode = OptionalLong.empty();
        private @Nullable String permissions;
        private OptionalLong uid = OptionalLong.empty();
        private OptionalLong gid = OptionalLong.empty();

        private Builder(String path) {
            this.path = Rules.requireNonEmpty("path", path);
        }

        /** Needs CDI 0.5.0. */
        public Builder hostPath(String hostPath) {
            this.hostPath = Rules.requireNonEmpty("hostPath", hostPath);
            return this;
        }

        /** Takes {@code b}, {@code c}, {@code u} or {@code p}, as {@code mknod} does. */
        public Builder type(String type) {
            this.type = Rules.requireNodeType(type);
            return this;
        }

        public Builder major(long major) {
            this.major = major;
            return this;
        }

        public Builder minor(long minor) {
            this.minor = minor;
            return this;
        }

        public Builder fileMode(long fileMode) {
            this.fileMode = OptionalLong.of(Rules.requireUint32("fileMode", fileMode));
            return this;
        }

        /** Takes any of the letters {@code rwm}, or {@code none}. */
        public Builder permissions(String permissions) {
            this.permissions = Rules.requirePermissions(permissions);
            return this;
        }

        public Builder uid(long uid) {
            this.uid = OptionalLong.of(Rules.requireUint32("uid", uid));
            return this;
        }

        public Builder gid(long gid) {
            this.gid = OptionalLong.of(Rules.requireUint32("gid", gid));
            return this;
        }

        public DeviceNode build() {
            return new DeviceNode(this);
        }
    }
}
