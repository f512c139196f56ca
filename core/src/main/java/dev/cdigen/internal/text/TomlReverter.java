package dev.cdigen.internal.text;

import static java.util.Objects.requireNonNull;

import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.BiConsumer;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import org.tomlj.TomlComment;

/**
 * Takes one edit back out of a TOML file, key by key. Where it can, it puts the key's own line back, which restores its
 * spelling and spares the comments around it. Each attempt is parsed, and counts only if it means what it should.
 *
 * @param kept is given the place of each key that has to stay, and the reason
 */
public record TomlReverter(TomlFile before, TomlFile after, BiConsumer<String, String> kept) {
    /** Reverts the changed keys that are {@code selected}, and removes the table headers that this leaves empty. */
    public TomlFile revert(TomlFile current, Predicate<List<String>> selected) {
        Set<List<String>> keys = new LinkedHashSet<>(after.valuesIn(List.of()).keySet());
        keys.addAll(before.valuesIn(List.of()).keySet());
        TomlFile file = current;
        for (List<String> key : keys) {
            Optional<Object> old = value(before, key);
            Optional<Object> now = value(file, key);
            if (old.equals(value(after, key)) || old.equals(now) || !selected.test(key)) {
                continue;
            }
            if (now.equals(value(after, key))) {
                file = restore(file, key, old);
            } else if (now.isPresent()) {
                kept.accept(
                        current.locate(key), KeyPaths.last(key) + " has been changed since cdigen set it, so it stays");
            }
        }
        return withoutEmptyHeaders(file);
    }

    /** Gives a key another value, or removes it. */
    public TomlFile restore(TomlFile file, List<String> key, Optional<Object> value) {
        Optional<TomlFile> restored = (file.entry(key).isPresent()
                        ? byLine(file, key, value)
                        : Optional.<TomlFile>empty())
                .or(() -> value.isEmpty()
                        ? TomlEditor.remove(file, key)
                        : TomlEditor.set(file, Map.of(key, value.get())));
        if (restored.isEmpty()) {
            kept.accept(
                    file.locate(key),
                    KeyPaths.last(key) + " cannot be put back without other values changing, so it stays");
        }
        return restored.orElse(file);
    }

    private static Optional<Object> value(TomlFile file, List<String> key) {
        return file.entry(key).map(Entry::value);
    }

    private Optional<TomlFile> byLine(TomlFile file, List<String> key, Optional<Object> value) {
        Map<List<String>, Object> expected = file.valuesIn(List.of());
        expected.compute(key, (same, old) -> value.orElse(null));
        List<String> lines = lines(file);
        int at = file.entry(key).orElseThrow().line() - 1;
        if (value.isEmpty()) {
            replaceOrDelete(lines, at, trailingComment(file, key, lines.get(at)));
        } else if (before.entry(key).isPresent() && lines.get(at).equals(line(after, key))) {
            lines.set(at, line(before, key));
        }
        return attempt(file, lines, expected);
    }

    /** Removes the table headers that the edit added and that have no keys left. */
    private TomlFile withoutEmptyHeaders(TomlFile current) {
        Set<String> old = before.text().lines().map(String::strip).collect(Collectors.toSet());
        List<String> added = after.text()
                .lines()
                .map(String::strip)
                .filter(line -> line.startsWith("[") && !old.contains(line))
                .toList();
        TomlFile file = current;
        for (String header : added) {
            List<String> lines = lines(file);
            int at = lines.stream().map(String::strip).toList().indexOf(header);
            if (at >= 0) {
                replaceOrDelete(lines, at, "");
                if (at > 0 && lines.get(at - 1).isBlank()) {
                    lines.remove(at - 1);
                }
                file = attempt(file, lines, file.valuesIn(List.of())).orElse(file);
            }
        }
        return file;
    }

    /** Returns what stays of a line whose key goes. */
    private static String trailingComment(TomlFile file, List<String> key, String line) {
        TomlComment comment = TomlFile.document(file.text()).comment(key, TomlComment.Placement.AFTER);
        int start = comment == null
                ? -1
                : line.indexOf('#', requireNonNull(comment.position()).column() - 1);
        return start < 0 ? "" : line.substring(start);
    }

    private static void replaceOrDelete(List<String> lines, int at, String replacement) {
        if (replacement.isEmpty()) {
            lines.remove(at);
        } else {
            lines.set(at, replacement);
        }
    }

    private static Optional<TomlFile> attempt(TomlFile file, List<String> lines, Map<List<String>, Object> expected) {
        return file.tryText(file.byteOrderMark() + String.join("", lines))
                .filter(result -> result.valuesIn(List.of()).equals(expected));
    }

    private static String line(TomlFile file, List<String> key) {
        return lines(file).get(file.entry(key).orElseThrow().line() - 1);
    }

    /** Each with its line ending. */
    private static List<String> lines(TomlFile file) {
        return new ArrayList<>(List.of(Text.withoutByteOrderMark(file.text()).split("(?<=\n)", -1)));
    }
}
