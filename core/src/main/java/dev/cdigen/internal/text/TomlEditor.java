package dev.cdigen.internal.text;

import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.tomlj.MutableTomlArray;
import org.tomlj.TomlParseResult;
import org.tomlj.TomlVersion;
import org.tomlj.TomlWriteOptions;

/**
 * Changes values in a file, and leaves every other byte. Keys are paths from the top of the file. Each result is parsed
 * again, and there is none if the layout cannot take the edit without other values changing.
 */
public final class TomlEditor {
    /** No line is wrapped, so that each key we add can be taken out again as one line. */
    private static final TomlWriteOptions WRITING =
            TomlWriteOptions.defaults().withVersion(TomlVersion.V1_0_0).withMaxLineWidth(Integer.MAX_VALUE);

    private TomlEditor() {}

    /** Sets values, in order. A list that is there already keeps the layout and comments of the items that stay. */
    public static Optional<TomlFile> set(TomlFile file, Map<List<String>, Object> values) {
        TomlFile prepared = file;
        for (List<String> table :
                values.keySet().stream().map(KeyPaths::parent).distinct().toList()) {
            prepared = withHeader(prepared, table);
        }
        TomlParseResult document = TomlFile.document(prepared.text());
        Map<List<String>, Object> expected = file.valuesIn(List.of());
        values.forEach((key, value) -> {
            if (value instanceof List<?> items && document.isArray(key)) {
                update(document.getOrCreateArray(key), items);
            } else if (!value.equals(expected.get(key))) {
                document.set(key, value);
            }
        });
        expected.putAll(values);
        return checked(file, document, expected);
    }

    /** Adds a key that the file lacks, on the line below {@code sibling}. */
    public static Optional<TomlFile> insertAfter(TomlFile file, List<String> sibling, String name, Object value) {
        TomlParseResult document = TomlFile.document(file.text());
        document.insertAfter(sibling, name, value);
        Map<List<String>, Object> expected = file.valuesIn(List.of());
        expected.put(KeyPaths.join(KeyPaths.parent(sibling), List.of(name)), value);
        return checked(file, document, expected);
    }

    /** Adds a first line. */
    public static Optional<TomlFile> prepend(TomlFile file, String line) {
        return file.tryText(file.byteOrderMark() + line + newline(file) + Text.withoutByteOrderMark(file.text()));
    }

    /** Removes a key, with the comments that are attached to it. */
    public static Optional<TomlFile> remove(TomlFile file, List<String> key) {
        TomlParseResult document = TomlFile.document(file.text());
        document.remove(key);
        Map<List<String>, Object> expected = file.valuesIn(List.of());
        expected.keySet().removeIf(other -> KeyPaths.startsWith(other, key));
        return checked(file, document, expected);
    }

    /**
     * Gives a header to a table that so far exists only as the parent of others. Its new keys would otherwise be
     * written as dotted keys further up, and nobody could add that header afterwards.
     */
    private static TomlFile withHeader(TomlFile file, List<String> table) {
        if (file.entry(table).isEmpty()
                || file.valuesIn(table).keySet().stream().anyMatch(key -> key.size() == 1)) {
            return file;
        }
        String text = file.text();
        String newline = newline(file);
        String gap = text.endsWith("\n") ? newline : newline + newline;
        // Not TOML if the table has a header after all, or is inline.
        return file.tryText(text + gap + "[" + KeyPaths.dotted(table) + "]" + newline)
                .orElse(file);
    }

    private static String newline(TomlFile file) {
        return file.text().contains("\r\n") ? "\r\n" : "\n";
    }

    private static void update(MutableTomlArray array, List<?> items) {
        for (int i = array.size() - 1; i >= 0; i--) {
            if (!items.contains(array.get(i))) {
                array.remove(i);
            }
        }
        for (int i = 0; i < items.size(); i++) {
            if (i == array.size()) {
                array.add(items.get(i));
            } else if (!array.get(i).equals(items.get(i))) {
                array.insertBefore(i, items.get(i));
            }
        }
        while (array.size() > items.size()) {
            array.remove(items.size());
        }
    }

    /** A file laid out as {@code containerd config default} does it gets its new tables indented likewise. */
    private static TomlWriteOptions writing(TomlFile file) {
        return file.text().lines().anyMatch(line -> line.startsWith("  [")) ? WRITING.withIndent(2) : WRITING;
    }

    private static Optional<TomlFile> checked(
            TomlFile file, TomlParseResult document, Map<List<String>, Object> expected) {
        return file.tryText(file.byteOrderMark() + document.toToml(writing(file)))
                .filter(result -> result.valuesIn(List.of()).equals(expected));
    }
}
