package dev.cdigen.internal.engine;

import dev.cdigen.engine.Setting;
import dev.cdigen.finding.CdiException;
import dev.cdigen.finding.Code;
import dev.cdigen.internal.edit.Edits;
import dev.cdigen.internal.host.HostPath;
import dev.cdigen.internal.host.Tree;
import dev.cdigen.internal.text.Entry;
import dev.cdigen.internal.text.SyntaxException;
import dev.cdigen.internal.text.TomlEditor;
import dev.cdigen.internal.text.TomlFile;
import java.io.IOException;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** TOML files that an engine loads one after another, so that a later one's key wins. */
final class TomlFiles {
    private final Map<HostPath, TomlFile> files = new LinkedHashMap<>();

    /**
     * Reads the files that match the patterns, in their order.
     *
     * @throws CdiException if one is not TOML
     */
    TomlFiles(Installation installation, List<HostPath> patterns) throws IOException {
        Tree host = installation.host().tree();
        for (HostPath pattern : patterns) {
            for (HostPath file : host.glob(pattern)) {
                Optional<String> text = host.text(file);
                if (text.isPresent()) {
                    files.put(file, parse(file, text.get()));
                }
            }
        }
    }

    static TomlFile parse(HostPath file, String text) {
        try {
            return TomlFile.parse(file.toString(), text);
        } catch (SyntaxException e) {
            throw Code.ENGINE_CONFIG_INVALID.refusal(
                    file + ":" + e.line(), "the engine cannot load this file: " + e.getMessage(), "correct this line");
        }
    }

    /** Takes over a runtime by giving another program to the key that names NVIDIA's. */
    static void takeOver(EngineConfig.OciRuntime runtime, List<String> key, Object program, Edits files)
            throws IOException {
        HostPath file = EngineConfig.fileOf(runtime.program()).orElseThrow();
        String place = runtime.program().location().orElseThrow();
        TomlFile edited = TomlEditor.set(parse(file, files.text(file).orElseThrow()), Map.of(key, program))
                .orElseThrow(() -> Code.ENGINE_EDIT_REFUSED.refusal(
                        place, "the file's layout cannot take the edit", "set it to " + program + " by hand"));
        files.takeOver(file, edited.text(), place, runtime.name());
    }

    List<String> paths() {
        return files.keySet().stream().map(HostPath::toString).toList();
    }

    /** Returns what each file says of a key, in order. */
    List<Entry> all(String... key) {
        return files.values().stream()
                .flatMap(file -> file.entry(List.of(key)).stream())
                .toList();
    }

    Optional<Setting<String>> string(String... key) {
        return last(key).map(entry -> new Setting<>(entry.value().toString(), entry.location()));
    }

    Optional<Setting<List<String>>> strings(String... key) {
        return last(key).map(entry -> new Setting<>(stringsIn(entry), entry.location()));
    }

    boolean isFalse(String... key) {
        return last(key).filter(entry -> entry.value().equals(false)).isPresent();
    }

    /** Returns the names in a table, from all the files, sorted. */
    List<String> namesIn(String... table) {
        return files.values().stream()
                .flatMap(file -> file.entriesIn(List.of(table)).keySet().stream())
                .map(key -> key.get(0))
                .distinct()
                .sorted()
                .toList();
    }

    Optional<Entry> last(String... key) {
        return all(key).stream().reduce((earlier, later) -> later);
    }

    static List<?> itemsIn(Entry entry) {
        return entry.value() instanceof List<?> items ? items : List.of();
    }

    static List<String> stringsIn(Entry entry) {
        return itemsIn(entry).stream()
                .filter(String.class::isInstance)
                .map(String.class::cast)
                .toList();
    }
}
