package dev.cdigen.cli;

import dev.cdigen.kubernetes.DevicePlugin;
import dev.cdigen.kubernetes.RuntimeClass;
import java.util.List;
import java.util.Map;

/** {@code cdi kubernetes device-plugin}. */
final class DevicePluginCommand extends ManifestAction {
    private final Flag<Boolean> jetson =
            add(Flag.toggle("--jetson", "The nodes are Jetsons, and have no discrete GPUs."));

    private final Flag<String> runtimeClass = add(Flag.text(
            "--runtime-class NAME", "The RuntimeClass to run with. Needed unless the NVIDIA runtime is the default."));

    private final Flag<String> image =
            add(Flag.text("--image IMAGE", "The plugin's image (default: NVIDIA's v0.20.0)."));

    private final Flag<String> namespace = add(Flag.text("--namespace NAME", "Where it runs (default: kube-system)."));

    private final Flag<DevicePlugin.ListStrategy> strategy = add(Flag.choice(
            "--device-list-strategy HOW",
            "envvar (default), volume-mounts, cdi-annotations or cdi-cri.",
            List.of(DevicePlugin.ListStrategy.values())));

    private final Flag<String> name =
            add(Flag.text("--name NAME", "The DaemonSet's name (default: nvidia-device-plugin-daemonset)."));

    private final Flag<Map.Entry<String, String>> nodeSelector =
            add(Flag.pair("--node-selector KEY=VALUE", "Run only on nodes with this label. Repeat it for more.")
                    .listed());

    DevicePluginCommand() {
        super(
                "device-plugin",
                "Print the DaemonSet of NVIDIA's own device plugin.%nFor cdigen's, run cdi setup --kubernetes.",
                "cdi kubernetes device-plugin --jetson");
    }

    @Override
    String manifest() {
        DevicePlugin plugin = (jetson.isOn() ? DevicePlugin.forJetson() : DevicePlugin.forDiscreteGpus())
                .withListStrategy(strategy.orElse(DevicePlugin.ListStrategy.ENVVAR));
        if (runtimeClass.isGiven()) {
            // A pod refers to a class by its name alone.
            plugin = plugin.withRuntimeClass(RuntimeClass.forHandler("nvidia").withName(runtimeClass.get()));
        }
        plugin = image.applyTo(plugin, DevicePlugin::withImage);
        plugin = name.applyTo(plugin, DevicePlugin::withName);
        plugin = nodeSelector.applyTo(plugin, (same, label) -> same.withNodeSelector(label.getKey(), label.getValue()));
        return namespace.applyTo(plugin, DevicePlugin::withNamespace).toYaml();
    }
}
