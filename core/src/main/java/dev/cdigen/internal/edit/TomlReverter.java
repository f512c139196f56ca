package dev.cdigen.internal.edit;

import dev.cdigen.internal.host.HostPath;
import dev.cdigen.internal.text.Entry;
import dev.cdigen.internal.text.KeyPaths;
import dev.cdigen.internal.text.LineRestorer;
import dev.cdigen.internal.text.TomlEditor;
import dev.cdigen.internal.text.TomlFile;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Predicate;

/** Takes one edit back out of a TOML file, key by key. A key that others have changed since stays, and is reported. */
public final class TomlReverter {
    private final HostPath path;
    private final TomlFile before;
    private final TomlFile after;
    private final LineRestorer lines;
    private final Edits edits;

    /** Takes an edit both of whose texts are TOML. */
    public TomlReverter(TextEdit edit, Edits edits) {
        this.path = edit.file();
        this.before = Format.toml(path.toString(), edit.before().orElse("")).orElseThrow();
        this.after = Format.toml(path.toString(), edit.after().orElseThrow()).orElseThrow();
        this.lines = new LineRestorer(before, after);
        this.edits = edits;
    }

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
                edits.keep(
                        path,
                        current.locate(key),
                        KeyPaths.last(key) + " has been changed since cdigen set it, so it stays");
            }
        }
        return lines.withoutEmptyHeaders(file);
    }

    /** Gives a key another value, or removes it. */
    public TomlFile restore(TomlFile file, List<String> key, Optional<Object> value) {
        Optional<TomlFile> restored = file.entry(key).isPresent()
                ? lines.restore(file, key, value)
                : TomlEditor.set(file, Map.of(key, value.orElseThrow()));
        if (restored.isEmpty()) {
            edits.keep(
                    path,
                    file.locate(key),
                    KeyPaths.last(key) + " cannot be put back without other values changing, so it stays");
        }
        return restored.orElse(file);
    }

    private static Optional<Object> value(TomlFile file, List<String> key) {
        return file.entry(key).map(Entry::value);
    }
}
