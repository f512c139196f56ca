package dev.cdigen.internal.generate;

import dev.cdigen.finding.Code;
import dev.cdigen.finding.Option;
import dev.cdigen.generate.DeviceNaming;
import dev.cdigen.generate.GenerateOptions;
import dev.cdigen.internal.collect.Lists;
import dev.cdigen.internal.discover.DevNode;
import dev.cdigen.internal.discover.Gpu;
import dev.cdigen.internal.discover.NodeDevice;
import dev.cdigen.internal.finding.Advice;
import dev.cdigen.internal.finding.Findings;
import dev.cdigen.internal.host.ContainerPath;
import dev.cdigen.spec.CdiVersion;
import dev.cdigen.spec.ContainerEdits;
import dev.cdigen.spec.Device;
import dev.cdigen.spec.DeviceNode;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.SortedMap;
import java.util.SortedSet;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Gives each device its names and its edits, within the CDI version that is allowed. */
record NamedDevices(GenerateOptions options, DriverLoader loader, Findings findings) {
    /** The edit that CDI requires of an empty device, as in the toolkit 1.20.0's {@code lib-nvml.go}. */
    private static final String NO_EDIT = "NVCT_EMPTY_DEVICE=";

    List<Device> of(List<Gpu> gpus, List<NodeDevice> others) {
        Map<String, Device> devices = new LinkedHashMap<>();
        for (Gpu gpu : gpus) {
            ContainerEdits edits = edits(List.of(gpu), List.of());
            for (String name : names(gpu)) {
                if (devices.putIfAbsent(name, Device.of(name, edits)) != null) {
                    findings.add(Code.UUID_UNKNOWN.at(
                            "GPU " + gpu.index(),
                            "an earlier device has the same UUID, " + name,
                            "ask for this one by its index"));
                }
            }
        }
        // On WSL one node serves every GPU. Docker turns `--gpus 1` into the name 0, which needs CDI 0.5.0.
        if (Lists.any(nodesOf(List.of(), others), node -> node.path().name().equals("dxg"))
                && options.naming().contains(DeviceNaming.INDEX)
                && options.maxVersion().compareTo(CdiVersion.V0_5_0) >= 0) {
            devices.put("0", Device.of("0", edits(List.of(), others)));
        }
        others.forEach(other -> devices.put(other.name(), Device.of(other.name(), edits(List.of(), List.of(other)))));
        if (options.allDevice() && !others.contains(NodeDevice.NONE)) {
            devices.put("all", Device.of("all", edits(gpus, others)));
        }
        if (devices.isEmpty()) {
            findings.add(Code.OPTION_INVALID.at(
                    Option.NAMING,
                    "no device is left with a name",
                    "add " + Option.NAMING.with(DeviceNaming.TYPE_INDEX) + ", or leave out "
                            + Option.ALL_DEVICE.with(false)));
        }
        return List.copyOf(devices.values());
    }

    static List<DevNode> nodesOf(List<Gpu> gpus, List<NodeDevice> others) {
        return Stream.concat(gpus.stream().map(Gpu::nodes), others.stream().map(NodeDevice::nodes))
                .flatMap(List::stream)
                .toList();
    }

    private Set<String> names(Gpu gpu) {
        Set<String> names = new LinkedHashSet<>();
        if (options.naming().contains(DeviceNaming.INDEX)) {
            names.add(gpu.index());
        }
        if (options.naming().contains(DeviceNaming.TYPE_INDEX)) {
            names.add((gpu.isMig() ? "mig" : "gpu") + gpu.index());
        }
        if (options.naming().contains(DeviceNaming.UUID) && !gpu.uuid().isEmpty()) {
            names.add(gpu.uuid());
        } else if (options.naming().contains(DeviceNaming.UUID) && !gpu.integrated()) {
            findings.add(Code.UUID_UNKNOWN.at(
                    "GPU " + gpu.index(),
                    "its UUID is unknown, so it has no such name",
                    "run nvidia-smi once and generate again, or name it with " + Option.NVIDIA_SMI.mention()));
        }
        // The ID that NVIDIA's device plugin hands out on a Jetson.
        if (gpu.integrated()) {
            names.add("tegra");
        }
        if (!allows(CdiVersion.V0_5_0) && names.removeIf(name -> Character.isDigit(name.charAt(0)))) {
            findings.add(Code.VERSION_LEFT_OUT.at(
                    Option.MAX_VERSION,
                    "names that start with a digit need CDI 0.5.0, and are left out",
                    "use " + Option.NAMING.with(DeviceNaming.TYPE_INDEX) + " for gpu0, gpu1 and so on"));
        }
        return names;
    }

    private ContainerEdits edits(List<Gpu> gpus, List<NodeDevice> others) {
        ContainerEdits.Builder edits = ContainerEdits.builder();
        if (others.contains(NodeDevice.NONE)) {
            edits.addEnv(NO_EDIT);
        }
        addNodes(edits, nodesOf(gpus, others));
        loader.deviceHooks(gpus).forEach(edits::addHook);
        return edits.build();
    }

    /** Adds nodes without major and minor numbers, which change when a driver is reloaded. The engine looks them up. */
    void addNodes(ContainerEdits.Builder edits, List<DevNode> nodes) {
        SortedMap<ContainerPath, DevNode> distinct = new TreeMap<>();
        nodes.forEach(node -> distinct.putIfAbsent(node.path(), node));
        for (DevNode node : distinct.values()) {
            DeviceNode.Builder builder = DeviceNode.builder(node.path().toString());
            String hostPath = node.source().path().toString();
            if (!hostPath.equals(node.path().toString())) {
                builder.hostPath(hostPath);
            }
            if (node.gid() != 0) {
                builder.gid(node.gid());
            }
            edits.addDeviceNode(builder.build());
        }
        if (allows(CdiVersion.V0_7_0)) {
            groups(nodes).forEach(edits::addGid);
        }
    }

    /** Notes which groups a rootless container must join, if the CDI version has no {@code additionalGids}. */
    void reportGroups(List<DevNode> nodes) {
        SortedSet<Long> groups = groups(nodes);
        if (!groups.isEmpty() && !allows(CdiVersion.V0_7_0)) {
            String flags = groups.stream().map(gid -> "--group-add " + gid).collect(Collectors.joining(" "));
            findings.add(Code.NODE_GROUP_RESTRICTED.at(
                    "/dev",
                    "some nodes are open only to their group, which CDI " + options.maxVersion()
                            + " cannot give to a container",
                    "if it is rootless or drops root, generate with " + Option.MAX_VERSION.with(CdiVersion.V0_7_0)
                            + ", or run it with this" + Advice.paste(flags)));
        }
    }

    private static SortedSet<Long> groups(List<DevNode> nodes) {
        return nodes.stream()
                .filter(DevNode::isGroupRestricted)
                .map(DevNode::gid)
                .collect(Collectors.toCollection(TreeSet::new));
    }

    private boolean allows(CdiVersion version) {
        return options.maxVersion().compareTo(version) >= 0;
    }
}
