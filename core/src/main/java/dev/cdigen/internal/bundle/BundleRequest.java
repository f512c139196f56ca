package dev.cdigen.internal.bundle;

import dev.cdigen.discover.DiscoverOptions;
import dev.cdigen.spec.Spec;
import java.nio.file.Path;
import java.util.Optional;

/**
 * What to pack besides the driver's files.
 *
 * @param toolkit whether to add NVIDIA's runtime programs; without them a spec comes with cdigen's runtime
 * @param specFile a local spec to add, with a config that puts NVIDIA's runtime in CDI mode
 * @param generatedSpec a spec to add with no such config; not used if there is a {@code specFile}
 */
public record BundleRequest(
        DiscoverOptions discovery, boolean toolkit, Optional<Path> specFile, Optional<Spec> generatedSpec) {}
