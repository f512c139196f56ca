package dev.cdigen.internal.runtime;

import dev.cdigen.internal.host.HostPath;
import dev.cdigen.internal.host.Tree;
import dev.cdigen.internal.oci.Definition;
import dev.cdigen.internal.spec.SpecFile;
import dev.cdigen.spec.DeviceNode;
import dev.cdigen.spec.Spec;
import java.io.IOException;
import java.util.Collection;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** What a name with no kind means, such as {@code all}, {@code 0} or a UUID, whichever names the GPUs' spec uses. */
final class GpuNames {
    private static final String USUAL_KIND = "nvidia.com/gpu";
    private static final String MANAGEMENT_KIND = "management.nvidia.com/gpu";
    private static final Pattern NUMBERED_NODE = Pattern.compile("/dev/nvidia\\d+");
    /** The nodes of WSL and of Jetsons. */
    private static final Pattern PLATFORM_NODE = Pattern.compile("/dev/(dxg|nvmap|nvhost-.*|nvgpu/.*)");
    /** NVIDIA's strategy {@code type-index} writes {@code gpu0} and {@code mig0:1}. */
    private static final Pattern TYPE_INDEX = Pattern.compile("(?:gpu|mig)(\\d+(?::\\d+)?)");

    private static final HostPath DRIVER_REPORTS = HostPath.of("/proc/driver/nvidia/gpus/*/information");
    private static final Pattern REPORTED_UUID = Pattern.compile("GPU UUID:\\s*(GPU-[-\\p{XDigit}]+)");
    private static final Pattern REPORTED_MINOR = Pattern.compile("Device Minor:\\s*(\\d+)");
    private static final Pattern REPORTED_EXCLUSION = Pattern.compile("GPU Excluded:\\s*Yes");

    private final List<Definition> devices;

    private final Map<String, List<Definition>> names = new TreeMap<>();

    private GpuNames(List<Definition> devices) {
        this.devices = devices;
    }

    /** Takes the usual kind, or else the first that has a GPU's node; nothing if there is none. */
    static Optional<GpuNames> among(Collection<Definition> all, Tree tree) throws IOException {
        Optional<String> kind = all.stream()
                .filter(GpuNames::isGpu)
                .map(device -> device.spec().kind())
                .min(Comparator.comparing((String each) -> !each.equals(USUAL_KIND))
                        .thenComparing(Comparator.naturalOrder()));
        if (kind.isEmpty()) {
            return Optional.empty();
        }
        GpuNames gpus = new GpuNames(all.stream()
                .filter(device -> device.spec().kind().equals(kind.get()))
                .toList());
        gpus.addOwnNames();
        gpus.addDriversNames(tree);
        return Optional.of(gpus);
    }

    SpecFile file() {
        return devices.get(0).file();
    }

    Spec spec() {
        return devices.get(0).spec();
    }

    Map<String, List<Definition>> names() {
        return names;
    }

    /** Returns the device that every other name means, on WSL or a Jetson whose spec does not tell GPUs apart. */
    Optional<Definition> anyOther() {
        Definition first = devices.get(0);
        boolean areAlike = devices.stream()
                .allMatch(other -> other.device().edits().equals(first.device().edits()));
        return areAlike && hasNode(first, PLATFORM_NODE) ? Optional.of(first) : Optional.empty();
    }

    private void addOwnNames() {
        devices.forEach(device -> names.put(device.device().name(), List.of(device)));
        for (Definition device : devices) {
            Matcher name = TYPE_INDEX.matcher(device.device().name());
            if (name.matches()) {
                names.putIfAbsent(name.group(1), List.of(device));
            }
        }
        names.putIfAbsent("all", devices);
    }

    /** Gives a spec with only UUIDs its indices, which {@code --gpus 1} uses, and one with only indices its UUIDs. */
    private void addDriversNames(Tree tree) throws IOException {
        boolean hasIndices = names.keySet().stream().anyMatch(name -> name.matches("\\d+(:\\d+)?"));
        int index = 0;
        // The driver numbers GPUs in the order of their bus addresses, which name these directories.
        for (HostPath file : tree.glob(DRIVER_REPORTS)) {
            String report = tree.text(file).orElse("");
            Matcher uuid = REPORTED_UUID.matcher(report);
            Matcher minor = REPORTED_MINOR.matcher(report);
            if (REPORTED_EXCLUSION.matcher(report).find()) {
                continue;
            }
            if (uuid.find() && minor.find()) {
                List<Definition> byUuid = names.get(uuid.group(1));
                if (byUuid == null) {
                    wholeGpu(minor.group(1)).ifPresent(device -> names.put(uuid.group(1), List.of(device)));
                } else if (!hasIndices) {
                    names.put(Integer.toString(index), byUuid);
                }
            }
            index++;
        }
    }

    private Optional<Definition> wholeGpu(String minor) {
        Pattern node = Pattern.compile("/dev/nvidia" + minor);
        return devices.stream()
                .filter(device -> device.device().name().matches("(gpu)?\\d+") && hasNode(device, node))
                .findFirst();
    }

    private static boolean isGpu(Definition device) {
        String kind = device.spec().kind();
        return kind.equals(USUAL_KIND)
                || (!kind.equals(MANAGEMENT_KIND)
                        && (hasNode(device, NUMBERED_NODE) || hasNode(device, PLATFORM_NODE)));
    }

    private static boolean hasNode(Definition device, Pattern path) {
        return device.device().edits().deviceNodes().stream()
                .map(DeviceNode::path)
                .anyMatch(path.asMatchPredicate());
    }
}
