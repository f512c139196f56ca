package dev.cdigen.cli;

import dev.cdigen.kubernetes.DevicePlugin;
import dev.cdigen.kubernetes.RuntimeClass;
import java.util.LinkedHashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;

/** {@code cdi kubernetes device-plugin}. */
@Command(
        name = "device-plugin",
        description = "Print the DaemonSet of NVIDIA's device plugin, which offers GPUs to pods.",
        footer = "  cdi kubernetes device-plugin --jetson | kubectl apply -f -")
final class DevicePluginCommand extends ManifestAction {
    @Option(names = "--jetson", order = 1, description = "The nodes are Jetsons, and have no discrete GPUs.")
    private boolean jetson;

    @Option(
            names = "--runtime-class",
            order = 2,
            paramLabel = "NAME",
            description = "The RuntimeClass to run with. Needed unless the NVIDIA runtime is the default.")
    private @Nullable String runtimeClass;

    @Option(
            names = "--image",
            order = 3,
            paramLabel = "IMAGE",
            description = "The plugin's image (default: NVIDIA's v0.20.0).")
    private @Nullable String image;

    @Option(
            names = "--namespace",
            order = 4,
            paramLabel = "NAME",
            description = "Where it runs (default: kube-system).")
    private @Nullable String namespace;

    @Option(
            names = "--device-list-strategy",
            order = 5,
            paramLabel = "HOW",
            description = "envvar (default), volume-mounts, cdi-annotations or cdi-cri.")
    private String strategy = "envvar";

    @Option(
            names = "--name",
            order = 6,
            paramLabel = "NAME",
            description = "The DaemonSet's name (default: nvidia-device-plugin-daemonset).")
    private @Nullable String name;

    @Option(
            names = "--node-selector",
            order = 7,
            paramLabel = "KEY=VALUE",
            split = ",",
            description = "Run only on nodes with this label. Repeat it for more.")
    private Map<String, String> nodeSelector = new LinkedHashMap<>();

    @CommandLine.Spec
    @SuppressWarnings("NullAway.Init") // Set by picocli.
    private CommandSpec command;

    @Override
    String manifest() {
        DevicePlugin plugin = (jetson ? DevicePlugin.forJetson() : DevicePlugin.forDiscreteGpus())
                .withListStrategy(new Choices(command)
                        .one("--device-list-strategy", DevicePlugin.ListStrategy.values(), strategy));
        if (runtimeClass != null) {
            // A pod refers to a class by its name alone.
            plugin = plugin.withRuntimeClass(RuntimeClass.forHandler("nvidia").withName(runtimeClass));
        }
        if (image != null) {
            plugin = plugin.withImage(image);
        }
        if (name != null) {
            plugin = plugin.withName(name);
        }
        for (Map.Entry<String, String> label : nodeSelector.entrySet()) {
            plugin = plugin.withNodeSelector(label.getKey(), label.getValue());
        }
        return (namespace == null ? plugin : plugin.withNamespace(namespace)).toYaml();
    }
}
