package dev.cdigen.containerd.internal;

import dev.cdigen.document.Text;
import dev.cdigen.finding.Code;
import dev.cdigen.host.internal.HostPath;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.tomlj.Toml;
import org.tomlj.TomlArray;
import org.tomlj.TomlParseError;
import org.tomlj.TomlParseResult;
import org.tomlj.TomlPosition;
import org.tomlj.TomlTable;
import org.tomlj.TomlVersion;

/** One TOML file, as a flat list of its tables and keys. */
public final class ConfigFile {
    private final HostPath path;
    private final String text;
    private final Map<List<String>, Entry> entries = new LinkedHashMap<>();

    private ConfigFile(HostPath path, String text, TomlTable document) {
        this.path = path;
        this.text = text;
        flatten(List.of(), document);
    }

    /** Refuses text that is not TOML, or whose top-level keys containerd cannot read. */
    public static ConfigFile parse(HostPath path, String text) {
        TomlParseResult document = document(text);
        if (document.hasErrors()) {
            // Later errors mostly follow from the first.
            TomlParseError error = document.errors().get(0);
            throw Code.CONTAINERD_CONFIG_INVALID.refusal(
                    path + ":" + error.position().line(),
                    "not valid TOML at column " + error.position().column() + ": " + error.getMessage(),
                    "correct that line");
        }
        ConfigFile file = new ConfigFile(path, text, document);
        ValueTypes.require(file);
        return file;
    }

    /** Parses the result of a trial edit, which may not be TOML. */
    public Optional<ConfigFile> tryText(String other) {
        TomlParseResult document = document(other);
        return document.hasErrors() ? Optional.empty() : Optional.of(new ConfigFile(path, other, document));
    }

    /** Returns this file with each key placed on its line in {@code original}, and each new key on no line. */
    ConfigFile placedAsIn(String original) {
        ConfigFile placed = new ConfigFile(path, text, document(text));
        Map<List<String>, Entry> lines =
                tryText(original).map(ConfigFile::entries).orElse(Map.of());
        placed.entries.replaceAll((key, entry) -> new Entry(
                entry.value(),
                entry.file(),
                lines.containsKey(key) ? lines.get(key).line() : 0));
        return placed;
    }

    /** containerd 2.x rejects what TOML 1.1 added. */
    public static TomlParseResult document(String text) {
        return Toml.parse(Text.withoutByteOrderMark(text), TomlVersion.V1_0_0);
    }

    public HostPath path() {
        return path;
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
        return within(entries, table);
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
        return entry(key).flatMap(Entry::location).orElse(path.toString());
    }

    /** Returns the declared version; 0 if there is none. */
    public int version() {
        return entry(Keys.VERSION)
                .map(entry -> ((Long) entry.value()).intValue())
                .orElse(0);
    }

    public boolean hasPlugin(String id) {
        return entries.containsKey(Keys.plugin(id));
    }

    /** Returns every plugin id that the file uses, with a key at which it does. */
    public Map<String, List<String>> pluginIds() {
        Map<String, List<String>> ids = new LinkedHashMap<>();
        entriesIn(Keys.PLUGINS).keySet().forEach(key -> ids.put(key.get(0), Keys.plugin(key.get(0))));
        for (List<String> list : List.of(Keys.DISABLED_PLUGINS, Keys.REQUIRED_PLUGINS)) {
            strings(list).forEach(id -> ids.put(id, list));
        }
        return ids;
    }

    /** Returns whether the file has no version, and nothing whose meaning would change if it had one. */
    public boolean isVersionFree() {
        return version() == 0 && pluginIds().isEmpty() && strings(Keys.IMPORTS).isEmpty();
    }

    static Map<List<String>, Entry> within(Map<List<String>, Entry> entries, List<String> table) {
        Map<List<String>, Entry> inside = new LinkedHashMap<>();
        entries.forEach((key, entry) -> {
            if (key.size() > table.size() && Keys.startsWith(key, table)) {
                inside.put(key.subList(table.size(), key.size()), entry);
            }
        });
        return inside;
    }

    private void flatten(List<String> prefix, TomlTable table) {
        for (Map.Entry<String, Object> member : table.entrySet()) {
            List<String> name = List.of(member.getKey());
            List<String> key = Keys.join(prefix, name);
            TomlPosition position = table.inputPositionOf(name);
            int line = position == null ? 1 : position.line();
            if (member.getValue() instanceof TomlTable inner) {
                entries.put(key, new Entry(Entry.TABLE, path.toString(), line));
                flatten(key, inner);
            } else {
                entries.put(key, new Entry(plain(member.getValue()), path.toString(), line));
            }
        }
    }

    /** Returns a value in the JDK's types, which compare by content. */
    private static Object plain(Object value) {
        if (value instanceof TomlArray array) {
            return array.toList().stream().map(ConfigFile::plain).toList();
        }
        if (value instanceof TomlTable table) {
            Map<String, Object> members = new LinkedHashMap<>();
            table.entrySet().forEach(member -> members.put(member.getKey(), plain(member.getValue())));
            return members;
        }
        return value;
    }
}
