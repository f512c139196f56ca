package dev.cdigen.internal.plugin;

import dev.cdigen.kubelet.GpuOffer;
import java.util.List;
import java.util.OptionalInt;

/**
 * A GPU or MIG device that is on offer.
 *
 * @param address its GPU's PCI address; empty if it has none
 * @param wholeGpu false for a MIG device, which cannot use NVLink
 * @param replicas what the kubelet knows it as; at least one
 */
record OfferedDevice(String resource, String address, boolean wholeGpu, List<GpuOffer.Unit> replicas) {
    OptionalInt numaNode() {
        return replicas.get(0).numaNode();
    }
}
