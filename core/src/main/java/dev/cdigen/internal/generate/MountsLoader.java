package dev.cdigen.internal.generate;

import dev.cdigen.internal.collect.Lists;
import dev.cdigen.internal.discover.DriverLibrary;
import dev.cdigen.internal.discover.Inventory;
import dev.cdigen.internal.finding.Findings;
import dev.cdigen.internal.host.ContainerPath;
import dev.cdigen.spec.ContainerEdits;
import java.util.List;

/** Mounts every path of the driver, and each library's name where a loader looks. It runs no hook. */
record MountsLoader(Inventory inventory, Findings findings) implements DriverLoader {
    /** Red Hat's loader looks here. Not {@code /usr/lib64}: Arch has a link there that some builds of crun refuse. */
    private static final ContainerPath LIB64 = ContainerPath.of("/lib64");

    /** Debian's, Arch's and musl's loaders look here. */
    private static final ContainerPath USR_LIB = ContainerPath.of("/usr/lib");

    /** CUDA's images have this in {@code LD_LIBRARY_PATH}, ahead of any stub or compat driver in their cache. */
    private static final ContainerPath CUDA_IMAGES = ContainerPath.of("/usr/local/nvidia/lib64");

    @Override
    public ContainerEdits sharedEdits() {
        Layout layout = new Layout(inventory, findings);
        FileMounts.of(inventory, findings).forEach(layout::offer);
        layout.offerNames(LIB64, inventory.libraries());
        layout.offerNames(USR_LIB, inventory.libraries());
        List<DriverLibrary> mayBeInImage = Lists.filter(inventory.libraries(), DriverLibrary::mayBeInImage);
        // Debian looks in the triplet's directory first, and that is where an image's stale copy would be.
        layout.offerNames(USR_LIB.append(inventory.triplet()), mayBeInImage);
        layout.offerNames(CUDA_IMAGES, mayBeInImage);
        // These are Debian's and Arch's 32-bit directories. Red Hat's is /usr/lib, which the 64-bit names occupy.
        layout.offerNames(USR_LIB.append("i386-linux-gnu"), inventory.libraries32());
        layout.offerNames(ContainerPath.of("/usr/lib32"), inventory.libraries32());
        // Set the variable because Triton, and so torch.compile, otherwise finds libcuda only through ldconfig -p.
        return Layout.mounting(layout.actions())
                .addEnv("TRITON_LIBCUDA_PATH=" + LIB64)
                .build();
    }
}
