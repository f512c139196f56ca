package dev.cdigen.kubernetes;

import dev.cdigen.document.Quoted;
import dev.cdigen.document.Yaml;
import dev.cdigen.finding.CdiException;
import dev.cdigen.finding.Code;
import java.util.Locale;
import java.util.Optional;
import java.util.regex.Pattern;

/**
 * The DaemonSet of NVIDIA's device plugin, which offers a node's GPUs to pods as {@code nvidia.com/gpu}.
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

    private static final String IMAGE = "nvcr.io/nvidia/k8s-device-plugin:v0.20.0";
    private static final String NAMESPACE = "kube-system";
    private static final Pattern DNS_LABEL = Pattern.compile("[a-z0-9]([-a-z0-9]{0,61}[a-z0-9])?");
    private static final Pattern REFERENCE = Pattern.compile("(?!.*://)[\\w\\[][\\w.:/@+\\[\\]-]*");

    private final boolean jetson;
    private final String image;
    private final String namespace;
    private final ListStrategy strategy;
    private final Optional<RuntimeClass> runtimeClass;

    private DevicePlugin(
            boolean jetson,
            String image,
            String namespace,
            ListStrategy strategy,
            Optional<RuntimeClass> runtimeClass) {
        this.jetson = jetson;
        this.image = image;
        this.namespace = namespace;
        this.strategy = strategy;
        this.runtimeClass = runtimeClass;
    }

    /** Returns the plugin for nodes with discrete GPUs. */
    public static DevicePlugin forDiscreteGpus() {
        return new DevicePlugin(false, IMAGE, NAMESPACE, ListStrategy.ENVVAR, Optional.empty());
    }

    /** Returns the plugin for Jetson nodes, each of which has the one device {@code tegra}. */
    public static DevicePlugin forJetson() {
        return new DevicePlugin(true, IMAGE, NAMESPACE, ListStrategy.ENVVAR, Optional.empty());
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
                    "--image", Quoted.of(image) + " is not an image reference", "write it as REGISTRY/NAME:TAG");
        }
        return new DevicePlugin(jetson, image, namespace, strategy, runtimeClass);
    }

    /**
     * Returns this plugin in another namespace than {@code kube-system}.
     *
     * @throws CdiException if {@code namespace} is not a DNS label
     */
    public DevicePlugin withNamespace(String namespace) {
        if (!DNS_LABEL.matcher(namespace).matches()) {
            throw Code.OPTION_INVALID.refusal(
                    "--namespace",
                    "Kubernetes does not accept the namespace " + Quoted.of(namespace),
                    "use at most 63 lower-case letters, digits and inner hyphens");
        }
        return new DevicePlugin(jetson, image, namespace, strategy, runtimeClass);
    }

    /**
     * Returns this plugin with another strategy than {@link ListStrategy#ENVVAR}.
     *
     * @throws CdiException for a CDI strategy on a Jetson
     */
    public DevicePlugin withListStrategy(ListStrategy strategy) {
        if (jetson && strategy.isCdi()) {
            throw Code.UNSUPPORTED.refusal(
                    "--device-list-strategy " + strategy.spelling(),
                    "the device plugin supports its CDI strategies only on NVML-based systems, and not on a Jetson",
                    "use envvar; the NVIDIA runtime's CDI mode then applies the spec (cdi kubernetes bundle --spec)");
        }
        return new DevicePlugin(jetson, image, namespace, strategy, runtimeClass);
    }

    /** Returns this plugin for nodes on which the NVIDIA runtime is not the default, so that its pods must name it. */
    public DevicePlugin withRuntimeClass(RuntimeClass runtimeClass) {
        return new DevicePlugin(jetson, image, namespace, strategy, Optional.of(runtimeClass));
    }

    /** Returns the manifest, for {@code kubectl apply}. */
    public String toYaml() {
        return Yaml.write(new DaemonSet(jetson, image, namespace, strategy, runtimeClass)::write);
    }
}
