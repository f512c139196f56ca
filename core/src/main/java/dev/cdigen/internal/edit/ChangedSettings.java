package dev.cdigen.internal.edit;

import dev.cdigen.internal.collect.Lists;
import dev.cdigen.internal.text.Json;
import dev.cdigen.internal.text.KeyPaths;
import dev.cdigen.internal.text.Node;
import dev.cdigen.internal.text.Text;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;

/**
 * The diff of a config, with a line such as {@code features.cdi = true} for each value that changes. It is made from
 * the parsed values, so no neighbour on the same line and no comment can reach it, whatever its name.
 */
final class ChangedSettings {
    private static final String HIDDEN = "(hidden)";
    private static final Pattern KEY_OF_LINE = Pattern.compile("\\s*[\\w.-]+(\\s*=\\s*|:\\s+)");

    private ChangedSettings() {}

    /** In an {@code undo} the lines that cdigen wrote are those of {@code before}, and otherwise those of {@code after}. */
    static String diff(String name, Format format, String before, String after, boolean undo) {
        List<String> old = settings(format, before);
        List<String> now = settings(format, after);
        List<String> removed = without(old, now);
        List<String> added = without(now, old);
        if (format == Format.LINES) {
            hideValues(undo ? added : removed, undo ? removed : added);
        }
        if (removed.isEmpty() && added.isEmpty()) {
            added.add("(no setting changes)");
        }
        return UnifiedDiff.of(name, text(removed), text(added), 0);
    }

    /** Hides the values in another's lines, also where a line of ours has turned one into a comment. */
    private static void hideValues(List<String> theirs, List<String> ours) {
        for (String line : theirs) {
            if (!line.isBlank()) {
                ours.replaceAll(
                        own -> own.startsWith("#") && own.endsWith(line) ? own.replace(line, keyOnly(line)) : own);
            }
        }
        theirs.replaceAll(ChangedSettings::keyOnly);
    }

    private static String keyOnly(String line) {
        Matcher key = KEY_OF_LINE.matcher(line);
        return line.isBlank() ? line : (key.lookingAt() ? key.group() : "") + HIDDEN;
    }

    private static List<String> settings(Format format, String text) {
        List<String> lines = new ArrayList<>();
        switch (format) {
            case JSON -> Format.json(text).ifPresent(root -> flatten("", root, lines));
            case TOML ->
                Format.toml("", text)
                        .ifPresent(file -> file.valuesIn(List.of())
                                .forEach((key, value) -> flatten(KeyPaths.dotted(key), value, lines)));
            case LINES -> lines.addAll(Text.withoutByteOrderMark(text).lines().toList());
        }
        return lines;
    }

    /** Adds a line for each scalar in a JSON node or a TOML value. The items of a list all have the key {@code list[]}. */
    private static void flatten(String key, Object value, List<String> lines) {
        if (value instanceof Node.Mapping object) {
            flatten(key, object.members(), lines);
        } else if (value instanceof Node.Sequence list) {
            flatten(key, list.items(), lines);
        } else if (value instanceof Node.Scalar scalar) {
            lines.add(key + " = " + scalar.string().map(Json::quote).orElse(scalar.text()));
        } else if (value instanceof Map<?, ?> members) {
            members.forEach((name, member) -> flatten(
                    (key.isEmpty() ? "" : key + ".") + KeyPaths.dotted(List.of(name.toString())), member, lines));
        } else if (value instanceof List<?> items) {
            items.forEach(item -> flatten(key + "[]", item, lines));
        } else {
            lines.add(key + " = " + (value instanceof String text ? Json.quote(text) : value));
        }
    }

    /** Takes one occurrence out of {@code lines} for each of {@code others}. */
    private static List<String> without(List<String> lines, List<String> others) {
        Map<String, Integer> counts = new HashMap<>();
        others.forEach(line -> counts.merge(line, 1, Integer::sum));
        return new ArrayList<>(Lists.filter(lines, line -> counts.merge(line, -1, Integer::sum) < 0));
    }

    private static String text(List<String> lines) {
        return lines.stream().map(line -> line + "\n").collect(Collectors.joining());
    }
}
