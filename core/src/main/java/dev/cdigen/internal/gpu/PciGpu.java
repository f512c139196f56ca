package dev.cdigen.internal.gpu;

import dev.cdigen.internal.host.GpuReport;
import dev.cdigen.internal.host.HostPath;
import dev.cdigen.internal.host.Machine;
import dev.cdigen.internal.host.Tree;
import dev.cdigen.internal.host.VisibleHost;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.nio.file.Path;
import java.util.Optional;
import java.util.OptionalInt;

/**
 * One physical GPU that the kernel driver has on the PCI bus. Of a GPU that the driver excludes, or whose files this
 * user may not read, only the address and what {@code /sys} says are known.
 *
 * @param address as {@code /sys} spells it, such as {@code 0000:3b:00.0}
 * @param uuid empty if unknown, as it is until the GPU has first been opened
 * @param minor the N of {@code /dev/nvidiaN}; -1 if unknown
 * @param numaNode absent on a host without NUMA
 */
public record PciGpu(String address, String uuid, int minor, OptionalInt numaNode, boolean healthy) {
    /**
     * Every register of a device that is gone reads as all ones, and so do the six bits of its link width (Linux,
     * {@code current_link_width_show} in {@code drivers/pci/pci-sysfs.c}).
     */
    private static final String NO_LINK = "63";

    private static final HostPath DEVICES = HostPath.of("/sys/bus/pci/devices");

    static PciGpu read(VisibleHost host, String address) throws IOException {
        Optional<GpuReport.Card> card = ProcDriver.card(address, host.peekText(ProcDriver.information(address)));
        int minor = card.map(GpuReport.Card::minor).orElse(-1);
        int numaNode = GpuReport.number(attribute(host, address, "numa_node"));
        return new PciGpu(
                address,
                card.map(GpuReport.Card::uuid).orElse(""),
                minor,
                numaNode < 0 ? OptionalInt.empty() : OptionalInt.of(numaNode),
                isHealthy(host, address));
    }

    /**
     * Returns whether a GPU still answers on the PCI bus. The driver logs one that does not as Xid 79, and goes on listing
     * it. This is the one such check, so that setup, the doctor and the device plugin agree.
     */
    static boolean isHealthy(VisibleHost host, String address) throws IOException {
        // A suspended GPU has no link either, and newer kernels would wake it to read the width.
        boolean awake = attribute(host, address, "power/runtime_status").equals("active");
        return !awake || !attribute(host, address, "current_link_width").equals(NO_LINK);
    }

    public static boolean isSuspended(VisibleHost host, String address) throws IOException {
        return attribute(host, address, "power/runtime_status").equals("suspended");
    }

    /**
     * Returns a text that changes whenever the GPU is bound to its driver again; empty while it is not bound. It is the
     * inode number of the link that each binding makes.
     */
    public static String binding(Machine machine, String address) {
        try {
            Optional<Path> link = new Tree(machine)
                    .findEntry(DEVICES.append(address).append("driver"))
                    .flatMap(entry -> machine.localPath(entry.path()));
            return link.isEmpty()
                    ? ""
                    : Files.getAttribute(link.get(), "unix:ino", LinkOption.NOFOLLOW_LINKS)
                            .toString();
        } catch (IOException unboundMeanwhile) {
            return "";
        }
    }

    /** Returns the text of a PCI device's file in {@code /sys}; empty if there is none. */
    public static String attribute(VisibleHost host, String address, String name) throws IOException {
        return host.peekText(DEVICES.append(address).append(name)).strip();
    }
}
