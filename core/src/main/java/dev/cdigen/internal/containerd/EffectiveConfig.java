package dev.cdigen.internal.containerd;

import dev.cdigen.internal.oci.Catalog;
import dev.cdigen.internal.text.Entry;
import dev.cdigen.internal.text.KeyPaths;
import dev.cdigen.internal.toolkit.NvidiaRuntime;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** The CRI settings that one release takes from a config, its own defaults included ({@code internal/cri/config/config_unix.go} in containerd 2.3.4). */
public final class EffectiveConfig {
    private final Release release;
    private final List<ConfigFile> files;
    private final Map<List<String>, Entry> entries;
    private final List<String> runtimes;

    EffectiveConfig(Release release, List<ConfigFile> files) {
        this.release = release;
        this.files = files;
        this.entries = CriMerge.of(release, files);
        // On 1.x any runtimes table replaces the built-in one.
        if (!release.isV1() || !entries.containsKey(Keys.RUNTIMES)) {
            entries.putIfAbsent(Keys.runtime(Keys.RUNC), Entry.builtIn(Entry.TABLE));
            entries.putIfAbsent(Keys.runtime(Keys.RUNC, Keys.TYPE), Entry.builtIn(Keys.RUNC_SHIM));
        }
        entries.putIfAbsent(Keys.DEFAULT_NAME, Entry.builtIn(Keys.RUNC));
        if (release.hasCdi()) {
            entries.putIfAbsent(Keys.ENABLE_CDI, Entry.builtIn(!release.isV1()));
            entries.putIfAbsent(Keys.CDI_SPEC_DIRS, Entry.builtIn(Catalog.DEFAULT_DIRECTORIES));
        } else {
            entries.put(Keys.ENABLE_CDI, Entry.builtIn(false));
            entries.put(Keys.CDI_SPEC_DIRS, Entry.builtIn(List.of()));
        }
        legacyDefault().ifPresent(this::adoptLegacyDefault);
        this.runtimes = KeyPaths.within(entries, Keys.RUNTIMES).keySet().stream()
                .map(key -> key.get(0))
                .distinct()
                .sorted()
                .toList();
    }

    public Release release() {
        return release;
    }

    /** Returns the root and its imports, in the order of loading. */
    public List<ConfigFile> files() {
        return files;
    }

    public Map<List<String>, Entry> entries() {
        return Collections.unmodifiableMap(entries);
    }

    public Optional<Entry> entry(List<String> key) {
        return Optional.ofNullable(entries.get(key));
    }

    public boolean is(List<String> key, Object value) {
        return entry(key).filter(entry -> entry.value().equals(value)).isPresent();
    }

    /** Returns a string; an empty one if it is not set. */
    public String string(List<String> key) {
        return entry(key).map(entry -> entry.value().toString()).orElse("");
    }

    /** Returns where a key is set, or just the root if it is not. */
    public String locate(List<String> key) {
        return entry(key).flatMap(Entry::location).orElse(files.get(0).path().toString());
    }

    public String defaultRuntime() {
        return string(Keys.DEFAULT_NAME);
    }

    /** Returns the runtimes' names, sorted. */
    public List<String> runtimes() {
        return runtimes;
    }

    public String type(String runtime) {
        return string(Keys.runtime(runtime, Keys.TYPE));
    }

    public boolean usesRuncShim(String runtime) {
        return type(runtime).startsWith("io.containerd.runc.");
    }

    /** Returns the program that a runtime's shim runs; empty if it is the shim's own choice. */
    public String program(String runtime) {
        return string(Keys.runtime(runtime, Keys.BINARY));
    }

    public boolean isNvidia(String runtime) {
        return NvidiaRuntime.isProgram(program(runtime));
    }

    public boolean usesSystemdCgroup(String runtime) {
        return is(Keys.runtime(runtime, Keys.SYSTEMD_CGROUP), true)
                || (type(runtime).equals(Keys.LEGACY_SHIM) && is(Keys.LEGACY_SYSTEMD_CGROUP, true));
    }

    /** Returns the type in a {@code default_runtime} table, which on 1.x overrides {@code default_runtime_name}. */
    public Optional<Entry> legacyDefault() {
        return entry(KeyPaths.join(Keys.LEGACY_DEFAULT, Keys.TYPE)).filter(type -> release.isV1() && !type.isZero());
    }

    /** Returns the place that turns CRI off, if one does. The list accumulates over imports. */
    public Optional<String> criDisabledAt() {
        List<String> ids = release.isV1() ? List.of(CriMerge.pluginOnV1(files)) : Keys.CRI_PLUGINS;
        return files.stream()
                .filter(file -> !Collections.disjoint(file.strings(Keys.DISABLED_PLUGINS), ids))
                .map(file -> file.locate(Keys.DISABLED_PLUGINS))
                .findFirst();
    }

    /** Returns whether a value is a template's placeholder, as in MicroK8s, which is filled in before containerd runs. */
    public static boolean isPlaceholder(String value) {
        return value.contains("${");
    }

    private void adoptLegacyDefault(Entry type) {
        String name = "default";
        entries.put(Keys.DEFAULT_NAME, new Entry(name, type.file(), type.line()));
        entries.put(Keys.runtime(name), new Entry(Entry.TABLE, type.file(), type.line()));
        KeyPaths.within(entries, Keys.LEGACY_DEFAULT)
                .forEach((key, entry) -> entries.put(Keys.runtime(name, key), entry));
    }
}
