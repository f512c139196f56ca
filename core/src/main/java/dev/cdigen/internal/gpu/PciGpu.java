package dev.cdigen.internal.gpu;

import dev.cdigen.internal.host.GpuReport;
import dev.cdigen.internal.host.HostPath;
import dev.cdigen.internal.host.VisibleHost;
import java.io.IOException;
import java.util.List;
import java.util.Optional;
import java.util.OptionalInt;

/**
 * One physical GPU that the kernel driver has on the PCI bus. Of a GPU that the driver excludes, or whose files this
 * user may not read, only the address and what {@code /sys} says are known.
 *
 * @param address as {@code /sys} spells it, such as {@code 0000:3b:00.0}
 * @param uuid empty if unknown, as it is until the GPU has first been opened
 * @param model empty if unknown
 * @param minor the N of {@code /dev/nvidiaN}; -1 if unknown
 * @param numaNode absent on a host without NUMA
 * @param migInstances the IDs of its MIG GPU instances, in rising order; none if it is not divided
 */
public record PciGpu(
        String address,
        String uuid,
        String model,
        int minor,
        OptionalInt numaNode,
        List<Integer> migInstances,
        Health health) {
    static PciGpu read(VisibleHost host, String address) throws IOException {
        Optional<GpuReport.Card> card = ProcDriver.card(address, host.peekText(ProcDriver.information(address)));
        int minor = card.map(GpuReport.Card::minor).orElse(-1);
        int numaNode = GpuReport.number(pciAttribute(host, address, "numa_node"));
        List<Integer> migInstances = host.peekList(ProcDriver.CAPABILITIES.append("gpu" + minor + "/mig")).stream()
                .filter(name -> name.startsWith("gi"))
                .map(name -> GpuReport.number(name.substring("gi".length())))
                .sorted()
                .toList();
        return new PciGpu(
                address,
                card.map(GpuReport.Card::uuid).orElse(""),
                card.map(GpuReport.Card::name).orElse(""),
                minor,
                numaNode < 0 ? OptionalInt.empty() : OptionalInt.of(numaNode),
                migInstances,
                Health.read(host, address));
    }

    static String pciAttribute(VisibleHost host, String address, String name) throws IOException {
        return host.peekText(HostPath.of("/sys/bus/pci/devices").append(address).append(name))
                .strip();
    }
}
