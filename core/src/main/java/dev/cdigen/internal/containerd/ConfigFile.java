package dev.cdigen.internal.containerd;

import dev.cdigen.finding.Code;
import dev.cdigen.finding.Job;
import dev.cdigen.finding.Option;
import dev.cdigen.internal.finding.Advice;
import dev.cdigen.internal.host.HostPath;
import dev.cdigen.internal.text.Entry;
import dev.cdigen.internal.text.KeyPaths;
import dev.cdigen.internal.text.SyntaxException;
import dev.cdigen.internal.text.TomlEditor;
import dev.cdigen.internal.text.TomlFile;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.Collectors;

/**
 * One file of containerd's config. Keys are paths from the top of the file.
 *
 * @param path where it is on the host
 * @param toml its content
 */
public record ConfigFile(HostPath path, TomlFile toml) {
    /** Refuses text that is not TOML, or whose keys have types that containerd cannot read. */
    public static ConfigFile parse(HostPath path, String text) {
        try {
            ConfigFile file = new ConfigFile(path, TomlFile.parse(path.toString(), text));
            ValueTypes.require(file);
            return file;
        } catch (SyntaxException e) {
            throw Code.CONTAINERD_CONFIG_INVALID.refusal(path + ":" + e.line(), e.problem(), "correct that line");
        }
    }

    public String text() {
        return toml.text();
    }

    public Optional<Entry> entry(List<String> key) {
        return toml.entry(key);
    }

    public List<String> strings(List<String> key) {
        return toml.strings(key);
    }

    public String locate(List<String> key) {
        return toml.locate(key);
    }

    /** Returns the declared version; 0 if there is none. */
    public int version() {
        return entry(Keys.VERSION)
                .map(entry -> ((Long) entry.value()).intValue())
                .orElse(0);
    }

    /** Returns the id of the plugin that holds its runtime settings. A file with no version goes by its tables. */
    public String criPlugin() {
        return version() != 0
                ? Keys.criPlugin(version())
                : Keys.CRI_TABLES.stream().filter(this::hasPlugin).findFirst().orElse(Keys.CRI_V1);
    }

    /** Returns a new set of the runtimes that this file has a table for. */
    public Set<String> runtimes() {
        return KeyPaths.within(CriMerge.table(this, criPlugin(), Release.V2_3), Keys.RUNTIMES).keySet().stream()
                .map(key -> key.get(0))
                .collect(Collectors.toCollection(TreeSet::new));
    }

    public boolean hasPlugin(String id) {
        return entry(Keys.plugin(id)).isPresent();
    }

    /** Returns every plugin id that the file uses, with a key at which it does. */
    public Map<String, List<String>> pluginIds() {
        Map<String, List<String>> ids = new LinkedHashMap<>();
        toml.entriesIn(Keys.PLUGINS).keySet().forEach(key -> ids.put(key.get(0), Keys.plugin(key.get(0))));
        for (List<String> list : List.of(Keys.DISABLED_PLUGINS, Keys.REQUIRED_PLUGINS)) {
            strings(list).forEach(id -> ids.put(id, list));
        }
        return ids;
    }

    /** Returns whether the file has no version, and nothing whose meaning would change if it had one. */
    public boolean isVersionFree() {
        return version() == 0 && pluginIds().isEmpty() && strings(Keys.IMPORTS).isEmpty();
    }

    public ConfigFile set(Map<List<String>, Object> values) {
        return edited(TomlEditor.set(toml, values));
    }

    public ConfigFile remove(List<String> key) {
        return edited(TomlEditor.remove(toml, key));
    }

    /** A new list goes directly below the version. */
    public ConfigFile withImports(List<String> imports) {
        return entry(Keys.IMPORTS).isEmpty() && entry(Keys.VERSION).isPresent()
                ? edited(TomlEditor.insertAfter(toml, Keys.VERSION, KeyPaths.last(Keys.IMPORTS), imports))
                : set(Map.of(Keys.IMPORTS, imports));
    }

    /** Declares the version on the first line. Lower down, it would join any table that is later uncommented above it. */
    public ConfigFile withVersion(int version) {
        return entry(Keys.VERSION).isPresent()
                ? set(Map.of(Keys.VERSION, (long) version))
                : edited(TomlEditor.prepend(toml, "version = " + version));
    }

    /** Returns this file with the result of an edit, or refuses if there is none. */
    public ConfigFile edited(Optional<TomlFile> result) {
        return new ConfigFile(
                path,
                result.orElseThrow(() -> Code.CONTAINERD_EDIT_REFUSED.refusal(
                        path,
                        "its layout cannot take the edit without other values changing",
                        "edit it by hand, with what this prints"
                                + Advice.paste(Job.CONFIGURE.with(Option.PRINT.with("toml"))))));
    }
}
