package dev.cdigen.internal.containerd;

import dev.cdigen.internal.text.Members;
import java.util.Map;

/** The manifest through which a pod selects one of containerd's runtimes. */
public final class RuntimeClassYaml {
    private RuntimeClassYaml() {}

    public static String of(String name, String handler) {
        return Members.with("apiVersion", "node.k8s.io/v1")
                .and("kind", "RuntimeClass")
                .and("metadata", Map.of("name", name))
                .and("handler", handler)
                .toYaml();
    }
}
