package dev.cdigen.internal.doctor;

import dev.cdigen.internal.host.HostPath;
import dev.cdigen.internal.host.VisibleHost;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;

/**
 * The GPUs that the kernel driver has on the PCI bus, by address. Neither a GPU nor a program is asked.
 *
 * @param fallen those among them that no longer answer
 */
public record GpuBus(List<String> addresses, List<String> fallen) {
    /** A device that is gone answers every read with all bits set, which the kernel shows as this width. */
    private static final String NO_LINK = "63";

    static GpuBus read(VisibleHost host) throws IOException {
        List<String> addresses = host.peekList(HostPath.of("/proc/driver/nvidia/gpus"));
        List<String> fallen = new ArrayList<>();
        for (String address : addresses) {
            HostPath device = HostPath.of("/sys/bus/pci/devices").append(address);
            // A laptop's GPU that sleeps has no link either.
            if (host.peekText(device.append("power/runtime_status")).strip().equals("active")
                    && host.peekText(device.append("current_link_width"))
                            .strip()
                            .equals(NO_LINK)) {
                fallen.add(address);
            }
        }
        return new GpuBus(addresses, fallen);
    }
}
