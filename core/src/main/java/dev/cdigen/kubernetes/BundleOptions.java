package dev.cdigen.kubernetes;

import dev.cdigen.discover.DiscoverOptions;
import dev.cdigen.internal.bundle.BundleRequest;
import dev.cdigen.spec.Spec;
import java.nio.file.Path;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** What goes into a {@link NodeBundle}. */
public final class BundleOptions {
    private final BundleRequest request;

    private BundleOptions(DiscoverOptions discovery, boolean toolkit, Optional<Path> specFile, Optional<Spec> spec) {
        this.request = new BundleRequest(discovery, toolkit, specFile, spec);
    }

    /** Returns the options for the driver's files and lists that {@code discovery} finds, and nothing else. */
    public static BundleOptions of(DiscoverOptions discovery) {
        return new BundleOptions(discovery, false, Optional.empty(), Optional.empty());
    }

    /** Returns these options with NVIDIA's runtime programs and their {@code config.toml}, corrected for the node. */
    public BundleOptions withToolkit(boolean wanted) {
        return new BundleOptions(request.discovery(), wanted, request.specFile(), request.generatedSpec());
    }

    /**
     * Returns these options with the spec in the local {@code file}, whatever it mounts, and a {@code config.toml} that
     * puts NVIDIA's runtime in CDI mode. Without the toolkit, cdigen's runtime and its table come too.
     */
    public BundleOptions withSpec(Path file) {
        return new BundleOptions(request.discovery(), request.toolkit(), Optional.of(file), Optional.empty());
    }

    /**
     * Returns these options with {@code generated} as {@code /etc/cdi/nvidia.json}, and whatever it mounts. Without the
     * toolkit, cdigen's runtime and its table come with it, and no {@code config.toml}.
     */
    public BundleOptions withGeneratedSpec(Spec generated) {
        return new BundleOptions(request.discovery(), request.toolkit(), Optional.empty(), Optional.of(generated));
    }

    BundleRequest request() {
        return request;
    }

    @Override
    public boolean equals(@Nullable Object other) {
        return other instanceof BundleOptions options && request.equals(options.request);
    }

    @Override
    public int hashCode() {
        return request.hashCode();
    }

    @Override
    public String toString() {
        return "BundleOptions[discovery=" + request.discovery() + ", toolkit=" + request.toolkit()
                + request.specFile().map(file -> ", spec=" + file).orElse("")
                + request.generatedSpec()
                        .map(spec -> ", generatedSpec=" + spec.kind())
                        .orElse("") + "]";
    }
}
