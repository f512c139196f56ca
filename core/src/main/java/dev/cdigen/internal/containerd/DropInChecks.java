package dev.cdigen.internal.containerd;

import dev.cdigen.finding.Code;
import dev.cdigen.finding.Finding;
import dev.cdigen.internal.host.HostPath;
import dev.cdigen.internal.text.Entry;
import dev.cdigen.internal.text.KeyPaths;
import java.io.IOException;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** Finds drop-ins that nothing imports, or that override settings by accident. */
final class DropInChecks {
    /** Where installers leave drop-ins, beside the root. */
    private static final List<String> DIRECTORIES = List.of("conf.d", "config.d");

    private DropInChecks() {}

    static List<Finding> unused(ConfigTree tree, Release release) throws IOException {
        List<Finding> findings = new ArrayList<>();
        for (String name : DIRECTORIES) {
            HostPath directory = tree.root().parent().append(name);
            for (String file : tree.host().list(directory)) {
                HostPath path = directory.append(file);
                if (file.endsWith(".toml")
                        && !tree.loads(release, path)
                        && tree.host().text(path).orElse("").contains("nvidia")) {
                    findings.add(Code.CONTAINERD_DROP_IN_UNUSED.at(
                            path,
                            "nothing imports this file, so containerd never reads it",
                            "add it to imports in " + tree.root() + ", or delete it"));
                }
            }
        }
        return findings;
    }

    /** Compares each file's CRI settings with those in force. Values are not quoted, as they may be passwords. */
    static List<Finding> overriding(EffectiveConfig config, int version) {
        Map<String, Finding> byFile = new LinkedHashMap<>();
        String plugin = Keys.criPlugin(version);
        List<ConfigFile> files =
                config.files().stream().filter(file -> file.hasPlugin(plugin)).toList();
        for (ConfigFile file : files.subList(0, Math.max(0, files.size() - 1))) {
            ConfigFile last = files.get(files.size() - 1);
            CriMerge.table(file, plugin, config.release()).forEach((key, entry) -> {
                if (entry.isTable() || config.is(key, entry.value())) {
                    return;
                }
                String winner = config.entry(key).map(Entry::file).orElse("");
                String setting =
                        KeyPaths.dotted(key) + " from " + entry.location().orElseThrow();
                if (winner.isEmpty() && config.release().isV1() && !entry.isZero()) {
                    byFile.putIfAbsent("wipes", replacesTable(last, plugin, setting));
                } else if (isStaleCopy(config, key, winner)) {
                    byFile.putIfAbsent(winner, outdated(config.locate(key), setting));
                }
            });
        }
        return List.copyOf(byFile.values());
    }

    /** A drop-in for the NVIDIA runtime has no reason to set anything else, unless it began as a copy of the root. */
    private static boolean isStaleCopy(EffectiveConfig config, List<String> key, String winner) {
        List<List<String>> nvidia = config.runtimes().stream()
                .filter(config::isNvidia)
                .map(Keys::runtime)
                .toList();
        return !List.of(Keys.DEFAULT_NAME, Keys.ENABLE_CDI, Keys.CDI_SPEC_DIRS).contains(key)
                && nvidia.stream().noneMatch(table -> KeyPaths.startsWith(key, table))
                && nvidia.stream()
                        .flatMap(table -> config.entry(table).stream())
                        .anyMatch(table -> table.file().equals(winner));
    }

    private static Finding replacesTable(ConfigFile file, String plugin, String setting) {
        return Code.CONTAINERD_DROP_IN_WIPES.at(
                file.locate(Keys.plugin(plugin)),
                "this table replaces the whole CRI table of earlier files, which loses " + setting,
                "keep all CRI settings in one file");
    }

    private static Finding outdated(String place, String setting) {
        return Code.CONTAINERD_DROP_IN_OUTDATED.at(
                place, "the NVIDIA runtime's drop-in overrides " + setting, "delete it from the drop-in");
    }
}
