package dev.cdigen.internal.containerd;

import dev.cdigen.internal.edit.TextEdit;
import dev.cdigen.internal.text.Entry;
import dev.cdigen.internal.text.KeyPaths;
import java.util.List;
import java.util.Map;

/**
 * Takes one edit back out of a file that has since been converted to a newer config version. Conversion moves our keys
 * to another plugin's table and spells out every default beside them, so a runtime of ours is known by its program.
 */
final class MigrationReverter {
    private final Map<List<String>, Entry> before;
    private final Map<List<String>, Entry> after;
    private final String plugin;

    MigrationReverter(TextEdit edit) {
        ConfigFile edited = ConfigFile.parse(edit.file(), edit.after().orElseThrow());
        this.plugin = edited.criPlugin();
        this.before = CriMerge.table(ConfigFile.parse(edit.file(), edit.before().orElse("")), plugin, Release.V2_3);
        this.after = CriMerge.table(edited, plugin, Release.V2_3);
    }

    /** Returns a file that has not been converted as it is. */
    ConfigFile applyTo(ConfigFile current) {
        if (Keys.CRI_TABLES.indexOf(current.criPlugin()) <= Keys.CRI_TABLES.indexOf(plugin)) {
            return current;
        }
        ConfigFile file = current;
        for (Map.Entry<List<String>, Entry> setting : after.entrySet()) {
            List<String> key = setting.getKey();
            if (isInAddedRuntime(key)) {
                // runc was only spelt out, and stays so.
                if (isRuntime(key) && !KeyPaths.last(key).equals(Keys.RUNC) && isStillOurs(file, key)) {
                    file = file.remove(moved(file, key));
                }
            } else if (!setting.getValue().isTable() && isUnchanged(file, key)) {
                Entry old = before.get(key);
                file = old == null ? file.remove(moved(file, key)) : file.set(Map.of(moved(file, key), old.value()));
            }
        }
        return file;
    }

    private boolean isInAddedRuntime(List<String> key) {
        int depth = Keys.RUNTIMES.size() + 1;
        return key.size() >= depth
                && KeyPaths.startsWith(key, Keys.RUNTIMES)
                && !before.containsKey(key.subList(0, depth));
    }

    private static boolean isRuntime(List<String> key) {
        return KeyPaths.parent(key).equals(Keys.RUNTIMES);
    }

    private boolean isStillOurs(ConfigFile file, List<String> runtime) {
        return isUnchanged(file, KeyPaths.join(runtime, Keys.TYPE))
                && isUnchanged(file, KeyPaths.join(runtime, Keys.BINARY));
    }

    private boolean isUnchanged(ConfigFile file, List<String> key) {
        Entry ours = after.get(key);
        return ours != null
                && file.entry(moved(file, key))
                        .filter(entry -> entry.value().equals(ours.value()))
                        .isPresent();
    }

    private static List<String> moved(ConfigFile file, List<String> key) {
        return KeyPaths.join(Keys.plugin(file.criPlugin()), key);
    }
}
