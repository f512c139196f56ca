package dev.cdigen.internal.text;

import java.util.LinkedHashMap;
import java.util.Map;

/** Builds a mapping of a manifest, in order. A value is a string, a boolean, a list, a map or another mapping. */
public final class YamlMapping {
    private final Map<String, Object> members = new LinkedHashMap<>();

    public static YamlMapping with(String key, Object value) {
        return new YamlMapping().and(key, value);
    }

    public YamlMapping and(String key, Object value) {
        members.put(key, value);
        return this;
    }

    public String toYaml() {
        return Yaml.write(yaml -> Json.writeValue(yaml, members));
    }

    Map<String, Object> members() {
        return members;
    }
}
