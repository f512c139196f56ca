package dev.cdigen.internal.gpu;

import dev.cdigen.internal.collect.Lists;
import dev.cdigen.internal.host.GpuReport;
import dev.cdigen.internal.host.HostPath;
import dev.cdigen.internal.host.Tree;
import dev.cdigen.internal.host.VisibleHost;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * Reads what the kernel driver publishes in {@code /proc}, which needs no program and cannot hang on a failed GPU.
 * The files are written by NVIDIA/open-gpu-kernel-modules, {@code kernel-open/nvidia/nv-procfs.c} (commit 1739a20e).
 */
public final class ProcDriver {
    static final HostPath GPUS = HostPath.of("/proc/driver/nvidia/gpus");
    private static final HostPath CAPABILITIES = HostPath.of("/proc/driver/nvidia/capabilities");
    private static final HostPath MODULE_VERSION = HostPath.of("/sys/module/nvidia/version");

    /** Sorts PCI addresses by number. A longer address has a higher domain. */
    static final Comparator<String> PCI_ORDER =
            Comparator.comparingInt(String::length).thenComparing(Comparator.naturalOrder());

    private ProcDriver() {}

    /** Returns the driver's version and its usable GPUs in PCI order, which is the order of their indices. */
    public static GpuReport read(Tree host) throws IOException {
        List<GpuReport.Card> cards = new ArrayList<>();
        for (String address : host.list(GPUS)) {
            card(address, host.text(information(address)).orElse("")).ifPresent(cards::add);
        }
        cards.sort(Comparator.comparing(GpuReport.Card::bus, PCI_ORDER));
        return new GpuReport(version(host), "", cards);
    }

    /** Returns the version of the loaded kernel module; empty if none is loaded. */
    public static String version(Tree host) throws IOException {
        String text = host.text(HostPath.of("/proc/driver/nvidia/version"))
                        .orElse("")
                        .lines()
                        .findFirst()
                        .orElse("") + " "
                + host.text(MODULE_VERSION).orElse("");
        if (text.isBlank()) {
            return "";
        }
        Matcher version =
                Pattern.compile("\\s(\\d{3,4}\\.\\d{1,4}(\\.\\d{1,4})?)(\\s|$)").matcher(text);
        return version.find() ? version.group(1) : "";
    }

    /** Returns whether any GPU has MIG instances. {@code /proc} does not give their indices or UUIDs. */
    public static boolean showsMig(Tree host) throws IOException {
        return Lists.any(
                host.list(CAPABILITIES),
                name -> name.startsWith("gpu")
                        && !host.list(CAPABILITIES.append(name).append("mig")).isEmpty());
    }

    /**
     * Returns texts that change when the driver, a GPU or a MIG instance comes or goes. It only lists directories of
     * {@code /proc}, which wakes no GPU, and so may be polled.
     */
    public static List<String> outline(VisibleHost host) throws IOException {
        List<String> outline = new ArrayList<>(host.peekList(GPUS));
        outline.add(host.peekText(MODULE_VERSION));
        host.attempt(() -> host.tree().glob(CAPABILITIES.append("gpu*/mig/gi*/*")))
                .ifPresent(instances -> instances.forEach(path -> outline.add(path.toString())));
        return outline;
    }

    /** Returns the N of {@code /dev/nvidia-caps/nvidia-capN} for keys such as {@code gpu0/gi1/access}. */
    public static Map<String, String> migMinors(Tree host) throws IOException {
        return fields(
                host.text(HostPath.of("/proc/driver/nvidia-caps/mig-minors")).orElse(""), ' ');
    }

    static HostPath information(String address) {
        return GPUS.append(address).append("information");
    }

    /** Parses a GPU's {@link #information} file. Returns nothing if a module parameter excludes the GPU. */
    static Optional<GpuReport.Card> card(String address, String information) {
        Map<String, String> fields = fields(information, ':');
        if ("Yes".equals(fields.get("GPU Excluded"))) {
            return Optional.empty();
        }
        return Optional.of(new GpuReport.Card(
                fields.getOrDefault("Model", ""),
                GpuReport.uuid(fields.getOrDefault("GPU UUID", "")),
                GpuReport.bus(fields.getOrDefault("Bus Location", address)),
                GpuReport.number(fields.getOrDefault("Device Minor", "")),
                false,
                List.of()));
    }

    private static Map<String, String> fields(String text, char separator) {
        Map<String, String> fields = new HashMap<>();
        text.lines().forEach(line -> {
            int at = line.indexOf(separator);
            if (at > 0) {
                fields.put(line.substring(0, at).strip(), line.substring(at + 1).strip());
            }
        });
        return fields;
    }
}
