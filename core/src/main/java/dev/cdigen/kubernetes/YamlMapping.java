package dev.cdigen.kubernetes;

import dev.cdigen.internal.text.Yaml;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import tools.jackson.core.JsonGenerator;

/** Builds a mapping of a manifest, in order. A value is a string, a boolean, a list, a map or another mapping. */
final class YamlMapping {
    private final Map<String, Object> members = new LinkedHashMap<>();

    static YamlMapping with(String key, Object value) {
        return new YamlMapping().and(key, value);
    }

    YamlMapping and(String key, Object value) {
        members.put(key, value);
        return this;
    }

    String toYaml() {
        return Yaml.write(yaml -> write(members, yaml));
    }

    private static void write(Object value, JsonGenerator yaml) {
        if (value instanceof YamlMapping mapping) {
            write(mapping.members, yaml);
        } else if (value instanceof Map<?, ?> map) {
            yaml.writeStartObject();
            map.forEach((key, member) -> write(member, yaml.writeName(key.toString())));
            yaml.writeEndObject();
        } else if (value instanceof List<?> items) {
            yaml.writeStartArray();
            items.forEach(item -> write(item, yaml));
            yaml.writeEndArray();
        } else if (value instanceof Boolean flag) {
            yaml.writeBoolean(flag);
        } else {
            yaml.writeString(value.toString());
        }
    }
}
