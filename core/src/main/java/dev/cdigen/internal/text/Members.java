package dev.cdigen.internal.text;

import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalLong;
import org.jspecify.annotations.Nullable;

/** Builds a JSON object or YAML mapping, in order. {@link Json#writeValue} says what a value may be. */
public final class Members {
    private final Map<String, @Nullable Object> members = new LinkedHashMap<>();

    public static Members with(String key, @Nullable Object value) {
        return new Members().and(key, value);
    }

    /** Adds a member, unless its value is an empty {@link Optional} or {@link OptionalLong}. */
    public Members and(String key, @Nullable Object value) {
        if (value instanceof Optional<?> optional) {
            optional.ifPresent(present -> members.put(key, present));
        } else if (value instanceof OptionalLong optional) {
            optional.ifPresent(present -> members.put(key, present));
        } else {
            members.put(key, value);
        }
        return this;
    }

    public Members andAll(Members more) {
        members.putAll(more.members);
        return this;
    }

    public Members andIf(boolean wanted, String key, Object value) {
        return wanted ? and(key, value) : this;
    }

    /** Adds a text, list or mapping, unless it is empty. */
    public Members unlessEmpty(String key, Object value) {
        Object content = value instanceof Members inner ? inner.members : value;
        boolean isEmpty = content.equals("")
                || (content instanceof Collection<?> items && items.isEmpty())
                || (content instanceof Map<?, ?> map && map.isEmpty());
        return andIf(!isEmpty, key, value);
    }

    public String toJson() {
        return Json.text(this);
    }

    public String toYaml() {
        return Yaml.write(this);
    }

    Map<String, @Nullable Object> members() {
        return members;
    }
}
