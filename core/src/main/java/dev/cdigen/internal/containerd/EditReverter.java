package dev.cdigen.internal.containerd;

import dev.cdigen.internal.collect.Lists;
import dev.cdigen.internal.edit.Edits;
import dev.cdigen.internal.edit.TextEdit;
import dev.cdigen.internal.text.Entry;
import dev.cdigen.internal.text.KeyPaths;
import dev.cdigen.internal.text.TomlFile;
import dev.cdigen.internal.text.TomlReverter;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;

/** Adds containerd's rules to {@link TomlReverter}: for runtimes, for its two lists, and for the version. */
public final class EditReverter {
    /** The length of a runtime table's path from the top of the file. */
    private static final int RUNTIME_DEPTH = 5;

    private static final List<List<String>> LISTS = List.of(Keys.IMPORTS, Keys.DISABLED_PLUGINS);

    private final ConfigFile before;
    private final ConfigFile after;
    private final Set<String> keptImports;
    private final Edits edits;
    private final TomlReverter keys;

    EditReverter(TextEdit step, Set<String> keptImports, Edits edits) {
        this.before = ConfigFile.parse(step.file(), step.before().orElse(""));
        this.after = ConfigFile.parse(step.file(), step.after().orElseThrow());
        this.keptImports = keptImports;
        this.edits = edits;
        this.keys = new TomlReverter(
                before.toml(), after.toml(), (place, reason) -> edits.keep(step.file(), place, reason));
    }

    /** Takes an edit out of one file, for a caller that does not see the other files of the config. */
    public static String revert(TextEdit edit, String text, Edits edits) {
        ConfigFile current = ConfigFile.parse(edit.file(), text);
        ConfigFile reverted =
                new EditReverter(edit, Set.of(), edits).applyTo(new MigrationReverter(edit).applyTo(current));
        Set<String> removed = current.runtimes();
        removed.removeAll(reverted.runtimes());
        removed.remove(Keys.RUNC);
        Entry name =
                CriMerge.table(reverted, reverted.criPlugin(), Release.V2_3).get(Keys.DEFAULT_NAME);
        if (name != null && removed.contains(name.value().toString())) {
            edits.keep(
                    edit.file(),
                    edit.file(),
                    "a runtime that cdigen added has been made the default since, so it stays");
            return text;
        }
        return reverted.text();
    }

    boolean addsKeptImport() {
        return added(Keys.IMPORTS).stream().anyMatch(keptImports::contains);
    }

    ConfigFile applyTo(ConfigFile current) {
        Set<List<String>> keptRuntimes = keptRuntimes(current);
        ConfigFile file = current;
        for (List<String> list : LISTS) {
            file = value(before, list).equals(value(after, list)) ? file : revertList(file, list);
        }
        TomlFile reverted = keys.revert(
                file.toml(),
                key -> !key.equals(Keys.VERSION)
                        && !LISTS.contains(key)
                        && keptRuntimes.stream().noneMatch(runtime -> KeyPaths.startsWith(key, runtime)));
        return revertVersion(withoutEmptyRuntimes(new ConfigFile(file.path(), reverted)));
    }

    /** A runtime stays or goes whole: with some of its keys it would fail, or run as plain runc. */
    private Set<List<String>> keptRuntimes(ConfigFile current) {
        List<List<String>> ours = addedRuntimes();
        Set<List<String>> kept = new HashSet<>();
        for (List<String> runtime : ours) {
            Map<List<String>, Object> values = current.toml().valuesIn(runtime);
            if (!after.toml().valuesIn(runtime).entrySet().containsAll(values.entrySet())) {
                kept.add(runtime);
                edits.keep(
                        current.path(),
                        current.locate(runtime),
                        "the runtime \"" + KeyPaths.last(runtime)
                                + "\" has been changed since cdigen added it, so it stays");
            }
        }
        // On 1.x runc must be spelt out for as long as any other runtime is.
        boolean othersStay = !kept.isEmpty()
                || runtimes(current).anyMatch(runtime -> !after.toml().entries().containsKey(runtime));
        ours.stream()
                .filter(runtime -> othersStay && KeyPaths.last(runtime).equals(Keys.RUNC))
                .forEach(kept::add);
        return kept;
    }

    /** An inline table leaves its braces behind, and on 1.x even an empty runtimes table removes runc. */
    private ConfigFile withoutEmptyRuntimes(ConfigFile current) {
        ConfigFile file = current;
        for (List<String> runtime : addedRuntimes()) {
            for (List<String> table : List.of(runtime, KeyPaths.parent(runtime))) {
                if (file.entry(table).isPresent()
                        && before.entry(table).isEmpty()
                        && file.toml().valuesIn(table).isEmpty()) {
                    file = file.remove(table);
                }
            }
        }
        return file;
    }

    private ConfigFile revertList(ConfigFile file, List<String> key) {
        List<String> items = new ArrayList<>(file.strings(key));
        items.removeIf(item -> added(key).contains(item) && !keptImports.contains(item));
        List<String> original = before.strings(key);
        for (int i = 0; i < original.size(); i++) {
            if (!after.strings(key).contains(original.get(i)) && !items.contains(original.get(i))) {
                // After version 1, containerd does not start with a short plugin name.
                boolean outdated = original.get(i).equals(Keys.CRI_V1) && file.version() > Math.max(1, after.version());
                items.add(Math.min(i, items.size()), outdated ? Keys.CRI_V2 : original.get(i));
            }
        }
        if (file.entry(key).isEmpty() || items.equals(file.strings(key))) {
            return file;
        }
        boolean ours = items.isEmpty() && before.entry(key).isEmpty();
        return restore(file, key, ours ? Optional.empty() : Optional.of(items));
    }

    /** The version that we added stays if anything has come to depend on it. */
    private ConfigFile revertVersion(ConfigFile file) {
        boolean ours = before.version() == 0 && after.version() != 0 && file.version() == after.version();
        boolean needed = !file.strings(Keys.IMPORTS).isEmpty()
                || file.pluginIds().keySet().stream().anyMatch(id -> id.contains("."));
        return ours && !needed ? restore(file, Keys.VERSION, value(before, Keys.VERSION)) : file;
    }

    private ConfigFile restore(ConfigFile file, List<String> key, Optional<Object> value) {
        return new ConfigFile(file.path(), keys.restore(file.toml(), key, value));
    }

    private List<String> added(List<String> list) {
        return Lists.filter(after.strings(list), item -> !before.strings(list).contains(item));
    }

    private List<List<String>> addedRuntimes() {
        return runtimes(after)
                .filter(runtime -> before.entry(runtime).isEmpty())
                .toList();
    }

    private static Stream<List<String>> runtimes(ConfigFile file) {
        return file.toml().entries().keySet().stream()
                .filter(key -> key.size() == RUNTIME_DEPTH && KeyPaths.startsWith(key, Keys.PLUGINS))
                .filter(key -> Keys.canonical(key.subList(2, 4), Release.V2_3).equals(Keys.RUNTIMES));
    }

    private static Optional<Object> value(ConfigFile file, List<String> key) {
        return file.entry(key).map(Entry::value);
    }
}
