package dev.cdigen.internal.ldso;

import dev.cdigen.finding.Code;
import dev.cdigen.finding.Finding;
import dev.cdigen.generate.Loader;
import dev.cdigen.internal.elf.DriverVersion;
import dev.cdigen.internal.host.HostPath;
import dev.cdigen.internal.host.Resolved;
import java.io.IOException;
import java.util.Optional;

/** An image's CUDA forward-compatibility driver: a {@code libcuda} that is meant to replace the host's older one. */
record CompatDriver(Optional<HostPath> inUse, Optional<HostPath> unused) {
    private static final String LIBCUDA = "libcuda.so.1";
    private static final HostPath USUAL = HostPath.of("/usr/local/cuda/compat").append(LIBCUDA);

    static CompatDriver of(LdSo loader) throws IOException {
        ContainerFiles view = loader.view();
        Optional<HostPath> mounted = view.findMounted(LIBCUDA);
        Optional<LoadedFile> loaded = loader.find(LIBCUDA);
        if (mounted.isEmpty() || loaded.isEmpty()) {
            return new CompatDriver(Optional.empty(), Optional.empty());
        }
        HostPath hostLibcuda =
                view.source(view.place(mounted.get()).orElse(mounted.get())).path();
        HostPath real = loaded.get().real();
        if (loaded.get().source().fromHost()) {
            Optional<HostPath> usual = view.tree().findFile(USUAL).map(Resolved::path);
            return new CompatDriver(
                    Optional.empty(),
                    usual.filter(file -> compare(file, hostLibcuda).orElse(0) > 0));
        }
        // A Jetson's libcuda has no version in its name, so it counts as intended only if LD_LIBRARY_PATH selects it.
        boolean chosen =
                loader.searchPath().libraryPath().contains(loaded.get().path().parent());
        boolean fits = real.toString().contains("/compat")
                && compare(real, hostLibcuda).map(order -> order >= 0).orElse(chosen);
        return new CompatDriver(Optional.of(real).filter(file -> fits), Optional.empty());
    }

    private static Optional<Integer> compare(HostPath libcuda, HostPath other) {
        return DriverVersion.ofLibcuda(libcuda.name())
                .flatMap(version -> DriverVersion.ofLibcuda(other.name()).map(version::compareTo));
    }

    /** Returns whether {@code file} belongs to a compat driver that is meant to override the host's. */
    boolean provides(LoadedFile file) {
        return inUse.map(HostPath::parent).equals(Optional.of(file.real().parent()));
    }

    /** Returns a note if the image has a compat driver, saying whether programs load it. */
    Optional<Finding> note(String location) {
        return inUse.map(file -> Code.IMAGE_COMPAT_DRIVER.at(
                        location,
                        "programs get the image's compat driver " + file + ", which not every GPU supports",
                        "if CUDA fails with error 803 or 804, remove it from the image"))
                .or(() -> unused.map(file -> Code.IMAGE_COMPAT_DRIVER.at(
                        location,
                        "the image's compat driver " + file + " is newer than the host's, but is not used",
                        "on a data-centre GPU, " + ImageComparison.useLoader(Loader.MERGE) + ", or add "
                                + USUAL.parent() + " to LD_LIBRARY_PATH")));
    }
}
