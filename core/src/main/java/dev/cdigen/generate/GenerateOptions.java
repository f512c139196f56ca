package dev.cdigen.generate;

import static java.util.Objects.requireNonNull;

import dev.cdigen.discover.DiscoverOptions;
import dev.cdigen.internal.discover.Sources;
import dev.cdigen.spec.CdiVersion;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** How to make a spec. The options are immutable, and are checked when they are used. */
public final class GenerateOptions {
    private static final GenerateOptions DEFAULTS = new GenerateOptions(new Values());

    /** Changed only on a fresh copy, before the options that hold it exist. */
    private static final class Values {
        DiscoverOptions discovery = DiscoverOptions.defaults();
        Loader loader = Loader.MOUNTS;

        @Nullable
        String vendor;

        @Nullable
        String deviceClass;

        CdiVersion maxVersion = CdiVersion.V0_5_0;
        List<DeviceNaming> naming = List.of(DeviceNaming.INDEX, DeviceNaming.UUID);
        boolean allDevice = true;
        List<String> env = List.of();

        @Nullable
        String hookPath;

        @Nullable
        String ldconfigPath;

        @Nullable
        String preparedDirectory;

        Values copy() {
            Values copy = new Values();
            copy.discovery = discovery;
            copy.loader = loader;
            copy.vendor = vendor;
            copy.deviceClass = deviceClass;
            copy.maxVersion = maxVersion;
            copy.naming = naming;
            copy.allDevice = allDevice;
            copy.env = env;
            copy.hookPath = hookPath;
            copy.ldconfigPath = ldconfigPath;
            copy.preparedDirectory = preparedDirectory;
            return copy;
        }
    }

    private final Values values;

    private GenerateOptions(Values values) {
        this.values = values;
    }

    /** Returns the options that suit most hosts. */
    public static GenerateOptions defaults() {
        return DEFAULTS;
    }

    /** Says what to read from the host. */
    public GenerateOptions withDiscovery(DiscoverOptions options) {
        return with(copy -> copy.discovery = requireNonNull(options));
    }

    /** Says how programs find the libraries; {@link Loader#MOUNTS} by default. */
    public GenerateOptions withLoader(Loader loader) {
        return with(copy -> copy.loader = requireNonNull(loader));
    }

    /** Sets the first half of the spec's kind; by default the mode's, which for GPUs is {@code nvidia.com}. */
    public GenerateOptions withVendor(String vendor) {
        return with(copy -> copy.vendor = requireNonNull(vendor));
    }

    /** Sets the second half of the spec's kind; by default the mode's, which for GPUs is {@code gpu}. */
    public GenerateOptions withDeviceClass(String name) {
        return with(copy -> copy.deviceClass = requireNonNull(name));
    }

    /** Sets the highest version that the spec may need; by default 0.5.0, which every current engine reads. */
    public GenerateOptions withMaxVersion(CdiVersion version) {
        return with(copy -> copy.maxVersion = requireNonNull(version));
    }

    /** Says in which ways each device is named; by index and by UUID by default. */
    public GenerateOptions withNaming(List<DeviceNaming> ways) {
        return with(copy -> copy.naming = List.copyOf(ways));
    }

    /** Says whether there is a device {@code all}; true by default. */
    public GenerateOptions withAllDevice(boolean wanted) {
        return with(copy -> copy.allDevice = wanted);
    }

    /** Sets further {@code NAME=value} entries for the container's environment. They replace cdigen's own, except that {@link Loader#ENV} appends its directory to {@code LD_LIBRARY_PATH}. */
    public GenerateOptions withEnv(List<String> entries) {
        return with(copy -> copy.env = List.copyOf(entries));
    }

    /** Names the {@code nvidia-cdi-hook} or {@code nvidia-ctk} that hooks run; by default the host's. */
    public GenerateOptions withHookPath(String program) {
        return with(copy -> copy.hookPath = requireNonNull(program));
    }

    /** Names the host's {@code ldconfig} for the cache hook; by default the hook chooses. */
    public GenerateOptions withLdconfigPath(String program) {
        return with(copy -> copy.ldconfigPath = requireNonNull(program));
    }

    /**
     * Says where on the host {@link Loader#MERGE} keeps its files; {@code /var/lib/cdigen} by default. For a snapshot it
     * must be given, and the files are written at that path on this machine.
     */
    public GenerateOptions withPreparedDirectory(String path) {
        return with(copy -> copy.preparedDirectory = requireNonNull(path));
    }

    /** Returns what {@link #withDiscovery} set, or its default. */
    public DiscoverOptions discovery() {
        return values.discovery;
    }

    /** Returns what {@link #withLoader} set, or its default. */
    public Loader loader() {
        return values.loader;
    }

    /** Returns what {@link #withVendor} set, or its default. */
    public String vendor() {
        return Objects.requireNonNullElseGet(
                values.vendor, () -> Sources.kind(discovery().mode()).vendor());
    }

    /** Returns what {@link #withDeviceClass} set, or its default. */
    public String deviceClass() {
        return Objects.requireNonNullElseGet(
                values.deviceClass, () -> Sources.kind(discovery().mode()).deviceClass());
    }

    /** Returns what {@link #withMaxVersion} set, or its default. */
    public CdiVersion maxVersion() {
        return values.maxVersion;
    }

    /** Returns what {@link #withNaming} set, or its default. */
    public List<DeviceNaming> naming() {
        return values.naming;
    }

    /** Returns what {@link #withAllDevice} set, or its default. */
    public boolean allDevice() {
        return values.allDevice;
    }

    /** Returns what {@link #withEnv} set, or its default. */
    public List<String> env() {
        return values.env;
    }

    /** Returns what {@link #withHookPath} set. */
    public Optional<String> hookPath() {
        return Optional.ofNullable(values.hookPath);
    }

    /** Returns what {@link #withLdconfigPath} set. */
    public Optional<String> ldconfigPath() {
        return Optional.ofNullable(values.ldconfigPath);
    }

    /** Returns what {@link #withPreparedDirectory} set. */
    public Optional<String> preparedDirectory() {
        return Optional.ofNullable(values.preparedDirectory);
    }

    private GenerateOptions with(Consumer<Values> change) {
        Values copy = values.copy();
        change.accept(copy);
        return new GenerateOptions(copy);
    }
}
