package dev.cdigen.internal.discover;

import dev.cdigen.discover.Capability;
import dev.cdigen.finding.Code;
import dev.cdigen.finding.Option;
import dev.cdigen.internal.finding.Advice;
import dev.cdigen.internal.finding.Findings;
import dev.cdigen.internal.gpu.ProcDriver;
import dev.cdigen.internal.host.ContainerPath;
import dev.cdigen.internal.host.GpuReport;
import dev.cdigen.internal.host.HostPath;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;

/**
 * Finds the device nodes of GPUs under the desktop kernel driver.
 *
 * <p>The control nodes are those of NVIDIA's toolkit 1.20.0 ({@code pkg/nvcdi/common-nvml.go}), and MIG nodes are
 * numbered as in its {@code internal/nvcaps/nvcaps.go}.
 */
record DiscreteGpus(HostView host, Findings findings) {
    private static final String MODESET = "/dev/nvidia-modeset";

    List<DevNode> controlNodes() throws IOException {
        List<DevNode> nodes = new ArrayList<>();
        host.requireNode("/dev/nvidiactl", "nvidia-modprobe -c0 -u", findings).ifPresent(nodes::add);
        if (host.options().capabilities().contains(Capability.COMPUTE)) {
            host.requireNode("/dev/nvidia-uvm", "nvidia-modprobe -c0 -u", findings);
        }
        // Servers often lack nvidia-modeset, so report that only if the user chose capabilities that need it.
        if (host.isNarrowed()
                && host.takes(HostPath.of(MODESET))
                && host.node(MODESET).isEmpty()) {
            findings.add(Code.DRIVER_INCOMPLETE.at(
                    host.roots().inDev(MODESET),
                    "this node, which Vulkan and displays need, does not exist yet",
                    "create it, and run this again" + Advice.asRoot("nvidia-modprobe -m")));
        }
        for (String path : List.of(MODESET, "/dev/nvidia-uvm", "/dev/nvidia-uvm-tools")) {
            host.node(path).filter(node -> host.takes(node.path())).ifPresent(nodes::add);
        }
        return nodes;
    }

    /** Returns the wanted devices of one card: itself or, in MIG mode, its instances. */
    List<Gpu> of(GpuReport.Card card, int index, DeviceSelection selection) throws IOException {
        String name = Integer.toString(index);
        if (card.migEnabled()) {
            return instances(card, name, selection);
        }
        // Skip the "DGX Display" adapter, which only drives a screen, as NVIDIA's toolkit does.
        if (card.name().endsWith("DGX Display") || !selection.takes(name, "gpu" + name, card.uuid())) {
            return List.of();
        }
        List<DevNode> nodes = new ArrayList<>(drmNodes(card));
        List<DriverFile> links = byPathLinks(card, nodes);
        ownNode(card, name).ifPresent(nodes::add);
        return List.of(Gpu.discrete(name, card.uuid(), card.name(), nodes, links));
    }

    private Optional<DevNode> ownNode(GpuReport.Card card, String index) throws IOException {
        if (card.minor() < 0) {
            findings.add(Code.NVIDIA_SMI_NEEDED.at(
                    "GPU " + index,
                    "the driver gives no device minor for it",
                    "name a working nvidia-smi with " + Option.NVIDIA_SMI.mention() + ", or choose other GPUs with "
                            + Option.DEVICE_IDS.mention()));
            return Optional.empty();
        }
        return host.requireNode("/dev/nvidia" + card.minor(), "nvidia-modprobe -c" + card.minor(), findings);
    }

    List<DevNode> drmNodes(GpuReport.Card card) throws IOException {
        List<DevNode> nodes = new ArrayList<>();
        RootedPath drm = host.roots().onHost("/sys/bus/pci/devices/" + card.bus() + "/drm");
        for (String name : drm.list()) {
            String path = "/dev/dri/" + name;
            if ((name.startsWith("card") || name.startsWith("renderD")) && host.takes(HostPath.of(path))) {
                host.node(path)
                        .ifPresentOrElse(
                                nodes::add,
                                () -> findings.add(Code.FILE_LEFT_OUT.at(
                                        host.roots().inDev(path),
                                        "the kernel has this DRM device, but its node does not exist",
                                        "if graphics need it, wait for it and run this again"
                                                + Advice.asRoot("udevadm settle"))));
            }
        }
        return nodes;
    }

    private List<DriverFile> byPathLinks(GpuReport.Card card, List<DevNode> drmNodes) throws IOException {
        List<DriverFile> links = new ArrayList<>();
        for (DevNode node : drmNodes) {
            RootedPath link = host.roots()
                    .inDev("/dev/dri/by-path/pci-" + card.bus()
                            + (node.path().name().startsWith("card") ? "-card" : "-render"));
            if (host.takes(link.path()) && link.leadsTo(node.source().path())) {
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

    private List<Gpu> instances(GpuReport.Card card, String parent, DeviceSelection selection) throws IOException {
        if (card.instances().isEmpty() && selection.takes(parent, card.uuid())) {
            findings.add(Code.GPU_LEFT_OUT.at(
                    "GPU " + parent,
                    "MIG is on and it has no instance, so nothing can run on it",
                    "create instances with `nvidia-smi mig -cgi PROFILE -C`, and generate again"));
        }
        Map<String, String> minors = ProcDriver.migMinors(host.roots().host());
        List<Gpu> gpus = new ArrayList<>();
        for (GpuReport.Instance instance : card.instances()) {
            String index = parent + ":" + instance.index();
            if (selection.takes(index, "mig" + index, instance.uuid(), parent, card.uuid())) {
                List<DevNode> nodes = new ArrayList<>(instance.hasGraphics() ? drmNodes(card) : List.of());
                List<DriverFile> links = byPathLinks(card, nodes);
                ownNode(card, parent).ifPresent(nodes::add);
                String gpuInstance = "gi" + instance.gpuInstance();
                migCapabilityNode(minors, card, gpuInstance).ifPresent(nodes::add);
                migCapabilityNode(minors, card, gpuInstance + "/ci" + instance.computeInstance())
                        .ifPresent(nodes::add);
                gpus.add(Gpu.discrete(index, instance.uuid(), card.name(), nodes, links));
            }
        }
        return gpus;
    }

    private Optional<DevNode> migCapabilityNode(Map<String, String> minors, GpuReport.Card card, String instance)
            throws IOException {
        String gpu = "gpu" + card.minor();
        int minor = GpuReport.number(minors.getOrDefault(gpu + "/" + instance + "/access", ""));
        if (minor < 0) {
            findings.add(Code.DRIVER_NOT_READY.at(
                    "/proc/driver/nvidia-caps/mig-minors",
                    "has no line for " + gpu + "/" + instance + "/access",
                    "check that the driver is loaded and /proc is the host's"));
            return Optional.empty();
        }
        return host.requireNode(
                "/dev/nvidia-caps/nvidia-cap" + minor,
                "nvidia-modprobe -f /proc/driver/nvidia/capabilities/" + gpu + "/mig/" + instance + "/access",
                findings);
    }
}
