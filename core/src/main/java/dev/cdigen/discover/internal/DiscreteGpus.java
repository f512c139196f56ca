package dev.cdigen.discover.internal;

import dev.cdigen.discover.Capability;
import dev.cdigen.finding.Code;
import dev.cdigen.host.internal.ContainerPath;
import dev.cdigen.host.internal.GpuReport;
import dev.cdigen.host.internal.HostPath;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;

/** The nodes of the GPUs that the desktop's kernel driver runs. */
final class DiscreteGpus {
    private static final String MODESET = "/dev/nvidia-modeset";

    private DiscreteGpus() {}

    static List<DevNode> controlNodes(Search search) throws IOException {
        List<DevNode> nodes = new ArrayList<>();
        search.requireNode("/dev/nvidiactl", "nvidia-modprobe -c0 -u").ifPresent(nodes::add);
        if (search.options().capabilities().contains(Capability.COMPUTE)) {
            search.requireNode("/dev/nvidia-uvm", "nvidia-modprobe -c0 -u");
        }
        // Servers run well without it, so it is missed only by those who narrowed the spec to uses that need it.
        if (search.isNarrowed()
                && search.wants(HostPath.of(MODESET))
                && search.node(MODESET).isEmpty()) {
            search.findings()
                    .add(Code.DRIVER_INCOMPLETE.at(
                            search.roots().inDev(MODESET),
                            "this node, which Vulkan and displays need, does not exist yet",
                            "create it as root with `nvidia-modprobe -m`, and generate again"));
        }
        for (String path : List.of(MODESET, "/dev/nvidia-uvm", "/dev/nvidia-uvm-tools")) {
            search.node(path).filter(node -> search.wants(node.path())).ifPresent(nodes::add);
        }
        return nodes;
    }

    /** Returns the wanted devices of one card: itself or, if it is divided, its instances. */
    static List<Gpu> of(Search search, GpuReport.Card card, int index, DeviceSelection selection) throws IOException {
        String name = Integer.toString(index);
        if (card.migEnabled()) {
            return instances(search, card, name, selection);
        }
        // It only drives a DGX station's screen.
        if (card.name().endsWith("DGX Display") || !selection.takes(name, "gpu" + name, card.uuid())) {
            return List.of();
        }
        List<DevNode> nodes = new ArrayList<>(drmNodes(search, card));
        List<DriverFile> links = byPathLinks(search, card, nodes);
        ownNode(search, card, name).ifPresent(nodes::add);
        return List.of(new Gpu(name, card.uuid(), false, nodes, links));
    }

    private static Optional<DevNode> ownNode(Search search, GpuReport.Card card, String index) throws IOException {
        if (card.minor() < 0) {
            search.findings()
                    .add(Code.NVIDIA_SMI_NEEDED.at(
                            "GPU " + index,
                            "the driver gives no device minor for it",
                            "name a working nvidia-smi with --nvidia-smi, or choose other GPUs with --device-id"));
            return Optional.empty();
        }
        return search.requireNode("/dev/nvidia" + card.minor(), "nvidia-modprobe -c" + card.minor());
    }

    static List<DevNode> drmNodes(Search search, GpuReport.Card card) throws IOException {
        List<DevNode> nodes = new ArrayList<>();
        for (String name : search.roots()
                .onHost("/sys/bus/pci/devices")
                .append(card.bus())
                .append("drm")
                .list()) {
            String path = "/dev/dri/" + name;
            if ((name.startsWith("card") || name.startsWith("renderD")) && search.wants(HostPath.of(path))) {
                search.node(path)
                        .ifPresentOrElse(
                                nodes::add,
                                () -> search.findings()
                                        .add(Code.FILE_LEFT_OUT.at(
                                                search.roots().inDev(path),
                                                "the kernel has this DRM device, but its node does not exist",
                                                "if graphics need it, run `udevadm settle` and generate again")));
            }
        }
        return nodes;
    }

    private static List<DriverFile> byPathLinks(Search search, GpuReport.Card card, List<DevNode> drmNodes)
            throws IOException {
        List<DriverFile> links = new ArrayList<>();
        for (DevNode node : drmNodes) {
            Place link = search.roots()
                    .inDev("/dev/dri/by-path/pci-" + card.bus()
                            + (node.path().name().startsWith("card") ? "-card" : "-render"));
            if (link.find()
                    .filter(found -> found.path().equals(node.source().path()))
                    .isPresent()) {
                DriverFile.Link step = new DriverFile.Link("../" + node.path().name(), node.path());
                links.add(new DriverFile(
                        ContainerPath.of(link.path().toString()),
                        node.source(),
                        Optional.of(step),
                        Optional.empty(),
                        link.toString(),
                        Set.of()));
            }
        }
        return links;
    }

    private static List<Gpu> instances(Search search, GpuReport.Card card, String parent, DeviceSelection selection)
            throws IOException {
        if (card.instances().isEmpty() && selection.takes(parent, card.uuid())) {
            search.findings()
                    .add(Code.GPU_LEFT_OUT.at(
                            "GPU " + parent,
                            "MIG is on and it has no instance, so nothing can run on it",
                            "create instances with `nvidia-smi mig -cgi PROFILE -C`, and generate again"));
        }
        Map<String, String> minors = ProcDriver.migMinors(search.roots());
        List<Gpu> gpus = new ArrayList<>();
        for (GpuReport.Instance instance : card.instances()) {
            String index = parent + ":" + instance.index();
            if (selection.takes(index, "mig" + index, instance.uuid(), parent, card.uuid())) {
                List<DevNode> nodes = new ArrayList<>();
                ownNode(search, card, parent).ifPresent(nodes::add);
                String gpuInstance = "gi" + instance.gpuInstance();
                capability(search, minors, card, gpuInstance).ifPresent(nodes::add);
                capability(search, minors, card, gpuInstance + "/ci" + instance.computeInstance())
                        .ifPresent(nodes::add);
                gpus.add(new Gpu(index, instance.uuid(), false, nodes, List.of()));
            }
        }
        return gpus;
    }

    private static Optional<DevNode> capability(
            Search search, Map<String, String> minors, GpuReport.Card card, String instance) throws IOException {
        String gpu = "gpu" + card.minor();
        int minor = GpuReport.number(minors.getOrDefault(gpu + "/" + instance + "/access", ""));
        if (minor < 0) {
            search.findings()
                    .add(Code.DRIVER_NOT_READY.at(
                            "/proc/driver/nvidia-caps/mig-minors",
                            "has no line for " + gpu + "/" + instance + "/access",
                            "check that the driver is loaded and /proc is the host's"));
            return Optional.empty();
        }
        return search.requireNode(
                "/dev/nvidia-caps/nvidia-cap" + minor,
                "nvidia-modprobe -f /proc/driver/nvidia/capabilities/" + gpu + "/mig/" + instance + "/access");
    }
}
