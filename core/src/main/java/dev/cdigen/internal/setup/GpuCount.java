package dev.cdigen.internal.setup;

import dev.cdigen.internal.discover.Inventory;
import dev.cdigen.internal.host.HostPath;
import dev.cdigen.internal.host.VisibleHost;
import java.io.IOException;

/** Counts a host's whole GPUs, whichever of them a spec offers. */
final class GpuCount {
    private GpuCount() {}

    /** An Orin's own GPU, and those of WSL, are on no PCI bus. */
    static int of(VisibleHost host, Inventory inventory) throws IOException {
        int onTheBus = host.peekList(HostPath.of("/proc/driver/nvidia/gpus")).size();
        return onTheBus > 0 ? onTheBus : inventory.gpus().size();
    }
}
