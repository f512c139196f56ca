package dev.cdigen.internal.discover;

import dev.cdigen.discover.Mode;
import dev.cdigen.internal.collect.Lists;
import dev.cdigen.internal.finding.Findings;
import dev.cdigen.internal.gpu.ProcDriver;
import dev.cdigen.internal.host.Glob;
import dev.cdigen.internal.host.GlobSet;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;

/**
 * The whole desktop driver as one device, without graphics, for containers that monitor GPUs or configure MIG.
 *
 * <p>The nodes are those of NVIDIA's toolkit 1.20.0, in {@code pkg/nvcdi/management.go}.
 */
final class ManagementSource implements Source {
    private static final List<String> NODES =
            List.of("/dev/nvidia*", "/dev/nvidia-caps/nvidia-cap*", "/dev/nvidia-caps-imex-channels/channel*");

    /** The nodes to leave out: they belong to other sources, or only to the fabric manager. */
    private static final GlobSet OTHERS = GlobSet.of("nvidia-fs*", "nvidia-nvswitch*", "nvidia-nvlink*");

    @Override
    public Mode mode() {
        return Mode.MANAGEMENT;
    }

    @Override
    public Kind kind() {
        return new Kind("management.nvidia.com", "gpu");
    }

    /** Looks for a {@code libcuda} of the kernel driver's version, which a Jetson with that driver lacks. */
    @Override
    public boolean appliesTo(HostView host) throws IOException {
        String libcuda = "libcuda.so." + ProcDriver.version(host.roots().host());
        return Lists.any(
                host.libraryDirectories().withLibcuda(),
                directory -> directory.list().contains(libcuda));
    }

    @Override
    public InventoryPart read(HostView host, Findings findings) throws IOException {
        DriverInstallation installation = new DriverInstallation(host, findings);
        DriverFiles files = installation.files(installation.loadedVersion());
        DeviceSelection.requireAll(host.options(), findings);
        List<DevNode> nodes = new ArrayList<>(new DiscreteGpus(host, findings).controlNodes());
        for (DevNode node : host.nodes(NODES)) {
            if (!OTHERS.matches(node.path().name()) && host.wants(node.path())) {
                nodes.add(node);
            }
        }
        if (nodes.stream()
                .noneMatch(node -> Glob.matches("nvidia[0-9]*", node.path().name()))) {
            host.requireNode("/dev/nvidia0", "nvidia-modprobe -c0", findings);
        }
        return InventoryPart.of(List.of(NodeDevice.all(nodes)), DriverClosure.of(host, files, findings));
    }
}
