package dev.cdigen.generate;

import dev.cdigen.discover.DiscoverOptions;
import dev.cdigen.internal.discover.Sources;
import dev.cdigen.internal.option.Key;
import dev.cdigen.internal.option.OptionAccess;
import dev.cdigen.internal.option.OptionValues;
import dev.cdigen.spec.CdiVersion;
import java.util.List;
import java.util.Optional;

/** How to make a spec. The options are immutable, and are checked when they are used. */
public final class GenerateOptions {
    static {
        OptionAccess.register(GenerateOptions.class, options -> options.values, GenerateOptions::new);
    }

    private final OptionValues values;

    private GenerateOptions(OptionValues values) {
        this.values = values.only(Key::shapesSpec);
    }

    /** Returns the options that suit most hosts. */
    public static GenerateOptions defaults() {
        return new GenerateOptions(OptionValues.NONE);
    }

    /** Says what to read from the host. */
    public GenerateOptions withDiscovery(DiscoverOptions options) {
        return new GenerateOptions(
                values.only(key -> key.scope() == Key.Scope.GENERATE).with(OptionAccess.valuesOf(options)));
    }

    /** Says how programs find the libraries; {@link Loader#MOUNTS} by default. */
    public GenerateOptions withLoader(Loader loader) {
        return with(Key.LOADER, loader);
    }

    /** Sets the first half of the spec's kind; by default the mode's, which for GPUs is {@code nvidia.com}. */
    public GenerateOptions withVendor(String vendor) {
        return with(Key.VENDOR, vendor);
    }

    /** Sets the second half of the spec's kind; by default the mode's, which for GPUs is {@code gpu}. */
    public GenerateOptions withDeviceClass(String name) {
        return with(Key.DEVICE_CLASS, name);
    }

    /** Sets the highest version that the spec may need; by default 0.5.0, which every current engine reads. */
    public GenerateOptions withMaxVersion(CdiVersion version) {
        return with(Key.MAX_VERSION, version);
    }

    /** Says in which ways each device is named; by index and by UUID by default. */
    public GenerateOptions withNaming(List<DeviceNaming> ways) {
        return with(Key.NAMING, List.copyOf(ways));
    }

    /** Says whether there is a device {@code all}; true by default. */
    public GenerateOptions withAllDevice(boolean wanted) {
        return with(Key.ALL_DEVICE, wanted);
    }

    /** Sets further {@code NAME=value} entries for the container's environment. They replace cdigen's own, except that {@link Loader#ENV} appends its directory to {@code LD_LIBRARY_PATH}. */
    public GenerateOptions withEnv(List<String> entries) {
        return with(Key.ENV, List.copyOf(entries));
    }

    /** Names the {@code nvidia-cdi-hook} or {@code nvidia-ctk} that hooks run; by default the host's. */
    public GenerateOptions withHookPath(String program) {
        return with(Key.HOOK_PATH, program);
    }

    /** Names the host's {@code ldconfig} for the cache hook; by default the hook chooses. */
    public GenerateOptions withLdconfigPath(String program) {
        return with(Key.LDCONFIG_PATH, program);
    }

    /**
     * Says where on the host {@link Loader#MERGE} keeps its files; {@code /var/lib/cdigen} by default. For a snapshot it
     * must be given, and the files are written at that path on this machine.
     */
    public GenerateOptions withPreparedDirectory(String path) {
        return with(Key.PREPARED_DIRECTORY, path);
    }

    /** Returns what {@link #withDiscovery} set, or its default. */
    public DiscoverOptions discovery() {
        return OptionAccess.with(DiscoverOptions.defaults(), values);
    }

    /** Returns what {@link #withLoader} set, or its default. */
    public Loader loader() {
        return values.get(Key.LOADER);
    }

    /** Returns what {@link #withVendor} set, or its default. */
    public String vendor() {
        return values.find(Key.VENDOR)
                .orElseGet(() -> Sources.kind(values.get(Key.MODE)).vendor());
    }

    /** Returns what {@link #withDeviceClass} set, or its default. */
    public String deviceClass() {
        return values.find(Key.DEVICE_CLASS)
                .orElseGet(() -> Sources.kind(values.get(Key.MODE)).deviceClass());
    }

    /** Returns what {@link #withMaxVersion} set, or its default. */
    public CdiVersion maxVersion() {
        return values.get(Key.MAX_VERSION);
    }

    /** Returns what {@link #withNaming} set, or its default. */
    public List<DeviceNaming> naming() {
        return values.get(Key.NAMING);
    }

    /** Returns what {@link #withAllDevice} set, or its default. */
    public boolean allDevice() {
        return values.get(Key.ALL_DEVICE);
    }

    /** Returns what {@link #withEnv} set, or its default. */
    public List<String> env() {
        return values.get(Key.ENV);
    }

    /** Returns what {@link #withHookPath} set. */
    public Optional<String> hookPath() {
        return values.find(Key.HOOK_PATH);
    }

    /** Returns what {@link #withLdconfigPath} set. */
    public Optional<String> ldconfigPath() {
        return values.find(Key.LDCONFIG_PATH);
    }

    /** Returns what {@link #withPreparedDirectory} set. */
    public Optional<String> preparedDirectory() {
        return values.find(Key.PREPARED_DIRECTORY);
    }

    private <T> GenerateOptions with(Key<T> key, T value) {
        return new GenerateOptions(values.with(key, value));
    }

    /** Returns whether {@code other} sets the same options to the same values. To set a default is to set it. */
    @Override
    public boolean equals(Object other) {
        return other instanceof GenerateOptions that && values.equals(that.values);
    }

    @Override
    public int hashCode() {
        return values.hashCode();
    }

    /** Returns the options that are set, for people to read. */
    @Override
    public String toString() {
        return "GenerateOptions" + values;
    }
}
