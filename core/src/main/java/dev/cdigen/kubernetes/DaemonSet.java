package dev.cdigen.kubernetes;

import static dev.cdigen.internal.text.Members.with;

import dev.cdigen.internal.gpu.GpuResource;
import dev.cdigen.internal.text.Members;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.SortedMap;
import java.util.TreeMap;

/**
 * Writes the manifest of a {@link DevicePlugin}, which changes these settings only in a fresh copy. Names, variables and
 * paths are those of NVIDIA/k8s-device-plugin 0.20.0.
 */
final class DaemonSet {
    // The names of NVIDIA's own manifest, so that applying ours replaces it and no node runs two plugins.
    private static final String NAME = "nvidia-device-plugin-daemonset";
    private static final String LABEL = "nvidia-device-plugin-ds";
    private static final String CONTAINER = "nvidia-device-plugin-ctr";

    private static final String SOCKETS = GpuResource.PLUGIN_DIRECTORY;
    private static final String SPECS = "/var/run/cdi";
    private static final String DRIVER_ROOT = "/driver-root";

    private record Volume(String name, String onNode, String type, String inPod, boolean readOnly) {
        Members source() {
            return with("name", name).and("hostPath", with("path", onNode).and("type", type));
        }

        Members mount() {
            Members mount = with("name", name).and("mountPath", inPod);
            return readOnly ? mount.and("readOnly", true) : mount;
        }
    }

    private final boolean jetson;
    final SortedMap<String, String> nodeSelector = new TreeMap<>();
    String name = NAME;
    String namespace = "kube-system";
    String image = "nvcr.io/nvidia/k8s-device-plugin:v0.20.0";
    DevicePlugin.ListStrategy strategy = DevicePlugin.ListStrategy.ENVVAR;
    Optional<RuntimeClass> runtimeClass = Optional.empty();

    DaemonSet(boolean jetson) {
        this.jetson = jetson;
    }

    DaemonSet copy() {
        DaemonSet copy = new DaemonSet(jetson);
        copy.nodeSelector.putAll(nodeSelector);
        copy.name = name;
        copy.namespace = namespace;
        copy.image = image;
        copy.strategy = strategy;
        copy.runtimeClass = runtimeClass;
        return copy;
    }

    Members manifest() {
        // Each DaemonSet has a label of its own, or it would select the pods of another.
        Members label = with("name", name.equals(NAME) ? LABEL : name);
        Members template = with("metadata", with("labels", label)).and("spec", pod());
        return with("apiVersion", "apps/v1")
                .and("kind", "DaemonSet")
                .and("metadata", with("name", name).and("namespace", namespace))
                .and("spec", with("selector", with("matchLabels", label)).and("template", template));
    }

    private Members pod() {
        Members pod = new Members();
        runtimeClass.ifPresent(selected -> pod.and("runtimeClassName", selected.name()));
        if (!nodeSelector.isEmpty()) {
            pod.and("nodeSelector", nodeSelector);
        }
        Members toleration =
                with("key", GpuResource.NAME).and("operator", "Exists").and("effect", "NoSchedule");
        Members container = with("name", CONTAINER)
                .and("image", image)
                .and("env", environment())
                .and("securityContext", privileges())
                .and("volumeMounts", volumes().stream().map(Volume::mount).toList());
        return pod.and("priorityClassName", "system-node-critical")
                .and("tolerations", List.of(toleration))
                .and("containers", List.of(container))
                .and("volumes", volumes().stream().map(Volume::source).toList());
    }

    /** A runtime that takes devices as mounts may heed NVIDIA_VISIBLE_DEVICES only with SYS_ADMIN, and the plugin uses it. */
    private Members privileges() {
        return strategy == DevicePlugin.ListStrategy.VOLUME_MOUNTS
                ? with("capabilities", with("add", List.of("SYS_ADMIN")))
                : with("allowPrivilegeEscalation", false).and("capabilities", with("drop", List.of("ALL")));
    }

    private List<Members> environment() {
        List<Members> environment = new ArrayList<>();
        environment.add(with("name", "DEVICE_LIST_STRATEGY").and("value", strategy.spelling()));
        if (jetson) {
            environment.add(with("name", "DEVICE_DISCOVERY_STRATEGY").and("value", "tegra"));
        }
        if (readsDriver()) {
            environment.add(with("name", "NVIDIA_DRIVER_ROOT").and("value", "/"));
            environment.add(with("name", "DRIVER_ROOT_CTR_PATH").and("value", DRIVER_ROOT));
        }
        return environment;
    }

    private List<Volume> volumes() {
        List<Volume> volumes = new ArrayList<>();
        volumes.add(new Volume("kubelet-device-plugins-dir", SOCKETS, "Directory", SOCKETS, false));
        if (readsDriver()) {
            volumes.add(new Volume("driver-root", "/", "Directory", DRIVER_ROOT, true));
        }
        if (strategy.isCdi()) {
            volumes.add(new Volume("cdi-root", SPECS, "DirectoryOrCreate", SPECS, false));
        }
        return volumes;
    }

    /** A plugin that writes its own spec must find the driver's files as the node has them. */
    private boolean readsDriver() {
        return jetson || strategy.isCdi();
    }
}
