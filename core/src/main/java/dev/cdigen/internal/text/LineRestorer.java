package dev.cdigen.internal.text;

import static java.util.Objects.requireNonNull;

import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import org.tomlj.TomlComment;

/**
 * Puts single lines back as they were before an edit. That restores their spelling and spares the comments around them,
 * neither of which a TOML editor does. Each attempt is parsed, and counts only if it means what it should.
 */
public final class LineRestorer {
    private final TomlFile before;
    private final TomlFile after;

    public LineRestorer(TomlFile before, TomlFile after) {
        this.before = before;
        this.after = after;
    }

    /** Gives a key that the file has another value, or removes it. As in {@link TomlEditor}, that can fail. */
    public Optional<TomlFile> restore(TomlFile file, List<String> key, Optional<Object> value) {
        Map<List<String>, Object> expected = file.valuesIn(List.of());
        expected.compute(key, (same, old) -> value.orElse(null));
        List<String> lines = lines(file);
        int at = file.entry(key).orElseThrow().line() - 1;
        if (value.isEmpty()) {
            replaceOrDelete(lines, at, trailingComment(file, key, lines.get(at)));
        } else if (before.entry(key).isPresent() && lines.get(at).equals(line(after, key))) {
            lines.set(at, line(before, key));
        }
        return attempt(file, lines, expected)
                .or(() -> value.isEmpty()
                        ? TomlEditor.remove(file, key)
                        : TomlEditor.set(file, Map.of(key, value.get())));
    }

    /** Removes the table headers that the edit added and that have no keys left. */
    public TomlFile withoutEmptyHeaders(TomlFile current) {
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
