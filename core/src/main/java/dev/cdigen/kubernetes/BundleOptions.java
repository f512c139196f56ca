package dev.cdigen.kubernetes;

import dev.cdigen.discover.DiscoverOptions;
import java.nio.file.Path;
import java.util.Optional;

/** What goes into a {@link NodeBundle}. */
public final class BundleOptions {
    private final DiscoverOptions discovery;
    private final boolean toolkit;
    private final Optional<Path> spec;

    private BundleOptions(DiscoverOptions discovery, boolean toolkit, Optional<Path> spec) {
        this.discovery = discovery;
        this.toolkit = toolkit;
        this.spec = spec;
    }

    /** Returns the options for the driver's files and lists that {@code discovery} finds, and nothing else. */
    public static BundleOptions of(DiscoverOptions discovery) {
        return new BundleOptions(discovery, false, Optional.empty());
    }

    /** Returns these options with NVIDIA's runtime programs and their {@code config.toml}, corrected for the node. */
    public BundleOptions withToolkit(boolean wanted) {
        return new BundleOptions(discovery, wanted, spec);
    }

    /**
     * Returns these options with the spec in the local {@code file}, whatever it mounts, and a {@code config.toml} that
     * puts NVIDIA's runtime in CDI mode.
     */
    public BundleOptions withSpec(Path file) {
        return new BundleOptions(discovery, toolkit, Optional.of(file));
    }

    DiscoverOptions discovery() {
        return discovery;
    }

    boolean toolkit() {
        return toolkit;
    }

    Optional<Path> spec() {
        return spec;
    }
}
