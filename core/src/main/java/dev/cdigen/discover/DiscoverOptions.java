package dev.cdigen.discover;

import static java.util.Objects.requireNonNull;

import java.time.Duration;
import java.util.Collection;
import java.util.Collections;
import java.util.EnumSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.SortedMap;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/**
 * What to read from a host. Paths are the host's own, so under {@code Host.under} they lie inside that directory. They
 * are absolute, except that on the local host one may start at the working directory.
 */
public final class DiscoverOptions {
    private static final DiscoverOptions DEFAULTS = builder().build();

    private final Mode mode;
    private final String driverRoot;
    private final @Nullable String devRoot;
    private final List<String> csvFiles;
    private final List<String> csvIgnorePatterns;
    private final List<String> librarySearchPaths;
    private final List<String> configSearchPaths;
    private final Set<Capability> capabilities;
    private final List<String> deviceIds;
    private final List<ExtraMount> mounts;
    private final SortedMap<String, String> pathMap;
    private final Duration patience;

    private DiscoverOptions(Builder builder) {
        mode = builder.mode;
        driverRoot = builder.driverRoot;
        devRoot = builder.devRoot;
        csvFiles = builder.csvFiles;
        csvIgnorePatterns = builder.csvIgnorePatterns;
        librarySearchPaths = builder.librarySearchPaths;
        configSearchPaths = builder.configSearchPaths;
        capabilities = builder.capabilities;
        deviceIds = builder.deviceIds;
        mounts = builder.mounts;
        pathMap = builder.pathMap;
        patience = builder.patience;
    }

    /** Returns the options that take everything found in the usual places. */
    public static DiscoverOptions defaults() {
        return DEFAULTS;
    }

    /** Returns a builder that starts from the defaults. */
    public static Builder builder() {
        return new Builder();
    }

    /** Returns a builder that starts from these options. */
    public Builder toBuilder() {
        Builder builder = builder()
                .mode(mode)
                .driverRoot(driverRoot)
                .csvFiles(csvFiles)
                .csvIgnorePatterns(csvIgnorePatterns)
                .librarySearchPaths(librarySearchPaths)
                .configSearchPaths(configSearchPaths)
                .capabilities(capabilities)
                .deviceIds(deviceIds)
                .mounts(mounts)
                .pathMap(pathMap)
                .patience(patience);
        return devRoot == null ? builder : builder.devRoot(devRoot);
    }

    /** Returns how the driver's files are found; {@link Mode#AUTO} by default. */
    public Mode mode() {
        return mode;
    }

    /** Returns the directory that the driver is installed under; {@code /} by default. Container paths lack it. */
    public String driverRoot() {
        return driverRoot;
    }

    /** Returns the directory that holds {@code dev}; by default the driver root if it has one, otherwise {@code /}. */
    public Optional<String> devRoot() {
        return Optional.ofNullable(devRoot);
    }

    /** Returns the Tegra lists, or directories of them, to read in place of the stock ones. */
    public List<String> csvFiles() {
        return csvFiles;
    }

    /** Returns shell patterns for rows to leave out. One that starts with {@code **}{@code /} fits at any depth. */
    public List<String> csvIgnorePatterns() {
        return csvIgnorePatterns;
    }

    /** Returns the directories that are searched for libraries before the usual ones. */
    public List<String> librarySearchPaths() {
        return librarySearchPaths;
    }

    /** Returns the directories that are searched for Vulkan, EGL and OpenCL manifests before the usual ones. */
    public List<String> configSearchPaths() {
        return configSearchPaths;
    }

    /** Returns the uses to provide for; all of them by default. {@code libcuda} is always included. */
    public Set<Capability> capabilities() {
        return capabilities;
    }

    /** Returns the GPUs to take, each an index, a {@code gpu:mig} pair, a UUID or {@code all}; by default all. */
    public List<String> deviceIds() {
        return deviceIds;
    }

    /** Returns what to mount besides the driver. */
    public List<ExtraMount> mounts() {
        return mounts;
    }

    /** Returns directories of the host, and where the driver's files below each belong in a container. */
    public Map<String, String> pathMap() {
        return pathMap;
    }

    /** Returns how long to keep trying while the driver is not ready; not at all by default. */
    public Duration patience() {
        return patience;
    }

    /** Sets the options one by one. The method of the same name in {@link DiscoverOptions} explains each. */
    public static final class Builder {
        private Mode mode = Mode.AUTO;
        private String driverRoot = "/";
        private @Nullable String devRoot;
        private List<String> csvFiles = List.of();
        private List<String> csvIgnorePatterns = List.of();
        private List<String> librarySearchPaths = List.of();
        private List<String> configSearchPaths = List.of();
        private Set<Capability> capabilities = Collections.unmodifiableSet(EnumSet.allOf(Capability.class));
        private List<String> deviceIds = List.of();
        private List<ExtraMount> mounts = List.of();
        private SortedMap<String, String> pathMap = Collections.emptySortedMap();
        private Duration patience = Duration.ZERO;

        private Builder() {}

        /** Sets {@link DiscoverOptions#mode}. */
        public Builder mode(Mode mode) {
            this.mode = requireNonNull(mode);
            return this;
        }

        /** Sets {@link DiscoverOptions#driverRoot}. */
        public Builder driverRoot(String directory) {
            driverRoot = requireNonNull(directory);
            return this;
        }

        /** Sets {@link DiscoverOptions#devRoot}. */
        public Builder devRoot(String directory) {
            devRoot = requireNonNull(directory);
            return this;
        }

        /** Sets {@link DiscoverOptions#csvFiles}. */
        public Builder csvFiles(List<String> paths) {
            csvFiles = List.copyOf(paths);
            return this;
        }

        /** Sets {@link DiscoverOptions#csvIgnorePatterns}. */
        public Builder csvIgnorePatterns(List<String> patterns) {
            csvIgnorePatterns = List.copyOf(patterns);
            return this;
        }

        /** Sets {@link DiscoverOptions#librarySearchPaths}. */
        public Builder librarySearchPaths(List<String> directories) {
            librarySearchPaths = List.copyOf(directories);
            return this;
        }

        /** Sets {@link DiscoverOptions#configSearchPaths}. */
        public Builder configSearchPaths(List<String> directories) {
            configSearchPaths = List.copyOf(directories);
            return this;
        }

        /** Sets {@link DiscoverOptions#capabilities}. */
        public Builder capabilities(Collection<Capability> wanted) {
            Set<Capability> copy = EnumSet.noneOf(Capability.class);
            copy.addAll(wanted);
            capabilities = Collections.unmodifiableSet(copy);
            return this;
        }

        /** Sets {@link DiscoverOptions#deviceIds}. */
        public Builder deviceIds(List<String> ids) {
            deviceIds = List.copyOf(ids);
            return this;
        }

        /** Sets {@link DiscoverOptions#mounts}. */
        public Builder mounts(List<ExtraMount> mounts) {
            this.mounts = List.copyOf(mounts);
            return this;
        }

        /** Sets {@link DiscoverOptions#pathMap}. */
        public Builder pathMap(Map<String, String> fromTo) {
            SortedMap<String, String> copy = new TreeMap<>();
            copy.putAll(fromTo);
            pathMap = Collections.unmodifiableSortedMap(copy);
            return this;
        }

        /** Sets {@link DiscoverOptions#patience}. */
        public Builder patience(Duration limit) {
            patience = requireNonNull(limit);
            return this;
        }

        /** Returns the options. They are checked against the host when they are used. */
        public DiscoverOptions build() {
            return new DiscoverOptions(this);
        }
    }
}
