package dev.cdigen.internal.text;

import dev.cdigen.internal.collect.Lists;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.tomlj.Toml;

/** A key's place in a file is the list of its tables' names and its own. */
public final class KeyPaths {
    private KeyPaths() {}

    public static List<String> join(List<String> table, List<String> key) {
        return Lists.concat(table, key);
    }

    public static boolean startsWith(List<String> key, List<String> table) {
        return key.size() >= table.size() && key.subList(0, table.size()).equals(table);
    }

    public static List<String> parent(List<String> key) {
        return key.subList(0, key.size() - 1);
    }

    public static String last(List<String> key) {
        return key.get(key.size() - 1);
    }

    /** Returns the key as TOML spells it. */
    public static String dotted(List<String> key) {
        return Toml.joinKeyPath(key);
    }

    /** Returns what is inside a table, by its path from there. */
    public static <T> Map<List<String>, T> within(Map<List<String>, T> all, List<String> table) {
        Map<List<String>, T> inside = new LinkedHashMap<>();
        all.forEach((key, value) -> {
            if (key.size() > table.size() && startsWith(key, table)) {
                inside.put(key.subList(table.size(), key.size()), value);
            }
        });
        return inside;
    }
}
