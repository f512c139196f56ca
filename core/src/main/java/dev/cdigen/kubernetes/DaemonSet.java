package dev.cdigen.kubernetes;

import dev.cdigen.internal.gpu.GpuResource;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.SortedMap;
import java.util.TreeMap;
import tools.jackson.core.JsonGenerator;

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

    private record Volume(String name, String onNode, String type, String inPod, boolean readOnly) {}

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

    void write(JsonGenerator yaml) {
        yaml.writeStartObject().writeStringProperty("apiVersion", "apps/v1").writeStringProperty("kind", "DaemonSet");
        yaml.writeObjectPropertyStart("metadata")
                .writeStringProperty("name", name)
                .writeStringProperty("namespace", namespace)
                .writeEndObject();
        yaml.writeObjectPropertyStart("spec");
        writeLabel(yaml, "selector", "matchLabels");
        yaml.writeObjectPropertyStart("template");
        writeLabel(yaml, "metadata", "labels");
        writePod(yaml);
        yaml.writeEndObject().writeEndObject().writeEndObject();
    }

    /** Each DaemonSet has a label of its own, or it would select the pods of another. */
    private void writeLabel(JsonGenerator yaml, String outer, String inner) {
        yaml.writeObjectPropertyStart(outer).writeObjectPropertyStart(inner);
        yaml.writeStringProperty("name", name.equals(NAME) ? LABEL : name)
                .writeEndObject()
                .writeEndObject();
    }

    private void writePod(JsonGenerator yaml) {
        yaml.writeObjectPropertyStart("spec");
        runtimeClass.ifPresent(selected -> yaml.writeStringProperty("runtimeClassName", selected.name()));
        if (!nodeSelector.isEmpty()) {
            yaml.writeObjectPropertyStart("nodeSelector");
            nodeSelector.forEach(yaml::writeStringProperty);
            yaml.writeEndObject();
        }
        yaml.writeStringProperty("priorityClassName", "system-node-critical");
        yaml.writeArrayPropertyStart("tolerations").writeStartObject();
        yaml.writeStringProperty("key", GpuResource.NAME)
                .writeStringProperty("operator", "Exists")
                .writeStringProperty("effect", "NoSchedule");
        yaml.writeEndObject().writeEndArray();
        yaml.writeArrayPropertyStart("containers");
        writeContainer(yaml);
        yaml.writeEndArray().writeArrayPropertyStart("volumes");
        for (Volume volume : volumes()) {
            yaml.writeStartObject().writeStringProperty("name", volume.name()).writeObjectPropertyStart("hostPath");
            yaml.writeStringProperty("path", volume.onNode()).writeStringProperty("type", volume.type());
            yaml.writeEndObject().writeEndObject();
        }
        yaml.writeEndArray().writeEndObject();
    }

    private void writeContainer(JsonGenerator yaml) {
        yaml.writeStartObject().writeStringProperty("name", CONTAINER).writeStringProperty("image", image);
        yaml.writeArrayPropertyStart("env");
        environment()
                .forEach((variable, value) -> yaml.writeStartObject()
                        .writeStringProperty("name", variable)
                        .writeStringProperty("value", value)
                        .writeEndObject());
        yaml.writeEndArray();
        writePrivileges(yaml);
        yaml.writeArrayPropertyStart("volumeMounts");
        for (Volume volume : volumes()) {
            yaml.writeStartObject().writeStringProperty("name", volume.name());
            yaml.writeStringProperty("mountPath", volume.inPod());
            if (volume.readOnly()) {
                yaml.writeBooleanProperty("readOnly", true);
            }
            yaml.writeEndObject();
        }
        yaml.writeEndArray().writeEndObject();
    }

    /** A runtime that takes devices as mounts may heed NVIDIA_VISIBLE_DEVICES only with SYS_ADMIN, and the plugin uses it. */
    private void writePrivileges(JsonGenerator yaml) {
        yaml.writeObjectPropertyStart("securityContext");
        if (strategy == DevicePlugin.ListStrategy.VOLUME_MOUNTS) {
            yaml.writeObjectPropertyStart("capabilities")
                    .writeArrayPropertyStart("add")
                    .writeString("SYS_ADMIN");
        } else {
            yaml.writeBooleanProperty("allowPrivilegeEscalation", false);
            yaml.writeObjectPropertyStart("capabilities")
                    .writeArrayPropertyStart("drop")
                    .writeString("ALL");
        }
        yaml.writeEndArray().writeEndObject().writeEndObject();
    }

    private Map<String, String> environment() {
        Map<String, String> environment = new LinkedHashMap<>();
        environment.put("DEVICE_LIST_STRATEGY", strategy.spelling());
        if (jetson) {
            environment.put("DEVICE_DISCOVERY_STRATEGY", "tegra");
        }
        if (readsDriver()) {
            environment.put("NVIDIA_DRIVER_ROOT", "/");
            environment.put("DRIVER_ROOT_CTR_PATH", DRIVER_ROOT);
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
