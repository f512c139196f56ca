package dev.cdigen.internal.doctor;

import dev.cdigen.internal.collect.Lists;
import dev.cdigen.internal.discover.Gpu;
import dev.cdigen.internal.host.HostPath;
import dev.cdigen.internal.ldso.LinkingEdits;
import dev.cdigen.internal.spec.SpecFile;
import dev.cdigen.spec.ContainerEdits;
import dev.cdigen.spec.Device;
import dev.cdigen.spec.DeviceNode;
import dev.cdigen.spec.Mount;
import dev.cdigen.spec.Spec;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.Function;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * A spec under examination.
 *
 * @param devices those that engines take from it, of which there is at least one
 * @param directory the host's spec directory that holds it; nothing for a local file
 */
public record ExaminedSpec(SpecFile file, Spec content, List<Device> devices, Optional<HostPath> directory) {
    public static final String GPU_KIND = "nvidia.com/gpu";
    public static final String UVM_NODE = "/dev/nvidia-uvm";

    private static final Pattern GPU_NODE =
            Pattern.compile("/dev/(dxg|nvidia\\d+|nvhost-ctrl-gpu|nvgpu/igpu\\d+/ctrl)");
    static final Pattern CARD_NODE = Pattern.compile("/dev/nvidia\\d+");
    private static final Pattern OWN_NODE = Pattern.compile("/dev/nvidia\\d+|/dev/nvidia-caps/nvidia-cap\\d+");
    private static final List<String> CONTROL_NODES =
            List.of("/dev/nvidiactl", "/dev/nvhost-ctrl-gpu", "/dev/nvgpu/igpu0/ctrl", "/dev/dxg");

    /** Returns one kind of edit, the shared ones first, each once. */
    public <T> List<T> all(Function<ContainerEdits, List<T>> kind) {
        return Stream.concat(Stream.of(content.edits()), devices.stream().map(Device::edits))
                .flatMap(edits -> kind.apply(edits).stream())
                .distinct()
                .toList();
    }

    /** Returns the bind mounts. Those with a relative source are skipped, since the spec reader reports them. */
    public List<Mount> binds() {
        return all(ContainerEdits::mounts).stream()
                .filter(mount -> mount.hostPath().startsWith("/"))
                .filter(LinkingEdits::isBind)
                .toList();
    }

    public static HostPath source(DeviceNode node) {
        return HostPath.ROOT.resolve(node.hostPath().orElse(node.path()));
    }

    public boolean hasNode(String path) {
        return all(ContainerEdits::deviceNodes).stream()
                .anyMatch(node -> node.path().equals(path));
    }

    /** Returns whether its devices are GPUs of the host's NVIDIA driver, whatever the kind is called. */
    public boolean isForGpus() {
        return isMainGpuSpec() || hasControlNode();
    }

    public boolean hasControlNode() {
        return CONTROL_NODES.stream().anyMatch(this::hasNode);
    }

    /** Returns the names of the devices that give a container no GPU's own node. The device {@code none} is exempt. */
    public List<String> devicesWithoutGpu() {
        return hasGpuNode(content.edits())
                ? List.of()
                : devices.stream()
                        .filter(device -> !device.name().equals("none") && !hasGpuNode(device.edits()))
                        .map(Device::name)
                        .toList();
    }

    private static boolean hasGpuNode(ContainerEdits edits) {
        return edits.deviceNodes().stream().map(DeviceNode::path).anyMatch(GPU_NODE.asMatchPredicate());
    }

    public List<String> deviceNames() {
        return Lists.map(devices, device -> content.kind() + "=" + device.name());
    }

    /** Returns the nodes without which no program reaches a GPU. */
    public List<DeviceNode> essentialNodes() {
        return Lists.filter(all(ContainerEdits::deviceNodes), node -> isEssential(node.path()));
    }

    static boolean isEssential(String node) {
        return CONTROL_NODES.contains(node)
                || node.equals(UVM_NODE)
                || GPU_NODE.matcher(node).matches();
    }

    /** Returns how many GPUs of the desktop's kernel driver it has a node for. */
    public long gpuCount() {
        return essentialNodes().stream()
                .map(DeviceNode::path)
                .filter(CARD_NODE.asMatchPredicate())
                .distinct()
                .count();
    }

    /** Returns the UUIDs of whole GPUs by which it names devices, in lower case. */
    public List<String> gpuUuids() {
        return devices.stream()
                .map(device -> device.name().toLowerCase(Locale.ROOT))
                .filter(name -> name.matches("gpu-\\p{XDigit}{8}-[-\\p{XDigit}]+"))
                .toList();
    }

    /** Returns whether the spec offers this GPU. UUIDs decide where known, since node numbers can change. */
    public boolean offers(Gpu gpu) {
        if (!gpu.isMig() && !gpu.uuid().isEmpty() && !gpuUuids().isEmpty() && !gpu.integrated()) {
            return gpuUuids().contains(gpu.uuid().toLowerCase(Locale.ROOT));
        }
        return gpu.integrated() || ownNodes(all(ContainerEdits::deviceNodes)).containsAll(ownNodes(gpu));
    }

    /** Returns those of the nodes that tell one GPU or MIG instance from another. */
    public static Set<String> ownNodes(List<DeviceNode> nodes) {
        return own(nodes.stream().map(DeviceNode::path));
    }

    public static Set<String> ownNodes(Gpu gpu) {
        return own(gpu.nodes().stream().map(node -> node.path().toString()));
    }

    private static Set<String> own(Stream<String> paths) {
        return paths.filter(OWN_NODE.asMatchPredicate()).collect(Collectors.toCollection(TreeSet::new));
    }

    /** Returns whether it must bring all that CUDA needs. Specs of other kinds are often used in pairs. */
    public boolean isMainGpuSpec() {
        return content.kind().equals(GPU_KIND);
    }

    public String locate(Object part) {
        return file.locationOf(part);
    }

    /** Returns the spec without the devices that another file overrides. */
    public Spec withoutOverridden() {
        Spec.Builder kept = Spec.builder(content.kind()).edits(content.edits());
        devices.forEach(kept::addDevice);
        return kept.build();
    }
}
