package dev.cdigen.internal.containerd;

import dev.cdigen.internal.text.Entry;
import dev.cdigen.internal.text.KeyPaths;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** How each release arrives at one table of CRI settings from several files and config versions. {@link Release} names the upstream files; the rules were observed on containerd 1.6.20, 1.7.34, 2.0.11, 2.1.9, 2.2.7 and 2.3.4. */
final class CriMerge {
    private static final Set<String> INNER_KEYS = Set.of(
            "default_runtime",
            "default_runtime_name",
            "disable_snapshot_annotations",
            "discard_unpacked_layers",
            "ignore_blockio_not_enabled_errors",
            "ignore_rdt_not_enabled_errors",
            "no_pivot",
            "runtimes",
            "snapshotter",
            "untrusted_workload_runtime");

    private CriMerge() {}

    static Map<List<String>, Entry> of(Release release, List<ConfigFile> files) {
        return switch (release) {
            case V1_6_EARLY, V1_6, V1_7_EARLY, V1_7 -> lastTable(release, files);
            case V2_0 -> mergeThenMigrate(release, files);
            case V2_3 -> migrateThenMerge(release, files);
        };
    }

    /** Returns the last version declared, which up to 2.2 decides how all the files are read. */
    static int lastVersion(List<ConfigFile> files, int oldest, int otherwise) {
        return files.stream()
                .mapToInt(ConfigFile::version)
                .filter(version -> version >= oldest)
                .reduce(otherwise, (earlier, later) -> later);
    }

    /** Returns the id under which 1.x looks for its settings. */
    static String pluginOnV1(List<ConfigFile> files) {
        return lastVersion(files, 1, 1) == 1 ? Keys.CRI_V1 : Keys.CRI_V2;
    }

    static Map<List<String>, Entry> table(ConfigFile file, String plugin, Release release) {
        Map<List<String>, Entry> table = new LinkedHashMap<>();
        file.toml()
                .entriesIn(Keys.plugin(plugin))
                .forEach((key, entry) -> table.put(Keys.canonical(key, release), entry));
        return table;
    }

    private static Map<List<String>, Entry> lastTable(Release release, List<ConfigFile> files) {
        String plugin = pluginOnV1(files);
        return files.stream()
                .filter(file -> file.hasPlugin(plugin))
                .reduce((earlier, later) -> later)
                .map(file -> withStrayKeys(table(file, plugin, release)))
                .orElseGet(LinkedHashMap::new);
    }

    /** For as long as there is no {@code containerd} table, 1.x reads that table's keys from the one above it. */
    private static Map<List<String>, Entry> withStrayKeys(Map<List<String>, Entry> table) {
        List<String> inner = KeyPaths.parent(Keys.RUNTIMES);
        if (table.containsKey(inner)) {
            return table;
        }
        Map<List<String>, Entry> result = new LinkedHashMap<>();
        table.forEach(
                (key, entry) -> result.put(INNER_KEYS.contains(key.get(0)) ? KeyPaths.join(inner, key) : key, entry));
        return result;
    }

    private static Map<List<String>, Entry> mergeThenMigrate(Release release, List<ConfigFile> files) {
        Map<List<String>, Entry> old = new LinkedHashMap<>();
        Map<List<String>, Entry> current = new LinkedHashMap<>();
        for (ConfigFile file : files) {
            old.putAll(oldTable(file, release));
            current.putAll(table(file, Keys.CRI_V3, release));
        }
        // A version 1 file is relabelled as current without its CRI settings being moved, so they are lost.
        return lastVersion(files, 2, 3) < 3 ? migrate(old, current) : current;
    }

    private static Map<List<String>, Entry> migrateThenMerge(Release release, List<ConfigFile> files) {
        Map<List<String>, Entry> merged = new LinkedHashMap<>();
        for (ConfigFile file : files) {
            Map<List<String>, Entry> current = table(file, Keys.CRI_V3, release);
            merged.putAll(file.version() < 4 ? migrate(oldTable(file, release), current) : current);
        }
        return merged;
    }

    private static Map<List<String>, Entry> oldTable(ConfigFile file, Release release) {
        return table(file, file.version() <= 1 && file.hasPlugin(Keys.CRI_V1) ? Keys.CRI_V1 : Keys.CRI_V2, release);
    }

    /** Moves each old setting that has no current one. All the runtimes together count as one setting. */
    private static Map<List<String>, Entry> migrate(Map<List<String>, Entry> old, Map<List<String>, Entry> current) {
        Map<List<String>, Entry> result = new LinkedHashMap<>(current);
        old.forEach((key, entry) -> {
            int depth = KeyPaths.startsWith(key, KeyPaths.parent(Keys.RUNTIMES)) ? Math.min(2, key.size()) : 1;
            if (!current.containsKey(key.subList(0, depth))) {
                result.put(key, entry);
            }
        });
        return result;
    }
}
