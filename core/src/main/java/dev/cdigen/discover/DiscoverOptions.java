package dev.cdigen.discover;

import dev.cdigen.internal.collect.Lists;
import dev.cdigen.internal.option.Key;
import dev.cdigen.internal.option.OptionAccess;
import dev.cdigen.internal.option.OptionValues;
import dev.cdigen.internal.text.Text;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Collection;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;

/**
 * What to read from a host. Paths are the host's own, so under {@code Host.under} they lie inside that directory. They
 * are absolute, except that on the local host one may start at the working directory. The options are immutable, and
 * are checked against the host when they are used.
 */
public final class DiscoverOptions {
    static {
        OptionAccess.register(DiscoverOptions.class, options -> options.values, DiscoverOptions::new);
    }

    private final OptionValues values;

    private DiscoverOptions(OptionValues values) {
        this.values = values.only(key -> key.scope() == Key.Scope.DISCOVER);
    }

    /** Returns the options that take everything found in the usual places. */
    public static DiscoverOptions defaults() {
        return new DiscoverOptions(OptionValues.NONE);
    }

    /** Says how the driver's files are found; {@link Mode#AUTO} by default. */
    public DiscoverOptions withMode(Mode mode) {
        return with(Key.MODE, mode);
    }

    /** Names the directory that the driver is installed under; {@code /} by default. Container paths lack it. */
    public DiscoverOptions withDriverRoot(String directory) {
        return with(Key.DRIVER_ROOT, directory);
    }

    /** Names the directory that holds {@code dev}; by default the driver root if it has one, otherwise {@code /}. */
    public DiscoverOptions withDevRoot(String directory) {
        return with(Key.DEV_ROOT, directory);
    }

    /** Names Tegra lists, or directories of them, to read in place of the stock ones. */
    public DiscoverOptions withCsvFiles(List<String> paths) {
        return with(Key.CSV_FILES, List.copyOf(paths));
    }

    /**
     * Adds a Tegra list that need not be on the host. The lists given so, and those of {@link #withCsvFiles}, are read
     * in place of the stock ones. Setup remembers the text, and so needs no file at boot.
     *
     * @param name what findings call the list, as in {@code name:17}; it replaces an earlier text of that name
     */
    public DiscoverOptions withCsvText(String name, String text) {
        Map<String, String> texts = new TreeMap<>(csvTexts());
        texts.put(name, Objects.requireNonNull(text, "text"));
        return with(Key.CSV_TEXTS, Collections.unmodifiableMap(texts));
    }

    /**
     * As {@link #withCsvText}, for a file of this process's own machine, whatever the host. The file is read now.
     *
     * @throws IOException if it is absent or cannot be read
     */
    public DiscoverOptions withLocalCsvFile(Path file) throws IOException {
        return withCsvText(file.toString(), Text.read(file));
    }

    /** Leaves out the rows that match these shell patterns, in which {@code **} spans any number of names. */
    public DiscoverOptions withCsvIgnorePatterns(List<String> patterns) {
        return with(Key.CSV_IGNORE_PATTERNS, List.copyOf(patterns));
    }

    /**
     * Leaves out the files and nodes that match these shell patterns, or lie below a match, on any kind of host. {@code
     * **} spans any number of names, and a pattern with no slash fits that name anywhere.
     */
    public DiscoverOptions withExcludes(List<String> patterns) {
        return with(Key.EXCLUDES, List.copyOf(patterns));
    }

    /** Names directories to search for libraries before the usual ones. */
    public DiscoverOptions withLibrarySearchPaths(List<String> directories) {
        return with(Key.LIBRARY_SEARCH_PATHS, List.copyOf(directories));
    }

    /** Names directories to search for Vulkan, EGL and OpenCL manifests before the usual ones. */
    public DiscoverOptions withConfigSearchPaths(List<String> directories) {
        return with(Key.CONFIG_SEARCH_PATHS, List.copyOf(directories));
    }

    /** Narrows the driver to these uses; all of them by default. {@code libcuda} is always included. */
    public DiscoverOptions withCapabilities(Collection<Capability> wanted) {
        return with(Key.CAPABILITIES, Collections.unmodifiableSet(new TreeSet<>(wanted)));
    }

    /** Says whether the desktop driver's 32-bit libraries come too, as Steam and Wine need; false by default. */
    public DiscoverOptions withCompat32(boolean wanted) {
        return with(Key.COMPAT32, wanted);
    }

