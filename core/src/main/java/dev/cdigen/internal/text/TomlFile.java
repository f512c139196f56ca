package dev.cdigen.internal.text;

import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.tomlj.Toml;
import org.tomlj.TomlArray;
import org.tomlj.TomlParseError;
import org.tomlj.TomlParseOptions;
import org.tomlj.TomlParseResult;
import org.tomlj.TomlPosition;
import org.tomlj.TomlTable;
import org.tomlj.TomlVersion;

/** One TOML file, as its text and a flat list of its tables and keys. */
public final class TomlFile {
    /**
     * The part of tomlj's message that quotes nothing from the file, where a password may stand. Its errors have only
     * a position and a message, so nothing else gives the cause.
     */
    private static final Pattern HARMLESS_DETAIL =
            Pattern.compile("(?s).*(?:, (expected .*)| (previously defined at line \\d+).*)");

    private final String name;
    private final String text;
    private final Map<List<String>, Entry> entries = new LinkedHashMap<>();

    private TomlFile(String name, String text, TomlTable document) {
        this.name = name;
        this.text = text;
        flatten(List.of(), document);
    }

    /** Parses the text of the file that locations call {@code name}. An error never quotes the text. */
    public static TomlFile parse(String name, String text) throws SyntaxException {
        return new TomlFile(name, text, requireDocument(text));
    }

    /** As {@link #parse}, for a caller that changes the document with tomlj. */
    public static TomlParseResult requireDocument(String text) throws SyntaxException {
        TomlParseResult document = document(text);
        if (document.hasErrors()) {
            // Later errors mostly follow from the first.
            TomlParseError error = document.errors().get(0);
            if (String.valueOf(error.getMessage()).startsWith("Nesting is too deep")) {
                throw SyntaxException.tooDeep(error.position().line(), TomlParseOptions.DEFAULT_MAX_NESTING_DEPTH);
            }
            throw new SyntaxException(
                    error.position().line(),
                    "not valid TOML at column " + error.position().column() + detail(error)
                            + stray(text, error.position()));
        }
        return document;
    }

    private static String detail(TomlParseError error) {
        Matcher detail = HARMLESS_DETAIL.matcher(String.valueOf(error.getMessage()));
        return detail.matches() ? ": " + detail.group(detail.group(1) == null ? 2 : 1) : "";
    }

    private static String stray(String text, TomlPosition position) {
        String[] lines = Text.withoutByteOrderMark(text).split("\r?\n", -1);
        return Stream.of(lines)
                .skip(position.line() - 1L)
                .limit(1)
                .flatMap(line ->
                        line.codePoints().skip(position.column() - 1L).limit(1).boxed())
                .flatMap(c -> Text.nameOfStray(c).stream())
                .map(name -> ", but found " + name)
                .findFirst()
                .orElse("");
    }

    /** Parses the result of a trial edit, which may not be TOML. */
    Optional<TomlFile> tryText(String other) {
        TomlParseResult document = document(other);
        return document.hasErrors() ? Optional.empty() : Optional.of(new TomlFile(name, other, document));
    }

    /** Returns this file with each key placed on its line in {@code original}, and each new key on no line. */
    public TomlFile placedAsIn(String original) {
        TomlFile placed = new TomlFile(name, text, document(text));
        Map<List<String>, Entry> lines =
                tryText(original).map(TomlFile::entries).orElse(Map.of());
        placed.entries.replaceAll((key, entry) -> new Entry(
                entry.value(),
                entry.file(),
                lines.containsKey(key) ? lines.get(key).line() : 0));
        return placed;
    }

    /** Engines reject what TOML 1.1 added. */
    static TomlParseResult document(String text) {
        return Toml.parse(Text.withoutByteOrderMark(text), TomlVersion.V1_0_0);
    }

    public String text() {
        return text;
    }

    public String byteOrderMark() {
        return text.substring(0, text.length() - Text.withoutByteOrderMark(text).length());
    }

    /** Returns every table and key, by its path from the top of the file. */
    public Map<List<String>, Entry> entries() {
        return Collections.unmodifiableMap(entries);
    }

    public Optional<Entry> entry(List<String> key) {
        return Optional.ofNullable(entries.get(key));
    }

    /** Returns what is inside a table, by its path from there. */
    public Map<List<String>, Entry> entriesIn(List<String> table) {
        return KeyPaths.within(entries, table);
    }

    /** Returns the values inside a table. Two files that agree in these mean the same, whatever their layout. */
    public Map<List<String>, Object> valuesIn(List<String> table) {
        Map<List<String>, Object> values = new LinkedHashMap<>();
        entriesIn(table).forEach((key, entry) -> {
            if (!entry.isTable()) {
                values.put(key, entry.value());
            }
        });
        return values;
    }

    public List<String> strings(List<String> key) {
        return entry(key).map(Entry::strings).orElse(List.of());
    }

    /** Returns where a key is, or just the file if it has no such key. */
    public String locate(List<String> key) {
        return entry(key).flatMap(Entry::location).orElse(name);
    }

    private void flatten(List<String> prefix, TomlTable table) {
        for (Map.Entry<String, Object> member : table.entrySet()) {
            List<String> own = List.of(member.getKey());
            List<String> key = KeyPaths.join(prefix, own);
            TomlPosition position = table.inputPositionOf(own);
            int line = position == null ? 1 : position.line();
            if (member.getValue() instanceof TomlTable inner) {
                entries.put(key, new Entry(Entry.TABLE, name, line));
                flatten(key, inner);
            } else {
                entries.put(key, new Entry(plain(member.getValue()), name, line));
            }
        }
    }

    /** Returns a value in the JDK's types, which compare by content. */
    private static Object plain(Object value) {
        if (value instanceof TomlArray array) {
            return array.toList().stream().map(TomlFile::plain).toList();
        }
        if (value instanceof TomlTable table) {
            Map<String, Object> members = new LinkedHashMap<>();
            table.entrySet().forEach(member -> members.put(member.getKey(), plain(member.getValue())));
            return members;
        }
        return value;
    }
}
