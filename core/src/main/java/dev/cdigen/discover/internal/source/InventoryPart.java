package dev.cdigen.discover.internal.source;

import dev.cdigen.discover.internal.DevNode;
import dev.cdigen.discover.internal.Gpu;
import dev.cdigen.host.internal.HostPath;
import java.util.List;

/**
 * What one {@link Source} finds. Any of it may be empty.
 *
 * @param gpus the wanted GPUs
 * @param sharedNodes the nodes that every device needs
 * @param files the files that every device needs
 * @param lists the Tegra lists that were read
 */
public record InventoryPart(List<Gpu> gpus, List<DevNode> sharedNodes, FileSet files, List<HostPath> lists) {}
