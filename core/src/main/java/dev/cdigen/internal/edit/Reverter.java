package dev.cdigen.internal.edit;

import dev.cdigen.internal.text.Json;
import dev.cdigen.internal.text.JsonEditor;
import dev.cdigen.internal.text.KeyPaths;
import dev.cdigen.internal.text.Node;
import dev.cdigen.internal.text.TomlFile;
import dev.cdigen.internal.text.TomlReverter;
import java.util.ArrayList;
import java.util.Collections;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;

/** Takes one edit back out of a file that others have changed since. What they changed again stays, and is reported. */
public final class Reverter {
    private final TextEdit edit;
    private final String before;
    private final String after;
    private final Edits edits;

    private Reverter(TextEdit edit, Edits edits) {
        this.edit = edit;
        this.before = edit.before().orElse("");
        this.after = edit.after().orElseThrow();
        this.edits = edits;
    }

    /** Returns {@code text} without the edit. JSON and TOML go by key. */
    public static String revert(TextEdit edit, String text, Edits edits) {
        return new Reverter(edit, edits).revert(text);
    }

    private String revert(String text) {
        String file = edit.file().toString();
        Format format = Format.of(file, before, after);
        if (FileKind.of(edit).isWhole()
                || (format == Format.LINES && edit.before().isEmpty())) {
            return keep(text, "this file has been changed since cdigen wrote it, so it stays");
        }
        if (!format.accepts(text)) {
            return keep(text, "this file is no longer valid " + format + ", so cdigen's settings stay in it");
        }
        return switch (format) {
            case JSON -> Format.isBlank(text) ? text : members(text, List.of());
            case TOML ->
                new TomlReverter(toml(before), toml(after), (place, reason) -> edits.keep(edit.file(), place, reason))
                        .revert(toml(text), key -> true)
                        .text();
            case LINES -> lines(text);
        };
    }

    /** Reverts the members of one JSON object. */
    private String members(String current, List<String> object) {
        String original = Format.isBlank(before) ? "{}" : before;
        Set<String> names = new LinkedHashSet<>(JsonEditor.names(after, object));
        names.addAll(JsonEditor.names(original, object));
        String text = current;
        for (String name : names) {
            List<String> key = KeyPaths.join(object, List.of(name));
            Optional<String> old = value(original, key);
            Optional<String> ours = value(after, key);
            Optional<String> now = value(text, key);
            if (old.equals(ours) || old.equals(now)) {
                continue;
            }
            if (now.equals(ours)) {
                text = old.isPresent()
                        ? JsonEditor.set(
                                text, key, JsonEditor.get(original, key).orElseThrow())
                        : JsonEditor.remove(text, key);
            } else if (startsWith(ours, "{") && startsWith(now, "{")) {
                text = members(text, key);
            } else if (startsWith(old, "[")
                    && items(after, key).containsAll(items(original, key))
                    && startsWith(now, "[")) {
                text = withoutAddedItems(text, key, original);
            } else if (now.isPresent()) {
                keep(text, KeyPaths.dotted(key) + " has been changed since cdigen set it, so it stays");
            }
        }
        return text;
    }

    private String withoutAddedItems(String text, List<String> key, String original) {
        List<String> items = new ArrayList<>(items(text, key));
        boolean found = items.removeIf(item ->
                items(after, key).contains(item) && !items(original, key).contains(item));
        return found ? JsonEditor.set(text, key, "[" + String.join(", ", items) + "]") : text;
    }

    /** Swaps back the run of whole lines that the edit changed, if the text has it exactly once. */
    private String lines(String text) {
        List<String> old = new ArrayList<>(UnifiedDiff.lines(before));
        List<String> ours = new ArrayList<>(UnifiedDiff.lines(after));
        while (!old.isEmpty() && !ours.isEmpty() && old.get(0).equals(ours.get(0))) {
            old.remove(0);
            ours.remove(0);
        }
        while (!old.isEmpty() && !ours.isEmpty() && old.get(old.size() - 1).equals(ours.get(ours.size() - 1))) {
            old.remove(old.size() - 1);
            ours.remove(ours.size() - 1);
        }
        List<String> now = new ArrayList<>(UnifiedDiff.lines(text));
        int at = Collections.indexOfSubList(now, ours);
        if (at >= 0 && at == Collections.lastIndexOfSubList(now, ours)) {
            now.subList(at, at + ours.size()).clear();
            now.addAll(at, old);
            return String.join("", now);
        }
        boolean undoneByHand = now.containsAll(old)
                && ours.stream().noneMatch(line -> !line.isBlank() && !old.contains(line) && now.contains(line));
        return undoneByHand ? text : keep(text, "the lines that cdigen wrote have been changed since, so they stay");
    }

    private TomlFile toml(String text) {
        return Format.toml(edit.file().toString(), text).orElseThrow();
    }

    private String keep(String text, String message) {
        edits.keep(edit.file(), edit.file(), message);
        return text;
    }

    private static boolean startsWith(Optional<String> value, String bracket) {
        return value.filter(text -> text.startsWith(bracket)).isPresent();
    }

    /** Returns a value in one layout, since programs that add a setting to a JSON file lay the whole of it out anew. */
    private static Optional<String> value(String text, List<String> key) {
        return node(text, key).map(Json::text);
    }

    private static List<String> items(String text, List<String> key) {
        return node(text, key).orElse(null) instanceof Node.Sequence list
                ? list.items().stream().map(item -> Json.text(item).strip()).toList()
                : List.of();
    }

    private static Optional<Node> node(String text, List<String> key) {
        Optional<Node> node = Format.json(text);
        for (String name : key) {
            node = node.flatMap(parent -> parent.member(name));
        }
        return node;
    }
}
