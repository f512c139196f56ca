package dev.cdigen.kubernetes;

import dev.cdigen.discover.DiscoverOptions;
import dev.cdigen.internal.host.ContainerPath;
import dev.cdigen.spec.Spec;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/** What goes into a {@link NodeBundle}. */
public final class BundleOptions {
    /** One of the caller's own files, which is looked at when the bundle is collected. */
    interface Extra {
        Member member() throws IOException;
    }

    private final DiscoverOptions discovery;
    private final boolean toolkit;
    private final Optional<Path> specFile;
    private final Optional<Spec> spec;
    private final List<Extra> extras;

    private BundleOptions(
            DiscoverOptions discovery,
            boolean toolkit,
            Optional<Path> specFile,
            Optional<Spec> spec,
            List<Extra> extras) {
        this.discovery = discovery;
        this.toolkit = toolkit;
        this.specFile = specFile;
        this.spec = spec;
        this.extras = extras;
    }

    /** Returns the options for the driver's files and lists that {@code discovery} finds, and nothing else. */
    public static BundleOptions of(DiscoverOptions discovery) {
        return new BundleOptions(discovery, false, Optional.empty(), Optional.empty(), List.of());
    }

    /** Returns these options with NVIDIA's runtime programs and their {@code config.toml}, corrected for the node. */
    public BundleOptions withToolkit(boolean wanted) {
        return new BundleOptions(discovery, wanted, specFile, spec, extras);
    }

    /**
     * Returns these options with the spec in the local {@code file}, whatever it mounts, and a {@code config.toml} that
     * puts NVIDIA's runtime in CDI mode.
     */
    public BundleOptions withSpec(Path file) {
        return new BundleOptions(discovery, toolkit, Optional.of(file), Optional.empty(), extras);
    }

    /**
     * Returns these options with {@code generated} as {@code /etc/cdi/nvidia.json}, and whatever it mounts. This is
     * all that containerd needs, so no {@code config.toml} comes with it.
     */
    public BundleOptions withGeneratedSpec(Spec generated) {
        return new BundleOptions(discovery, toolkit, Optional.empty(), Optional.of(generated), extras);
    }

    /**
     * Returns these options with a copy of the local regular {@code file} at {@code pathInNode}.
     *
     * @throws IllegalArgumentException if {@code pathInNode} is not absolute
     */
    public BundleOptions withFile(String pathInNode, Path file) {
        ContainerPath path = ContainerPath.of(pathInNode);
        return with(() -> Member.copy(path, file));
    }

    /**
     * Returns these options with a file at {@code pathInNode}: a program, if {@code text} starts with {@code #!}.
     *
     * @throws IllegalArgumentException if {@code pathInNode} is not absolute
     */
    public BundleOptions withText(String pathInNode, String text) {
        Member member = Member.written(ContainerPath.of(pathInNode), text.startsWith("#!") ? 0755 : 0644, text);
        return with(() -> member);
    }

    private BundleOptions with(Extra extra) {
        return new BundleOptions(
                discovery,
                toolkit,
                specFile,
                spec,
                Stream.concat(extras.stream(), Stream.of(extra)).toList());
    }

    DiscoverOptions discovery() {
        return discovery;
    }

    boolean toolkit() {
        return toolkit;
    }

    Optional<Path> specFile() {
        return specFile;
    }

    Optional<Spec> generatedSpec() {
        return spec;
    }

    List<Extra> extras() {
        return extras;
    }
}
