package dev.cdigen.generate;

import static java.util.Objects.requireNonNull;

import dev.cdigen.discover.DiscoverOptions;
import dev.cdigen.spec.CdiVersion;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** How to make a spec. */
public final class GenerateOptions {
    private static final GenerateOptions DEFAULTS = builder().build();

    private final DiscoverOptions discovery;
    private final Loader loader;
    private final String vendor;
    private final String deviceClass;
    private final CdiVersion maxVersion;
    private final List<DeviceNaming> naming;
    private final boolean allDevice;
    private final List<String> env;
    private final @Nullable String hookPath;
    private final @Nullable String ldconfigPath;

    private GenerateOptions(Builder builder) {
        discovery = builder.discovery;
        loader = builder.loader;
        vendor = builder.vendor;
        deviceClass = builder.deviceClass;
        maxVersion = builder.maxVersion;
        naming = builder.naming;
        allDevice = builder.allDevice;
        env = builder.env;
        hookPath = builder.hookPath;
        ldconfigPath = builder.ldconfigPath;
    }

    /** Returns the options of a plain {@code cdi generate}. */
    public static GenerateOptions defaults() {
        return DEFAULTS;
    }

    /** Returns a builder that starts from the defaults. */
    public static Builder builder() {
        return new Builder();
    }

    /** Returns a builder that starts from these options. */
    public Builder toBuilder() {
        Builder builder = builder()
                .discovery(discovery)
                .loader(loader)
                .vendor(vendor)
                .deviceClass(deviceClass)
                .maxVersion(maxVersion)
                .naming(naming)
                .allDevice(allDevice)
                .env(env);
        builder.hookPath = hookPath;
        builder.ldconfigPath = ldconfigPath;
        return builder;
    }

    /** Returns what to read from the host. */
    public DiscoverOptions discovery() {
        return discovery;
    }

    /** Returns how programs find the libraries; {@link Loader#MOUNTS} by default. */
    public Loader loader() {
        return loader;
    }

    /** Returns the first half of the spec's kind; {@code nvidia.com} by default. */
    public String vendor() {
        return vendor;
    }

    /** Returns the second half of the spec's kind; {@code gpu} by default. */
    public String deviceClass() {
        return deviceClass;
    }

    /** Returns the highest version that the spec may need; by default 0.5.0, which every current engine reads. */
    public CdiVersion maxVersion() {
        return maxVersion;
    }

    /** Returns the ways in which each device is named; by index and by UUID by default. */
    public List<DeviceNaming> naming() {
        return naming;
    }

    /** Returns whether there is a device {@code all}; true by default. */
    public boolean allDevice() {
        return allDevice;
    }

    /** Returns further {@code NAME=value} entries for the container's environment. They replace cdigen's own, except that {@link Loader#ENV} appends its directory to {@code LD_LIBRARY_PATH}. */
    public List<String> env() {
        return env;
    }

    /** Returns the {@code nvidia-cdi-hook} or {@code nvidia-ctk} that hooks run; by default the host's. */
    public Optional<String> hookPath() {
        return Optional.ofNullable(hookPath);
    }

    /** Returns the host's {@code ldconfig} for the cache hook; by default the hook chooses. */
    public Optional<String> ldconfigPath() {
        return Optional.ofNullable(ldconfigPath);
    }

    /** Sets the options one by one. The method of the same name in {@link GenerateOptions} explains each. */
    public static final class Builder {
        private DiscoverOptions discovery = DiscoverOptions.defaults();
        private Loader loader = Loader.MOUNTS;
        private String vendor = "nvidia.com";
        private String deviceClass = "gpu";
        private CdiVersion maxVersion = CdiVersion.V0_5_0;
        private List<DeviceNaming> naming = List.of(DeviceNaming.INDEX, DeviceNaming.UUID);
        private boolean allDevice = true;
        private List<String> env = List.of();
        private @Nullable String hookPath;
        private @Nullable String ldconfigPath;

        private Builder() {}

        /** Sets {@link GenerateOptions#discovery}. */
        public Builder discovery(DiscoverOptions options) {
            discovery = requireNonNull(options);
            return this;
        }

        /** Sets {@link GenerateOptions#loader}. */
        public Builder loader(Loader loader) {
            this.loader = requireNonNull(loader);
            return this;
        }

        /** Sets {@link GenerateOptions#vendor}. */
        public Builder vendor(String vendor) {
            this.vendor = requireNonNull(vendor);
            return this;
        }

        /** Sets {@link GenerateOptions#deviceClass}. */
        public Builder deviceClass(String name) {
            deviceClass = requireNonNull(name);
            return this;
        }

        /** Sets {@link GenerateOptions#maxVersion}. */
        public Builder maxVersion(CdiVersion version) {
            maxVersion = requireNonNull(version);
            return this;
        }

        /** Sets {@link GenerateOptions#naming}. */
        public Builder naming(List<DeviceNaming> ways) {
            naming = List.copyOf(ways);
            return this;
        }

        /** Sets {@link GenerateOptions#allDevice}. */
        public Builder allDevice(boolean wanted) {
            allDevice = wanted;
            return this;
        }

        /** Sets {@link GenerateOptions#env}. */
        public Builder env(List<String> entries) {
            env = List.copyOf(entries);
            return this;
        }

        /** Sets {@link GenerateOptions#hookPath}. */
        public Builder hookPath(String program) {
            hookPath = requireNonNull(program);
            return this;
        }

        /** Sets {@link GenerateOptions#ldconfigPath}. */
        public Builder ldconfigPath(String program) {
            ldconfigPath = requireNonNull(program);
            return this;
        }

        /** Returns the options. They are checked when they are used. */
        public GenerateOptions build() {
            return new GenerateOptions(this);
        }
    }
}
