package dev.cdigen.internal.engine;

import dev.cdigen.engine.Setting;
import dev.cdigen.finding.CdiException;
import dev.cdigen.finding.Code;
import dev.cdigen.internal.edit.Edits;
import dev.cdigen.internal.engine.EngineConfig.OciRuntime;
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
import java.util.stream.Collectors;
import org.tomlj.Toml;

/** Reads and edits the TOML files of podman or CRI-O. They are loaded one after another, and a later one's key wins. */
final class TomlFiles {
    private static final String OUR_DROP_IN = "zz-cdigen.conf";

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
                    // A plan reads the config many times, and a distribution's long commented one is slow to parse.
                    files.put(
                            file,
                            installation
                                    .host()
                                    .once(List.of(file, text), TomlFile.class, () -> parse(file, text.get())));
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

    /** Gives another value to the key that names a runtime's program, in the file that sets it. */
    static void setProgram(OciRuntime runtime, List<String> key, Object program, Edits files) throws IOException {
        HostPath file = EngineConfig.fileOf(runtime.program()).orElseThrow();
        TomlFile edited = TomlEditor.set(parse(file, files.text(file).orElseThrow()), Map.of(key, program))
                .orElseThrow(() -> Code.ENGINE_EDIT_REFUSED.refusal(
                        runtime.program().location().orElseThrow(),
                        "the file's layout cannot take the edit",
                        "set it to " + program + " by hand"));
        files.put(file, edited.text());
    }

    /** Defines the runtime nvidia by these lines, in a drop-in of our own. */
    static void addRuntime(HostPath dropIns, String lines, Edits files) throws IOException {
        files.putOwn(dropIns.append("zz-cdigen-runtime.conf"), "# Written by cdigen.\n" + lines);
    }

    static String quoted(String text) {
        return "\"" + Toml.tomlEscape(text) + "\"";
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

    /**
     * Gives podman or CRI-O a spec directory that it lacks, in a drop-in of our own that is loaded last.
     *
     * @param dropIns the directory for it
     * @param table the TOML table that holds {@code cdi_spec_dirs}
     * @param lastItem what the list ends with, such as an attribute; empty for nothing
     */
    static void addSpecDirectory(
            Installation installation,
            EngineRequest request,
            Edits files,
            HostPath dropIns,
            String table,
            String lastItem)
            throws IOException {
        EngineConfig config = installation.read();
        if (config.listsSpecDirectory(request.specDirectory(), installation.host())) {
            return;
        }
        HostPath dropIn = dropIns.append(OUR_DROP_IN);
        Optional<HostPath> later = EngineConfig.fileOf(config.cdiSpecDirectories())
                .filter(file -> file.startsWith(dropIns)
                        ? file.compareTo(dropIn) > 0
                        : file.parent().name().endsWith(".d")
                                && !installation.isBefore(Podman.ONE_MAIN_FILE_SINCE)
                                && file.name().compareTo(OUR_DROP_IN) > 0);
        if (later.isPresent()) {
            throw Code.ENGINE_EDIT_REFUSED.refusal(
                    later.get(),
                    "this file sets cdi_spec_dirs, and is loaded after " + OUR_DROP_IN,
                    "add " + request.specDirectory() + " to it");
        }
        String items = request.addedTo(config.cdiSpecDirectories().value()).stream()
                .map(TomlFiles::quoted)
                .collect(Collectors.joining(", "));
        files.putOwn(dropIn, "# Written by cdigen.\n[" + table + "]\ncdi_spec_dirs = [" + items + lastItem + "]\n");
    }
}
