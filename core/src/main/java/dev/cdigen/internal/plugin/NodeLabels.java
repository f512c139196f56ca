package dev.cdigen.internal.plugin;

import dev.cdigen.internal.collect.Lists;
import dev.cdigen.internal.discover.DriverFacts;
import dev.cdigen.internal.gpu.GpuResource;
import dev.cdigen.internal.gpu.PciGpu;
import dev.cdigen.internal.host.DetailedReport;
import dev.cdigen.internal.host.GpuDetails;
import dev.cdigen.internal.host.GpuReport;
import dev.cdigen.internal.host.HostPath;
import dev.cdigen.internal.host.VisibleHost;
import java.io.IOException;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;

/**
 * Makes the labels that NVIDIA's feature discovery gives a node, by the rules of NVIDIA/k8s-device-plugin 0.20.0 in
 * {@code internal/lm}. As under its {@code --no-timestamp}, none depends on the time. What is unknown has no label.
 */
final class NodeLabels {
    private static final String PREFIX = "nvidia.com/";
    private static final String GPU = GpuResource.NAME;
    private static final String UNKNOWN = "unknown";
    private static final int MAX_VALUE_LENGTH = 63;

    /** The element of {@code nvidia-smi -q -x} for each label of {@code internal/resource/nvml-mig-device.go}. */
    private static final Map<String, String> MIG_ATTRIBUTES = Map.of(
            "memory", "fb_memory_usage/total",
            "multiprocessors", "device_attributes/shared/multiprocessor_count",
            "engines.copy", "device_attributes/shared/copy_engine_count",
            "engines.decoder", "device_attributes/shared/decoder_count",
            "engines.encoder", "device_attributes/shared/encoder_count",
            "engines.jpeg", "device_attributes/shared/jpg_count",
            "engines.ofa", "device_attributes/shared/ofa_count");

    /** The start of a profile: the compute instance's slices, if it has fewer, and the GPU instance's. */
    private static final Pattern SLICES = Pattern.compile("(?:(\\d+)c\\.)?(\\d+)g\\.");

    private final VisibleHost host;
    private final OfferOptions options;
    private final SortedMap<String, String> labels = new TreeMap<>();

    /** Serves one call of {@code of}. */
    NodeLabels(VisibleHost host, OfferOptions options) {
        this.host = host;
        this.options = options;
    }

    /** Returns labels as a file of Node Feature Discovery has them. */
    static String asFeatureFile(SortedMap<String, String> labels) {
        return labels.entrySet().stream()
                .map(label -> label.getKey() + "=" + label.getValue() + "\n")
                .collect(Collectors.joining());
    }

    /** Returns the labels of a node with discrete GPUs; none if it has no GPU. */
    SortedMap<String, String> of(DetailedReport report) throws IOException {
        List<GpuDetails> gpus = report.gpus();
        if (gpus.isEmpty()) {
            return labels;
        }
        putNode(report.driverVersion(), report.cudaVersion());
        put(GPU + ".mode", mode(gpus));
        gpus.stream()
                .flatMap(gpu -> gpu.migCapable().stream())
                .reduce(Boolean::logicalOr)
                .ifPresent(capable -> put(PREFIX + "mig.capable", capable));
        put(PREFIX + "vgpu.present", gpus.stream().anyMatch(GpuDetails::isVirtual));
        List<String> cliques =
                gpus.stream().flatMap(gpu -> gpu.clique().stream()).distinct().toList();
        if (cliques.size() == 1) {
            put(GPU + ".clique", cliques.get(0));
        }
        putWholeGpus(gpus);
        putMigDevices(report);
        return labels;
    }

    /** Returns the labels of a Jetson, which NVIDIA's program takes from CUDA ({@code internal/resource/cuda-lib.go}). */
    SortedMap<String, String> of(DriverFacts.Jetson jetson) throws IOException {
        putNode(UNKNOWN + "." + UNKNOWN + "." + UNKNOWN, jetson.cudaVersion());
        put(GPU + ".mode", UNKNOWN);
        put(PREFIX + "mig.capable", false);
        put(PREFIX + "vgpu.present", false);
        Optional<JetsonChip> chip = JetsonChip.of(host, jetson.release());
        putResource(GPU, chip.map(JetsonChip::product).orElse(""), 1, options.replicas());
        putHardware(
                JetsonChip.memory(host), chip.map(JetsonChip::computeCapability).orElse(""));
        return labels;
    }

    private void putNode(String driverVersion, String cudaVersion) throws IOException {
        // NVIDIA's operator writes this one (26.7, controllers/state_manager.go), and charts select on it.
        put(GPU + ".present", true);
        String machine = host.peekText(HostPath.of("/sys/class/dmi/id/product_name"));
        put(GPU + ".machine", machine.isBlank() ? UNKNOWN : machine);
        put(PREFIX + "mig.strategy", options.migStrategy().name().toLowerCase(Locale.ROOT));
        put(PREFIX + "mps.capable", false);
        putVersion("cuda.driver", driverVersion, "major", "minor", "rev");
        putVersion("cuda.driver-version", driverVersion, "major", "minor", "revision");
        putVersion("cuda.runtime", cudaVersion, "major", "minor");
        putVersion("cuda.runtime-version", cudaVersion, "major", "minor");
    }

