package dev.cdigen.internal.runtime;

import static java.util.stream.Collectors.joining;

import dev.cdigen.internal.text.Json;
import java.util.ArrayList;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** The parts of a config.json by which a container asks for GPUs. Its text is its {@code toString}. */
final class Config {
    private final List<String> env = new ArrayList<>(List.of("PATH=/bin"));
    private final List<String> mounts = new ArrayList<>();
    private final Map<String, String> annotations = new LinkedHashMap<>();
    private String hooks = "";
    private String capability = "CAP_KILL";
    private String namespace = "pid";

    static Config env(String... variables) {
        Config config = new Config();
        Collections.addAll(config.env, variables);
        return config;
    }

    static Config asking(String devices) {
        return env("NVIDIA_VISIBLE_DEVICES=" + devices);
    }

    Config mount(Object source, String destination) {
        mounts.add("{\"destination\": \"%s\", \"source\": \"%s\"}".formatted(destination, source));
        return this;
    }

    Config mountAsking(String device) {
        return mount("/dev/null", "/var/run/nvidia-container-devices/" + device);
    }

    Config annotation(String key, String value) {
        annotations.put(key, value);
        return this;
    }

    Config hook(String stage, Object path, String... arguments) {
        hooks = "\"%s\": [{\"path\": \"%s\", \"args\": %s}]".formatted(stage, path, Json.onOneLine(List.of(arguments)));
        return this;
    }

    Config capability(String name) {
        capability = name;
        return this;
    }

    Config namespace(String type) {
        namespace = type;
        return this;
    }

    @Override
    public String toString() {
        String entries = annotations.entrySet().stream()
                .map(entry -> "\"%s\": \"%s\"".formatted(entry.getKey(), entry.getValue()))
                .collect(joining(", "));
        return """
                {"ociVersion": "1.0.2", "process": {"env": %s, "capabilities": {"bounding": ["%s"]}},
                 "mounts": %s, "annotations": {%s}, "hooks": {%s}, "linux": {"namespaces": [{"type": "%s"}]}}
                """.formatted(Json.onOneLine(env), capability, mounts, entries, hooks, namespace);
    }
}
