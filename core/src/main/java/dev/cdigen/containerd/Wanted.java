package dev.cdigen.containerd;

import dev.cdigen.containerd.internal.Effective;
import dev.cdigen.containerd.internal.Entry;
import dev.cdigen.containerd.internal.Keys;
import dev.cdigen.finding.Code;
import dev.cdigen.finding.Finding;
import java.util.ArrayList;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;

/** Works out the CRI settings that give every release in question what the options ask for. */
final class Wanted {
    private final RuntimeOptions options;
    private final List<Effective> configs;
    private final Map<List<String>, Object> values = new LinkedHashMap<>();

    Wanted(RuntimeOptions options, List<Effective> configs) {
        this.options = options;
        this.configs = configs;
        if (options.insistsOnCdi()
                && configs.stream().noneMatch(config -> config.release().hasCdi())) {
            throw Code.UNSUPPORTED.refusal(
                    options.addsRuntime() ? "--cdi.enabled" : "--cdi-only",
                    "containerd 1.6 has no CDI",
                    "upgrade to 1.7 or later, or drop the option and select the NVIDIA runtime");
        }
        if (options.wantsCdi() && configs.stream().anyMatch(Wanted::needsCdiKey)) {
            values.put(Keys.ENABLE_CDI, true);
        }
        if (options.setsDefault()) {
            configs.forEach(Wanted::requireNoLegacyDefault);
            values.put(Keys.DEFAULT_NAME, options.name());
        }
        if (options.addsRuntime()) {
            addRuntime();
        }
    }

    /** Returns every setting, whether the config has it already or not. */
    Map<List<String>, Object> all() {
        return Collections.unmodifiableMap(values);
    }

    /** Returns the settings that some release does not yet get from a file. */
    Map<List<String>, Object> missing() {
        Map<List<String>, Object> missing = new LinkedHashMap<>(values);
        missing.keySet().removeIf(key -> configs.stream().allMatch(config -> isMet(config, key)));
        return missing;
    }

    boolean isMet(Effective config, List<String> key) {
        if (key.equals(Keys.ENABLE_CDI) && !config.release().hasCdi()) {
            return true;
        }
        // The built-in runc of 1.x does not count: it goes as soon as a file defines any runtime.
        return config.entry(key)
                .filter(entry -> entry.value().equals(values.get(key)))
                .filter(entry ->
                        entry.location().isPresent() || !config.release().isV1())
                .isPresent();
    }

    /** Returns what a user should know even though the settings are right. */
    List<Finding> notes() {
        List<Finding> notes = new ArrayList<>();
        if (options.wantsCdi()
                && configs.stream().noneMatch(config -> config.release().hasCdi())) {
            notes.add(Code.CONTAINERD_CDI_UNAVAILABLE.at(
                    "--containerd-version",
                    "containerd 1.6 has no CDI, so pods get a GPU only through the NVIDIA runtime",
                    "for CDI, upgrade to 1.7 or later and run this again"));
        }
        if (options.addsRuntime()
                && !options.setsDefault()
                && options.runtimeClassFile().isEmpty()
                && !configs.stream().allMatch(config -> config.defaultRuntime().equals(options.name()))) {
            notes.add(Code.RUNTIME_UNSELECTED.at(
                    "runtime " + options.name(),
                    "it is not the default, so no pod will use it until a RuntimeClass selects it",
                    "add --set-as-default, or --runtime-class FILE and apply that file"));
        }
        return notes;
    }

    private static boolean needsCdiKey(Effective config) {
        return config.release().hasCdi() && (config.release().isV1() || !config.is(Keys.ENABLE_CDI, true));
    }

    private static void requireNoLegacyDefault(Effective config) {
        if (config.legacyDefault().isPresent()) {
            throw Code.CONTAINERD_EDIT_REFUSED.refusal(
                    config.locate(Keys.DEFAULT_NAME),
                    "on containerd 1.x this default_runtime table overrides default_runtime_name",
                    "delete the table, or use --runtime-class; on 2.x, name the release with --containerd-version");
        }
    }

