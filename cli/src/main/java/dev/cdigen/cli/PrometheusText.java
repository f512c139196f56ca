package dev.cdigen.cli;

import dev.cdigen.doctor.Diagnosis;
import dev.cdigen.finding.Finding;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Collectors;

/** A diagnosis as gauges in Prometheus's text format, for node_exporter's textfile collector. */
final class PrometheusText {
    private PrometheusText() {}

    static String of(Diagnosis diagnosis, List<Finding> all, boolean healthy) {
        Map<String, Long> findings = all.stream()
                .collect(Collectors.groupingBy(PrometheusText::labels, TreeMap::new, Collectors.counting()));
        Map<String, Integer> engines = new TreeMap<>();
        // Codes and the names of engines, users and releases hold nothing that a label must escape.
        diagnosis.engines().forEach(engine -> engines.put("{engine=\"" + engine + "\"}", 1));
        return gauge("healthy", "Whether the doctor passed the host.", Map.of("", healthy ? 1 : 0))
                + gauge("gpus", "GPUs that the driver has in working order.", Map.of("", diagnosis.gpuCount()))
                + gauge(
                        "devices",
                        "CDI devices that the specs define.",
                        Map.of("", diagnosis.deviceNames().size()))
                + gauge("engine_info", "The engines that were examined.", engines)
                + gauge("findings", "The doctor's findings, by code.", findings);
    }

    private static String labels(Finding finding) {
        return "{code=\"" + finding.code() + "\",severity=\""
                + finding.severity().name().toLowerCase(Locale.ROOT) + "\"}";
    }

    private static String gauge(String suffix, String help, Map<String, ? extends Number> byLabels) {
        String name = "cdigen_" + suffix;
        StringBuilder text = new StringBuilder("# HELP " + name + " " + help + "\n# TYPE " + name + " gauge\n");
        byLabels.forEach((labels, value) -> text.append(name + labels + " " + value + "\n"));
        return text.toString();
    }
}
