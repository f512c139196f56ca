package dev.cdigen.internal.containerd;

import dev.cdigen.internal.text.Yaml;

/** The manifest through which a pod selects one of containerd's runtimes. */
public final class RuntimeClassYaml {
    private RuntimeClassYaml() {}

    public static String of(String name, String handler) {
        return Yaml.write(yaml -> {
            yaml.writeStartObject();
            yaml.writeStringProperty("apiVersion", "node.k8s.io/v1");
            yaml.writeStringProperty("kind", "RuntimeClass");
            yaml.writeObjectPropertyStart("metadata");
            yaml.writeStringProperty("name", name);
            yaml.writeEndObject();
            yaml.writeStringProperty("handler", handler);
            yaml.writeEndObject();
        });
    }
}