    private void putVersion(String name, String version, String... parts) {
        if (version.isEmpty()) {
            return;
        }
        String[] numbers = version.split("\\.", -1);
        for (int i = 0; i < parts.length; i++) {
            put(PREFIX + name + "." + parts[i], i < numbers.length ? numbers[i] : "");
        }
        if (name.endsWith("-version")) {
            put(PREFIX + name + ".full", version);
        }
    }

    private String mode(List<GpuDetails> gpus) throws IOException {
        Set<String> classes = new HashSet<>();
        for (GpuDetails gpu : gpus) {
            classes.add(PciGpu.attribute(host, gpu.card().bus(), "class"));
        }
        if (classes.equals(Set.of("0x030200"))) {
            return "compute";
        }
        return classes.equals(Set.of("0x030000")) ? "graphics" : UNKNOWN;
    }

    /**
     * Describes one model, an undivided one if there is any. Where NVIDIA's program picks among them at random, this
     * takes the most numerous, and then the first.
     */
    private void putWholeGpus(List<GpuDetails> gpus) {
        List<String> models = Lists.map(gpus, gpu -> gpu.card().name());
        GpuDetails gpu = Collections.min(
                gpus,
                Comparator.comparing((GpuDetails one) -> one.card().migEnabled())
                        .thenComparing(
                                one -> -Collections.frequency(models, one.card().name())));
        String model = gpu.card().name();
        putResource(GPU, model, Collections.frequency(models, model), gpu.card().migEnabled() ? 0 : options.replicas());
        putHardware(gpu.memory(), gpu.computeCapability());
    }

    private void putMigDevices(DetailedReport report) {
        List<GpuReport.Card> cards = report.summary().gpus();
        if (options.violation(cards).isPresent()) {
            GpuReport.Card divided =
                    Lists.first(cards, GpuReport.Card::migEnabled).orElseThrow();
            putResource(GPU, divided.name() + " MIG INVALID", 0, 0);
            put(GPU + ".sharing-strategy", "");
            put(GPU + ".memory", 0);
            return;
        }
        List<String> resources = cards.stream()
                .flatMap(card -> card.instances().stream())
                .map(options::resourceOf)
                .toList();
        Set<String> described = new HashSet<>();
        for (GpuDetails gpu : report.gpus()) {
            for (GpuReport.Instance instance : gpu.card().instances()) {
                String resource = options.resourceOf(instance);
                if (!instance.profile().isEmpty() && described.add(resource)) {
                    putMigDevice(resource, gpu, instance, Collections.frequency(resources, resource));
                }
            }
        }
    }

    private void putMigDevice(String resource, GpuDetails gpu, GpuReport.Instance instance, int count) {
        String product = gpu.card().name() + " MIG " + OfferOptions.profileName(instance);
        putResource(resource, product, count, options.replicas());
        MIG_ATTRIBUTES.forEach((name, element) -> {
            int quantity = gpu.quantity(instance, element);
            if (quantity >= 0) {
                put(resource + "." + name, quantity);
            }
        });
        Matcher slices = SLICES.matcher(instance.profile());
        if (slices.lookingAt()) {
            put(resource + ".slices.gi", slices.group(2));
            put(resource + ".slices.ci", slices.group(slices.group(1) == null ? 2 : 1));
        }
    }

    private void putResource(String resource, String product, int count, int replicas) {
        if (!product.isEmpty()) {
            put(resource + ".product", product + (replicas > 1 ? " SHARED" : ""));
        }
        put(resource + ".count", count);
        put(resource + ".replicas", replicas);
        put(resource + ".sharing-strategy", replicas > 1 ? "time-slicing" : "none");
    }

    private void putHardware(int memory, String computeCapability) {
        if (memory > 0) {
            put(GPU + ".memory", memory);
        }
        if (!computeCapability.isEmpty()) {
            putVersion("gpu.compute", computeCapability, "major", "minor");
            String[] numbers = computeCapability.split("\\.", -1);
            put(GPU + ".family", family(Integer.parseInt(numbers[0]), Integer.parseInt(numbers[1])));
        }
    }

    private static String family(int major, int minor) {
        return switch (major) {
            case 3 -> "kepler";
            case 5 -> "maxwell";
            case 6 -> "pascal";
            case 7 -> minor < 5 ? "volta" : "turing";
            case 8 -> minor < 9 ? "ampere" : "ada-lovelace";
            case 9 -> "hopper";
            case 10, 12 -> "blackwell";
            case 13 -> "rubin";
            default -> "undefined";
        };
    }

    /**
     * Drops what a label may not hold, and joins the words with hyphens, as NVIDIA's program does. It also cuts a value
     * that Kubernetes would refuse for its length, or for punctuation at an end, as in {@code To Be Filled By O.E.M.}
     */
    private void put(String key, Object value) {
        String words =
                value.toString().replaceAll("[^-A-Za-z0-9_. ]", "").strip().replaceAll(" +", "-");
        labels.put(
                key,
                words.substring(0, Math.min(words.length(), MAX_VALUE_LENGTH)).replaceAll("^[-_.]+|[-_.]+$", ""));
    }
}
