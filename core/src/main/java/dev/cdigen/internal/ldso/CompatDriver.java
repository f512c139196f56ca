package dev.cdigen.internal.ldso;

import dev.cdigen.finding.Code;
import dev.cdigen.finding.Finding;
import dev.cdigen.internal.elf.DriverVersion;
import dev.cdigen.internal.elf.LoaderAdvice;
import dev.cdigen.internal.host.HostPath;
import dev.cdigen.internal.host.Resolved;
import java.io.IOException;
import java.util.Optional;

/** An image's forward-compatible driver: a {@code libcuda} that is meant to take the place of an older one of the host. */
final class CompatDriver {
    private static final String LIBCUDA = "libcuda.so.1";
    private static final HostPath USUAL = HostPath.of("/usr/local/cuda/compat").append(LIBCUDA);

    private final Optional<HostPath> inUse;
    private final Optional<HostPath> passedOver;

    private CompatDriver(Optional<HostPath> inUse, Optional<HostPath> passedOver) {
        this.inUse = inUse;
        this.passedOver = passedOver;
    }

    static CompatDriver of(LdSo loader) throws IOException {
        ContainerFiles view = loader.view();
        Optional<HostPath> mounted = MountedFiles.find(view, LIBCUDA);
        Optional<LoadedFile> loaded = loader.find(LIBCUDA);
        if (mounted.isEmpty() || loaded.isEmpty()) {
            return new CompatDriver(Optional.empty(), Optional.empty());
        }
        HostPath hosts =
                view.source(view.place(mounted.get()).orElse(mounted.get())).path();
        HostPath real = loaded.get().real();
        if (loaded.get().source().fromHost()) {
            Optional<HostPath> usual = view.tree().findFile(USUAL).map(Resolved::path);
            return new CompatDriver(
                    Optional.empty(), usual.filter(file -> compare(file, hosts).orElse(0) > 0));
        }
        // A Jetson's file names tell no version, so there it is the user's choice that counts.
        boolean chosen =
                loader.searchPath().libraryPath().contains(loaded.get().path().parent());
        boolean fits = real.toString().contains("/compat")
                && compare(real, hosts).map(order -> order >= 0).orElse(chosen);
        return new CompatDriver(Optional.of(real).filter(file -> fits), Optional.empty());
    }

    private static Optional<Integer> compare(HostPath libcuda, HostPath other) {
        return DriverVersion.ofLibcuda(libcuda.name())
                .flatMap(version -> DriverVersion.ofLibcuda(other.name()).map(version::compareTo));
    }

    /** Returns whether {@code file} is part of a compat driver that rightly wins over the host's. */
    boolean provides(LoadedFile file) {
        return inUse.map(HostPath::parent).equals(Optional.of(file.real().parent()));
    }

    /** Says that there is one, and whether programs get it. */
    Optional<Finding> note(String location) {
        return inUse.map(file -> Code.IMAGE_COMPAT_DRIVER.at(
                        location,
                        "programs get the image's compat driver " + file + ", which not every GPU supports",
                        "if CUDA fails with error 803 or 804, remove it from the image"))
                .or(() -> passedOver.map(file -> Code.IMAGE_COMPAT_DRIVER.at(
                        location,
                        "the image's compat driver " + file + " is newer than the host's, but is not used",
                        "on a data-centre GPU, " + LoaderAdvice.MERGE.text() + ", or add " + USUAL.parent()
                                + " to LD_LIBRARY_PATH")));
    }
}
