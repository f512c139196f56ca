package dev.cdigen.internal.generate;

import dev.cdigen.internal.discover.Inventory;
import dev.cdigen.internal.finding.Findings;
import dev.cdigen.internal.host.ContainerPath;
import dev.cdigen.spec.ContainerEdits;

/** Mounts every path of the driver, and each library's name in one directory that {@code LD_LIBRARY_PATH} names. */
record EnvLoader(Inventory inventory, Findings findings) implements DriverLoader {
    /** Holds nothing but the driver, so that putting it first changes no other library. */
    private static final ContainerPath PRIVATE = ContainerPath.of("/usr/lib/nvidia-cdi");

    private static final String LIBRARY_PATH = "LD_LIBRARY_PATH=";

    @Override
    public ContainerEdits sharedEdits() {
        Layout layout = new Layout(inventory, findings);
        FileMounts.of(inventory, findings).forEach(layout::offer);
        layout.offerNames(PRIVATE, inventory.libraries());
        return Layout.mounting(layout.actions())
                .addEnv(LIBRARY_PATH + directories())
                .addEnv("TRITON_LIBCUDA_PATH=" + PRIVATE)
                .build();
    }

    /** Appends the driver's directories to the user's own library path. */
    @Override
    public String userVariable(String entry) {
        if (!entry.startsWith(LIBRARY_PATH)) {
            return entry;
        }
        return entry + (entry.endsWith("=") || entry.endsWith(":") ? "" : ":") + directories();
    }

    /** Returns the library path. Both word sizes can be on it, since a loader skips libraries of the other. */
    private String directories() {
        return PRIVATE + (inventory.libraries32().isEmpty() ? "" : ":" + Inventory.DIRECTORY_32);
    }
}