    private void addRuntime() {
        String name = options.name();
        configs.forEach(this::requireNameIsFree);
        if (configs.stream().anyMatch(Wanted::needsRuncType)) {
            values.put(Keys.runtime(Keys.RUNC, Keys.TYPE), Keys.RUNC_SHIM);
        }
        values.put(Keys.runtime(name, Keys.TYPE), Keys.RUNC_SHIM);
        values.put(Keys.runtime(name, Keys.BINARY), binary());
        Keys.INHERITED.forEach(key -> inherited(key).ifPresent(value -> values.put(Keys.runtime(name, key), value)));
    }

    /** A program that the config already names, as the GPU Operator's does, may be the only one that exists. */
    private String binary() {
        return configs.stream()
                .map(config -> config.string(Keys.runtime(options.name(), Keys.BINARY)))
                .filter(existing -> !existing.isEmpty() && !options.namesBinary())
                .findFirst()
                .orElse(options.binary());
    }

    private void requireNameIsFree(Effective config) {
        String name = options.name();
        String type = config.type(name);
        if (!type.isEmpty() && !type.equals(Keys.LEGACY_SHIM) && !config.usesRuncShim(name)) {
            throw Code.CONTAINERD_EDIT_REFUSED.refusal(
                    config.locate(Keys.runtime(name, Keys.TYPE)),
                    "the runtime \"" + name + "\" exists, and uses another shim: " + type,
                    "choose another name with --nvidia-runtime-name");
        }
    }

    private static boolean needsRuncType(Effective config) {
        boolean inUse =
                config.runtimes().contains(Keys.RUNC) || config.defaultRuntime().equals(Keys.RUNC);
        boolean written = config.entry(Keys.runtime(Keys.RUNC, Keys.TYPE))
                .flatMap(Entry::location)
                .isPresent();
        return config.release().isV1() && inUse && !written;
    }

    /** Returns the value that the runtime takes over, which every release must agree on. */
    private Optional<Object> inherited(List<String> key) {
        List<Optional<Entry>> entries =
                configs.stream().map(config -> inherited(config, key)).toList();
        Set<Optional<Object>> meanings = entries.stream()
                .map(entry -> entry.filter(set -> !set.isZero()).map(Entry::value))
                .collect(Collectors.toSet());
        Optional<Entry> first = entries.stream().flatMap(Optional::stream).findFirst();
        if (meanings.size() > 1) {
            throw Code.CONTAINERD_EDIT_REFUSED.refusal(
                    first.flatMap(Entry::location).orElseThrow(),
                    "containerd's releases differ on whether this " + Keys.last(key)
                            + " belongs to the default runtime, from which the new one inherits",
                    "name the release with --containerd-version");
        }
        // A cgroup driver that was spelt out stays spelt out, for whoever next changes them all.
        return first.filter(entry -> !entry.isZero() || key.equals(Keys.SYSTEMD_CGROUP))
                .map(Entry::value);
    }

    private Optional<Entry> inherited(Effective config, List<String> key) {
        String name = options.name();
        String current = config.defaultRuntime();
        Optional<Entry> own = config.entry(Keys.runtime(name, key));
        if (own.isPresent() || (current.equals(name) && config.runtimes().contains(name))) {
            return own;
        }
        if (key.equals(Keys.SYSTEMD_CGROUP) && config.type(current).equals(Keys.LEGACY_SHIM)) {
            return config.entry(Keys.LEGACY_SYSTEMD_CGROUP).filter(entry -> !entry.isZero());
        }
        // Another shim's settings, such as Kata's, mean nothing to ours.
        return config.entry(Keys.runtime(config.usesRuncShim(current) ? current : Keys.RUNC, key));
    }
}
