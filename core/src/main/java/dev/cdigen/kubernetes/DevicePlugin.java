package dev.cdigen.kubernetes;

import dev.cdigen.finding.CdiException;
import dev.cdigen.finding.Code;
import dev.cdigen.finding.Option;
import dev.cdigen.internal.text.Quoted;
import java.util.Locale;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.regex.Pattern;

/**
 * The DaemonSet of NVIDIA's device plugin, not of cdigen's, which is {@code cdi kubernetes serve}. Either offers a
 * node's GPUs to pods as {@code nvidia.com/gpu}.
 *
 * <pre>{@code
 * String manifest = DevicePlugin.forJetson().withRuntimeClass(RuntimeClass.forHandler("nvidia")).toYaml();
 * }</pre>
 */
public final class DevicePlugin {
    /** How the plugin tells the node which GPUs a pod was given. */
    public enum ListStrategy {
        /** In {@code NVIDIA_VISIBLE_DEVICES}, for the NVIDIA runtime. The default. */
        ENVVAR,
        /** As mounts, for an NVIDIA runtime that is configured to accept them. */
        VOLUME_MOUNTS,
        /** In an annotation, for containerd. The plugin then writes a spec of its own. */
        CDI_ANNOTATIONS,
        /** In a CRI field, for containerd. The plugin then writes a spec of its own. */
        CDI_CRI;

        boolean isCdi() {
            return this == CDI_ANNOTATIONS || this == CDI_CRI;
        }

        String spelling() {
            return name().toLowerCase(Locale.ROOT).replace('_', '-');
        }
    }

    private static final Pattern REFERENCE = Pattern.compile("(?!.*://)[\\w\\[][\\w.:/@+\\[\\]-]*");

    private final DaemonSet daemonSet;

    private DevicePlugin(DaemonSet daemonSet) {
        this.daemonSet = daemonSet;
    }

    /** Returns the plugin for nodes with discrete GPUs. */
    public static DevicePlugin forDiscreteGpus() {
        return new DevicePlugin(new DaemonSet(false));
    }

    /** Returns the plugin for Jetson nodes, each of which has the one device {@code tegra}. */
    public static DevicePlugin forJetson() {
        return new DevicePlugin(new DaemonSet(true));
    }

    /**
     * Returns this plugin under another name than NVIDIA's own manifest has, so that a cluster can hold several.
     *
     * @throws CdiException if {@code name} is not a DNS label
     */
    public DevicePlugin withName(String name) {
        return with(copy -> copy.name = ObjectNames.requireDnsLabel(Option.PLUGIN_NAME, name));
    }

    /**
     * Returns this plugin for only those nodes that have this label, besides any given before.
     *
     * @throws CdiException if no node can have such a label, or {@code key} already has another value
     */
    public DevicePlugin withNodeSelector(String key, String value) {
        if (!daemonSet.nodeSelector.getOrDefault(key, value).equals(value)) {
            throw Code.OPTION_INVALID.refusal(
                    Option.NODE_SELECTOR,
                    "a node must have every label, and none has two values of " + Quoted.of(key),
                    "give one, or make a DaemonSet for each with " + Option.PLUGIN_NAME.mention());
        }
        return with(copy -> copy.nodeSelector.put(
                ObjectNames.requireLabelKey(Option.NODE_SELECTOR, key),
                ObjectNames.requireLabelValue(Option.NODE_SELECTOR, value)));
    }

    /**
     * Returns this plugin with another image than NVIDIA's v0.20.0.
     *
     * @throws CdiException if {@code image} cannot be an image reference
     */
    public DevicePlugin withImage(String image) {
        // The API server takes any text here, and the pods then fail one by one.
        if (!REFERENCE.matcher(image).matches()) {
            throw Code.OPTION_INVALID.refusal(
                    Option.PLUGIN_IMAGE,
                    Quoted.of(image) + " is not an image reference",
                    "write it as REGISTRY/NAME:TAG");
        }
        return with(copy -> copy.image = image);
    }

    /**
     * Returns this plugin in another namespace than {@code kube-system}.
     *
     * @throws CdiException if {@code namespace} is not a DNS label
     */
    public DevicePlugin withNamespace(String namespace) {
        return with(copy -> copy.namespace = ObjectNames.requireDnsLabel(Option.NAMESPACE, namespace));
    }

    /**
     * Returns this plugin with another strategy than {@link ListStrategy#ENVVAR}. With a CDI strategy it starts only
     * where the driver has NVML, which on a Jetson means JetPack 6 or later.
     */
    public DevicePlugin withListStrategy(ListStrategy strategy) {
        return with(copy -> copy.strategy = strategy);
    }

    /** Returns this plugin for nodes on which the NVIDIA runtime is not the default, so that its pods must name it. */
    public DevicePlugin withRuntimeClass(RuntimeClass runtimeClass) {
        return with(copy -> copy.runtimeClass = Optional.of(runtimeClass));
    }

    /** Returns the manifest, for {@code kubectl apply}. */
    public String toYaml() {
        return daemonSet.manifest().toYaml();
    }

    private DevicePlugin with(Consumer<DaemonSet> change) {
        DaemonSet copy = daemonSet.copy();
        change.accept(copy);
        return new DevicePlugin(copy);
    }
}
