package dev.cdigen.internal.gpu;

import dev.cdigen.internal.collect.Lists;
import dev.cdigen.internal.host.Machine;
import dev.cdigen.internal.host.VisibleHost;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;

/**
 * The GPUs that the kernel driver has on the PCI bus, whichever of them a spec offers. An Orin's own GPU and those of
 * WSL are on no PCI bus, so the counts take the number that discovery found, for a host that has none here.
 *
 * @param all in PCI order
 */
public record PciGpus(List<PciGpu> all) {
    public static final PciGpus NONE = new PciGpus(List.of());

    public static PciGpus read(VisibleHost host) throws IOException {
        List<PciGpu> gpus = new ArrayList<>();
        for (String address : host.peekList(ProcDriver.GPUS)) {
            gpus.add(PciGpu.read(host, address));
        }
        gpus.sort(Comparator.comparing(PciGpu::address, ProcDriver.PCI_ORDER));
        return new PciGpus(List.copyOf(gpus));
    }

    public List<PciGpu> failed() {
        return Lists.filter(all, gpu -> !gpu.healthy());
    }

    /** Returns how many GPUs the host has, failed ones included. */
    public int installedCount(int discovered) {
        return all.isEmpty() ? discovered : all.size();
    }

    /** Returns how many GPUs the host has in working order. */
    public int healthyCount(int discovered) {
        return installedCount(discovered) - failed().size();
    }

    /**
     * Checks the GPUs' health again. It has to be polled, because a file in {@code /sys} keeps its time when its value
     * changes. {@code /proc} is not read again, since that wakes a suspended GPU.
     */
    public boolean hasHealthChanged(Machine machine) throws IOException {
        VisibleHost now = new VisibleHost(machine);
        return Lists.any(all, gpu -> PciGpu.isHealthy(now, gpu.address()) != gpu.healthy());
    }
}
