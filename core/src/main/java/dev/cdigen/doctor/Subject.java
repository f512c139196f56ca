package dev.cdigen.doctor;

import dev.cdigen.host.internal.HostPath;
import dev.cdigen.spec.ContainerEdits;
import dev.cdigen.spec.Device;
import dev.cdigen.spec.DeviceNode;
import dev.cdigen.spec.Mount;
import dev.cdigen.spec.Spec;
import dev.cdigen.spec.internal.SpecFile;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/**
 * A spec under examination.
 *
 * @param devices those that engines take from it, of which there is at least one
 * @param directory the host's spec directory that holds it; nothing for a local file
 * @param generate the command that would write it anew
 */
record Subject(SpecFile file, Spec spec, List<Device> devices, Optional<HostPath> directory, GenerateLine generate) {
    private static final String GPU_KIND = "nvidia.com/gpu";
    private static final Pattern GPU_NODE = Pattern.compile("/dev/(nvidia\\d+|nvhost-ctrl-gpu|nvgpu/igpu\\d+/ctrl)");
    private static final List<String> CONTROL_NODES =
            List.of("/dev/nvidiactl", "/dev/nvhost-ctrl-gpu", "/dev/nvgpu/igpu0/ctrl");

    /** Under WSL the GPU is Windows's, and the host has no driver to compare the spec with. */
    private static final String WSL_NODE = "/dev/dxg";

    /** Returns one kind of edit, the shared ones first, each once. */
    <T> List<T> all(Function<ContainerEdits, List<T>> kind) {
        return Stream.concat(Stream.of(spec.edits()), devices.stream().map(Device::edits))
                .flatMap(edits -> kind.apply(edits).stream())
                .distinct()
                .toList();
    }

    /** Returns the mounts of a host path. A relative one is the reader's to report. */
    List<Mount> binds() {
        return all(ContainerEdits::mounts).stream()
                .filter(mount -> mount.hostPath().startsWith("/"))
                .filter(mount -> mount.options().contains("bind")
                        || mount.options().contains("rbind")
                        || mount.type().orElse("bind").equals("bind"))
                .toList();
    }

    static HostPath source(DeviceNode node) {
        return HostPath.ROOT.resolve(node.hostPath().orElse(node.path()));
    }

    boolean hasNode(String path) {
        return all(ContainerEdits::deviceNodes).stream()
                .anyMatch(node -> node.path().equals(path));
    }

    /** Returns whether its devices are GPUs of the host's NVIDIA driver, whatever the kind is called. */
    boolean isForGpus() {
        return isMainGpuSpec() || hasControlNode();
    }

    boolean hasControlNode() {
        return CONTROL_NODES.stream().anyMatch(this::hasNode);
    }

    /** Returns the names of the devices that give a container no GPU's own node. One called none is meant to. */
    List<String> devicesWithoutGpu() {
        return hasGpuNode(spec.edits())
                ? List.of()
                : devices.stream()
                        .filter(device -> !device.name().equals("none") && !hasGpuNode(device.edits()))
                        .map(Device::name)
                        .toList();
    }

    private static boolean hasGpuNode(ContainerEdits edits) {
        return edits.deviceNodes().stream().map(DeviceNode::path).anyMatch(GPU_NODE.asMatchPredicate());
    }

    /** Returns whether it must bring all that CUDA needs. Specs of other kinds are often used in pairs. */
    boolean isMainGpuSpec() {
        return spec.kind().equals(GPU_KIND) && !hasNode(WSL_NODE);
    }

    String locate(Object part) {
        return file.locationOf(part);
    }

    /** Returns the edits and devices in force, without those that another file has taken over, for the loader model. */
    Spec inForce() {
        Spec.Builder kept = Spec.builder(spec.kind()).edits(spec.edits());
        devices.forEach(kept::addDevice);
        return kept.build();
    }

    /** Returns the fix for a spec that no longer fits its host. */
    String regenerate() {
        return isMainGpuSpec()
                ? "write the spec anew, keeping any options used before, such as --loader: "
                        + generate.writing(file.name())
                : "write the spec anew with the tool that made it";
    }
}
