package dev.cdigen.internal.gpu;

import dev.cdigen.internal.host.VisibleHost;
import java.io.IOException;

/** Whether a GPU works. This is the one health check, so that setup, the doctor and the device plugin agree. */
public enum Health {
    HEALTHY,
    /** The GPU no longer answers on the PCI bus. The driver logs that as Xid 79, and still lists the GPU. */
    OFF_THE_BUS;

    /**
     * Every register of a device that is gone reads as all ones, and so do the six bits of its link width (Linux,
     * {@code current_link_width_show} in {@code drivers/pci/pci-sysfs.c}).
     */
    private static final String NO_LINK = "63";

    static Health read(VisibleHost host, String address) throws IOException {
        // A suspended GPU has no link either, and newer kernels would wake it to read the width.
        boolean awake =
                PciGpu.pciAttribute(host, address, "power/runtime_status").equals("active");
        return awake && PciGpu.pciAttribute(host, address, "current_link_width").equals(NO_LINK)
                ? OFF_THE_BUS
                : HEALTHY;
    }
}
