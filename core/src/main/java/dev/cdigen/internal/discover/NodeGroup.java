package dev.cdigen.internal.discover;

import dev.cdigen.discover.Mode;
import dev.cdigen.finding.CdiException;
import dev.cdigen.finding.Code;
import dev.cdigen.internal.finding.Advice;
import dev.cdigen.internal.finding.Findings;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;

/**
 * A source whose one device, {@code all}, is a group of nodes.
 *
 * <p>The groups are those of NVIDIA's toolkit 1.20.0, in {@code internal/discover}: {@code gds.go}, {@code mofed.go},
 * {@code gdrcopy.go} and {@code nvswitch.go}.
 *
 * @param mode the mode, whose name is also the class of its kind
 * @param fix how to create the nodes
 * @param nodes patterns, of which the first must match: the others alone are of no use
 * @param files mounted if the host has them, sorted
 */
record NodeGroup(Mode mode, String fix, List<String> nodes, List<String> files) implements Source {
    static final NodeGroup GDS = new NodeGroup(
            Mode.GDS,
            "load its driver" + Advice.asRoot("modprobe nvidia_fs"),
            List.of("/dev/nvidia-fs*"),
            List.of("/etc/cufile.json", "/run/udev"));
    static final NodeGroup MOFED = new NodeGroup(
            Mode.MOFED,
            "load its driver" + Advice.asRoot("modprobe ib_uverbs"),
            List.of("/dev/infiniband/uverbs*", "/dev/infiniband/rdma_cm"),
            List.of());
    static final NodeGroup GDRCOPY =
            new NodeGroup(Mode.GDRCOPY, "start GDRCopy's service", List.of("/dev/gdrdrv"), List.of());
    static final NodeGroup NVSWITCH = new NodeGroup(
            Mode.NVSWITCH,
            "start nvidia-fabricmanager",
            List.of("/dev/nvidia-nvswitch[0-9]*", "/dev/nvidia-nvswitchctl"),
            List.of());

    @Override
    public Kind kind() {
        return Kind.nvidia(mode.name().toLowerCase(Locale.ROOT));
    }

    @Override
    public boolean appliesTo(HostView host) throws IOException {
        return !host.nodes(List.of(nodes.get(0))).isEmpty();
    }

    @Override
    public InventoryPart read(HostView host, Findings findings) throws IOException {
        if (!appliesTo(host)) {
            throw noNodes(host, nodes.get(0), fix);
        }
        DeviceSelection.requireAll(host.options(), findings);
        List<DriverFile> entries = new ArrayList<>();
        for (String path : files) {
            RootedPath file = host.roots().inDriver(path);
            if (!host.excludes(file.path())) {
                file.find()
                        .ifPresent(found -> entries.add(
                                DriverFile.plain(host.pathMap().apply(file.path()), found, file.toString())));
            }
        }
        return InventoryPart.of(List.of(NodeDevice.all(host.nodes(nodes))), new FileSet(entries, List.of()));
    }

    static CdiException noNodes(HostView host, String pattern, String fix) {
        return Code.DRIVER_MISSING.refusal(
                host.roots().inDev(pattern),
                "this host has no such device, so the spec would be empty",
                "if it should have one, " + fix);
    }
}
