package dev.cdigen.internal.discover;

import dev.cdigen.internal.host.GpuReport;
import dev.cdigen.internal.host.HostPath;
import dev.cdigen.internal.host.Tree;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Reads what the kernel driver publishes, which needs no program and cannot hang on a failed GPU. */
public final class ProcDriver {
    private static final String DIRECTORY = "/proc/driver/nvidia";

    private ProcDriver() {}

    /** Returns the driver's version and its GPUs in PCI order, which is the order of their indices. */
    public static GpuReport read(Roots roots) throws IOException {
        return read(roots.host());
    }

    public static GpuReport read(Tree host) throws IOException {
        RootedPath gpus = new RootedPath(host, HostPath.of(DIRECTORY + "/gpus"));
        List<GpuReport.Card> cards = new ArrayList<>();
        for (String name : gpus.list()) {
            Map<String, String> fields = fields(text(gpus.append(name).append("information")), ':');
            if (!"Yes".equals(fields.get("GPU Excluded"))) {
                cards.add(new GpuReport.Card(
                        fields.getOrDefault("Model", ""),
                        GpuReport.uuid(fields.getOrDefault("GPU UUID", "")),
                        GpuReport.bus(fields.getOrDefault("Bus Location", name)),
                        GpuReport.number(fields.getOrDefault("Device Minor", "")),
                        false,
                        List.of()));
            }
        }
        cards.sort(Comparator.comparing((GpuReport.Card card) -> card.bus().length())
                .thenComparing(GpuReport.Card::bus));
        return new GpuReport(version(host), "", cards);
    }

    static String version(Tree host) throws IOException {
        String text = host.text(HostPath.of(DIRECTORY + "/version"))
                        .orElse("")
                        .lines()
                        .findFirst()
                        .orElse("") + " "
                + host.text(HostPath.of("/sys/module/nvidia/version")).orElse("");
        if (text.isBlank()) {
            return "";
        }
        Matcher version =
                Pattern.compile("\\s(\\d{3,4}\\.\\d{1,4}(\\.\\d{1,4})?)(\\s|$)").matcher(text);
        return version.find() ? version.group(1) : "";
    }

    /** Returns whether any GPU is divided. {@code /proc} shows that much, but not the instances' indices or UUIDs. */
    static boolean showsMig(Roots roots) throws IOException {
        RootedPath capabilities = roots.onHost(DIRECTORY + "/capabilities");
        for (String name : capabilities.list()) {
            if (name.startsWith("gpu")
                    && !capabilities.append(name).append("mig").list().isEmpty()) {
                return true;
            }
        }
        return false;
    }

    /** Returns the N of {@code /dev/nvidia-caps/nvidia-capN} for keys such as {@code gpu0/gi1/access}. */
    static Map<String, String> migMinors(Roots roots) throws IOException {
        return fields(text(roots.onHost("/proc/driver/nvidia-caps/mig-minors")), ' ');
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

    private static String text(RootedPath file) throws IOException {
        return file.tree().text(file.path()).orElse("");
    }
}
