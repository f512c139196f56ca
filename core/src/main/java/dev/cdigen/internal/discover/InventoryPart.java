package dev.cdigen.internal.discover;

import dev.cdigen.internal.host.HostPath;
import java.util.List;

/**
 * What one {@link Source} finds. Any of it may be empty.
 *
 * @param gpus the wanted GPUs
 * @param devices the wanted devices that are not one GPU
 * @param sharedNodes the nodes that every device needs
 * @param files the files that every device needs
 * @param lists the Tegra lists that were read
 */
record InventoryPart(
        List<Gpu> gpus, List<NodeDevice> devices, List<DevNode> sharedNodes, FileSet files, List<HostPath> lists) {
    /** Returns the part of a source that has no per-GPU devices. */
    static InventoryPart of(List<NodeDevice> devices, FileSet files) {
        return new InventoryPart(List.of(), devices, List.of(), files, List.of());
    }
}
