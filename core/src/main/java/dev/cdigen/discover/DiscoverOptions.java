package dev.cdigen.discover;

import static java.util.Objects.requireNonNull;

import java.time.Duration;
import java.util.Collection;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * What to read from a host. Paths are the host's own, so under {@code Host.under} they lie inside that directory. They
 * are absolute, except that on the local host one may start at the working directory. The options are immutable, and
 * are checked against the host when they are used.
 */
public final class DiscoverOptions {
    private static final DiscoverOptions DEFAULTS = new DiscoverOptions(new Values());

    /** Changed only on a fresh copy, before the options that hold it exist. */
    private static final class Values {
        Mode mode = Mode.AUTO;
        String driverRoot = "/";

        @Nullable
        String devRoot;

        List<String> csvFiles = List.of();
        List<String> csvIgnorePatterns = List.of();
        List<String> excludes = List.of();
        List<String> librarySearchPaths = List.of();
        List<String> configSearchPaths = List.of();
        Set<Capability> capabilities = Set.of(Capability.values());
        boolean compat32;
        List<String> deviceIds = List.of();
        List<ExtraMount> mounts = List.of();
        Map<String, String> pathMap = Map.of();
        Duration patience = Duration.ZERO;

        Values copy() {
            Values copy = new Values();
            copy.mode = mode;
            copy.driverRoot = driverRoot;
            copy.devRoot = devRoot;
            copy.csvFiles = csvFiles;
            copy.csvIgnorePatterns = csvIgnorePatterns;
            copy.excludes = excludes;
            copy.librarySearchPaths = librarySearchPaths;
            copy.configSearchPaths = configSearchPaths;
            copy.capabilities = capabilities;
            copy.compat32 = compat32;
            copy.deviceIds = deviceIds;
            copy.mounts = mounts;
            copy.pathMap = pathMap;
            copy.patience = patience;
            return copy;
        }
    }

    private final Values values;

    private DiscoverOptions(Values values) {
        this.values = values;
    }

    /** Returns the options that take everything found in the usual places. */
    public static DiscoverOptions defaults() {
        return DEFAULTS;
    }

    /** Says how the driver's files are found; {@link Mode#AUTO} by default. */
    public DiscoverOptions withMode(Mode mode) {
        return with(copy -> copy.mode = requireNonNull(mode));
    }

    /** Names the directory that the driver is installed under; {@code /} by default. Container paths lack it. */
    public DiscoverOptions withDriverRoot(String directory) {
        return with(copy -> copy.driverRoot = requireNonNull(directory));
    }

    /** Names the directory that holds {@code dev}; by default the driver root if it has one, otherwise {@code /}. */
    public DiscoverOptions withDevRoot(String directory) {
        return with(copy -> copy.devRoot = requireNonNull(directory));
    }

    /** Names Tegra lists, or directories of them, to read in place of the stock ones. */
    public DiscoverOptions withCsvFiles(List<String> paths) {
        return with(copy -> copy.csvFiles = List.copyOf(paths));
    }

    /** Leaves out the rows that match these shell patterns, in which {@code **} spans any number of names. */
    public DiscoverOptions withCsvIgnorePatterns(List<String> patterns) {
        return with(copy -> copy.csvIgnorePatterns = List.copyOf(patterns));
    }

    /**
     * Leaves out the files and nodes that match these shell patterns, or lie below a match, on any kind of host. {@code
     * **} spans any number of names, and a pattern with no slash fits that name anywhere.
     */
    public DiscoverOptions withExcludes(List<String> patterns) {
        return with(copy -> copy.excludes = List.copyOf(patterns));
    }

    /** Names directories to search for libraries before the usual ones. */
    public DiscoverOptions withLibrarySearchPaths(List<String> directories) {
        return with(copy -> copy.librarySearchPaths = List.copyOf(directories));
    }

    /** Names directories to search for Vulkan, EGL and OpenCL manifests before the usual ones. */
    public DiscoverOptions withConfigSearchPaths(List<String> directories) {
        return with(copy -> copy.configSearchPaths = List.copyOf(directories));
    }

    /** Narrows the driver to these uses; all of them by default. {@code libcuda} is always included. */
    public DiscoverOptions withCapabilities(Collection<Capability> wanted) {
        return with(copy -> copy.capabilities = Set.copyOf(wanted));
    }

    /** Says whether the desktop driver's 32-bit libraries come too, as Steam and Wine need; false by default. */
    public DiscoverOptions withCompat32(boolean wanted) {
        return with(copy -> copy.compat32 = wanted);
    }

    /**
     * Chooses GPUs, each by an index, a {@code gpu:mig} pair or a UUID; or IMEX channels, by number. An empty list means
     * all. The ID {@code none}, alone, gives a device of that name with the desktop driver and no GPU.
     */
    public DiscoverOptions withDeviceIds(List<String> ids) {
        return with(copy -> copy.deviceIds = List.copyOf(ids));
    }

    /** Says what to mount besides the driver. */
    public DiscoverOptions withMounts(List<ExtraMount> mounts) {
        return with(copy -> copy.mounts = List.copyOf(mounts));
    }

    /** Says where in a container the driver's files below each of these directories belong. */
    public DiscoverOptions withPathMap(Map<String, String> fromTo) {
        return with(copy -> copy.pathMap = Collections.unmodifiableMap(new TreeMap<>(fromTo)));
    }

    /** Says how long to keep trying while the driver is not ready; not at all by default. */
    public DiscoverOptions withPatience(Duration limit) {
        return with(copy -> copy.patience = requireNonNull(limit));
    }

    /** Returns what {@link #withMode} set, or its default. */
    public Mode mode() {
        return values.mode;
    }

    /** Returns what {@link #withDriverRoot} set, or its default. */
    public String driverRoot() {
        return values.driverRoot;
    }

    /** Returns what {@link #withDevRoot} set. */
    public Optional<String> devRoot() {
        return Optional.ofNullable(values.devRoot);
    }

    /** Returns what {@link #withCsvFiles} set, or its default. */
    public List<String> csvFiles() {
        return values.csvFiles;
    }

    /** Returns what {@link #withCsvIgnorePatterns} set, or its default. */
    public List<String> csvIgnorePatterns() {
        return values.csvIgnorePatterns;
    }

    /** Returns what {@link #withExcludes} set, or its default. */
    public List<String> excludes() {
        return values.excludes;
    }

    /** Returns what {@link #withLibrarySearchPaths} set, or its default. */
    public List<String> librarySearchPaths() {
        return values.librarySearchPaths;
    }

    /** Returns what {@link #withConfigSearchPaths} set, or its default. */
    public List<String> configSearchPaths() {
        return values.configSearchPaths;
    }

    /** Returns what {@link #withCapabilities} set, or its default. */
    public Set<Capability> capabilities() {
        return values.capabilities;
    }

    /** Returns what {@link #withCompat32} set, or its default. */
    public boolean compat32() {
        return values.compat32;
    }

    /** Returns what {@link #withDeviceIds} set, or its default. */
    public List<String> deviceIds() {
        return values.deviceIds;
    }

    /** Returns what {@link #withMounts} set, or its default. */
    public List<ExtraMount> mounts() {
        return values.mounts;
    }

    /** Returns what {@link #withPathMap} set, or its default. */
    public Map<String, String> pathMap() {
        return values.pathMap;
    }

    /** Returns what {@link #withPatience} set, or its default. */
    public Duration patience() {
        return values.patience;
    }

    private DiscoverOptions with(Consumer<Values> change) {
        Values copy = values.copy();
        change.accept(copy);
        return new DiscoverOptions(copy);
    }
}