    /**
     * Chooses GPUs, each by an index, a {@code gpu:mig} pair or a UUID; or IMEX channels, by number. An empty list means
     * all. The ID {@code none}, alone, gives a device of that name with the desktop driver and no GPU.
     */
    public DiscoverOptions withDeviceIds(List<String> ids) {
        return with(Key.DEVICE_IDS, List.copyOf(ids));
    }

    /** Says what to mount besides the driver. */
    public DiscoverOptions withMounts(List<ExtraMount> mounts) {
        return with(
                        Key.MOUNTS,
                        mounts.stream().filter(mount -> !mount.isOptional()).toList())
                .with(
                        Key.OPTIONAL_MOUNTS,
                        mounts.stream().filter(ExtraMount::isOptional).toList());
    }

    /** Says where in a container the driver's files below each of these directories belong. */
    public DiscoverOptions withPathMap(Map<String, String> fromTo) {
        return with(Key.PATH_MAP, Collections.unmodifiableMap(new TreeMap<>(fromTo)));
    }

    /** Sets the timeout for a driver that is not ready yet, as {@code --wait} does. By default there is no wait. */
    public DiscoverOptions withPatience(Duration limit) {
        return with(Key.WAIT_TIMEOUT, limit);
    }

    /** Returns what {@link #withMode} set, or its default. */
    public Mode mode() {
        return values.get(Key.MODE);
    }

    /** Returns what {@link #withDriverRoot} set, or its default. */
    public String driverRoot() {
        return values.get(Key.DRIVER_ROOT);
    }

    /** Returns what {@link #withDevRoot} set. */
    public Optional<String> devRoot() {
        return values.find(Key.DEV_ROOT);
    }

    /** Returns what {@link #withCsvFiles} set, or its default. */
    public List<String> csvFiles() {
        return values.get(Key.CSV_FILES);
    }

    /** Returns the lists that {@link #withCsvText} and {@link #withLocalCsvFile} added, by name. */
    public Map<String, String> csvTexts() {
        return values.get(Key.CSV_TEXTS);
    }

    /** Returns what {@link #withCsvIgnorePatterns} set, or its default. */
    public List<String> csvIgnorePatterns() {
        return values.get(Key.CSV_IGNORE_PATTERNS);
    }

    /** Returns what {@link #withExcludes} set, or its default. */
    public List<String> excludes() {
        return values.get(Key.EXCLUDES);
    }

    /** Returns what {@link #withLibrarySearchPaths} set, or its default. */
    public List<String> librarySearchPaths() {
        return values.get(Key.LIBRARY_SEARCH_PATHS);
    }

    /** Returns what {@link #withConfigSearchPaths} set, or its default. */
    public List<String> configSearchPaths() {
        return values.get(Key.CONFIG_SEARCH_PATHS);
    }

    /** Returns what {@link #withCapabilities} set, or its default. */
    public Set<Capability> capabilities() {
        return values.get(Key.CAPABILITIES);
    }

    /** Returns what {@link #withCompat32} set, or its default. */
    public boolean compat32() {
        return values.get(Key.COMPAT32);
    }

    /** Returns what {@link #withDeviceIds} set, or its default. */
    public List<String> deviceIds() {
        return values.get(Key.DEVICE_IDS);
    }

    /** Returns what {@link #withMounts} set, with the optional ones last. */
    public List<ExtraMount> mounts() {
        return Lists.concat(values.get(Key.MOUNTS), values.get(Key.OPTIONAL_MOUNTS));
    }

    /** Returns what {@link #withPathMap} set, or its default. */
    public Map<String, String> pathMap() {
        return values.get(Key.PATH_MAP);
    }

    /** Returns what {@link #withPatience} set, or its default. */
    public Duration waitTimeout() {
        return values.get(Key.WAIT_TIMEOUT);
    }

    private <T> DiscoverOptions with(Key<T> key, T value) {
        return new DiscoverOptions(values.with(key, value));
    }

    /** Returns whether {@code other} sets the same options to the same values. To set a default is to set it. */
    @Override
    public boolean equals(Object other) {
        return other instanceof DiscoverOptions that && values.equals(that.values);
    }

    @Override
    public int hashCode() {
        return values.hashCode();
    }

    /** Returns the options that are set, for people to read. */
    @Override
    public String toString() {
        return "DiscoverOptions" + values;
    }
}
