package dev.cdigen.discover.internal;

import dev.cdigen.host.internal.HostPath;
import java.util.List;

/**
 * What either mode finds besides files.
 *
 * @param gpus the wanted devices
 * @param sharedNodes the nodes that all of them need
 * @param lists the Tegra lists that were read
 */
record Devices(List<Gpu> gpus, List<DevNode> sharedNodes, List<HostPath> lists) {}
