package dev.cdigen.cli;

import dev.cdigen.finding.Code;
import dev.cdigen.internal.gpu.MonitorFile;
import dev.cdigen.internal.host.HostPath;
import dev.cdigen.internal.host.Machine;
import dev.cdigen.internal.host.VisibleHost;
import dev.cdigen.internal.plugin.NodeSurvey;
import dev.cdigen.internal.text.Members;
import java.io.IOException;
import java.nio.file.Path;
import java.util.Locale;
import java.util.SortedMap;
import java.util.TreeMap;

/** {@code cdi kubernetes labels}. */
final class LabelsCommand extends Action {
    /** What a shell takes as it stands, and all that a label or a node's name can hold. */
    private static final String PLAIN = "[-\\w./]*";

    private final OfferFlags offer = include(new OfferFlags());
    private final RootFlag root = include(new RootFlag());
    private final Flag<Path> nvidiaSmi = add(HostFlags.nvidiaSmi());

    LabelsCommand() {
        super("labels", "Print the kubectl command that labels this node's GPUs.", "cdi kubernetes labels");
    }

    @Override
    void run(Report report) throws IOException {
        VisibleHost host = new VisibleHost(Machine.of(root.host()));
        SortedMap<String, String> labels = offer.isAnyGiven() || nvidiaSmi.isGiven() ? new TreeMap<>() : stored(host);
        if (labels.isEmpty()) {
            NodeSurvey survey = NodeSurvey.take(host.machine(), nvidiaSmi.value(), offer.options());
            report.add(survey.findings());
            labels.putAll(survey.labels());
        }
        if (labels.isEmpty() && !report.failed()) {
            throw Code.DRIVER_MISSING.refusal(
                    "/proc/driver/nvidia/gpus", "this node has no NVIDIA GPU to label", "load the driver");
        }
        StringBuilder command = new StringBuilder("kubectl label --overwrite node " + nodeName(host));
        labels.forEach(
                (key, value) -> command.append(' ').append(key).append('=').append(value));
        report.printResult(command + "\n");
        report.addMembers(Members.with("labels", labels));
    }

    /** Returns the labels of the node's monitor, if it has one, since that knows the options that the plugin runs with. */
    private static SortedMap<String, String> stored(VisibleHost host) throws IOException {
        SortedMap<String, String> labels = new TreeMap<>();
        if (host.peek(MonitorFile.LAYOUT.path()).isPresent()) {
            host.peekText(MonitorFile.LABELS)
                    .lines()
                    .filter(line -> line.matches("nvidia\\.com/" + PLAIN + "=" + PLAIN))
                    .map(line -> line.split("=", 2))
                    .forEach(label -> labels.put(label[0], label[1]));
        }
        return labels;
    }

    /** Returns the name that a kubelet gives its node unless it is told another. */
    private static String nodeName(VisibleHost host) throws IOException {
        String name = host.peekText(HostPath.of("/proc/sys/kernel/hostname")).strip();
        return name.matches("\\w" + PLAIN) ? name.toLowerCase(Locale.ROOT) : "NODE";
    }
}
