package dev.cdigen.internal.containerd;

import dev.cdigen.finding.Code;
import dev.cdigen.finding.Finding;
import dev.cdigen.finding.Job;
import dev.cdigen.finding.Option;
import dev.cdigen.internal.host.HostPath;
import dev.cdigen.internal.text.Entry;
import dev.cdigen.internal.text.KeyPaths;
import dev.cdigen.internal.toolkit.NvidiaRuntime;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * Works out the CRI settings that give every release in question what the options ask for.
 *
 * <p>Where 1.x may read the file, {@code runc} is spelt out, because there any {@code runtimes} table removes the
 * built-in one. {@code enable_cdi} is added only where 1.7 may read it: on 2.x CDI is on without it, and 2.2 deprecates
 * it.
 */
final class TargetSettings {
    private final RuntimeRequest request;
    private final List<EffectiveConfig> configs;
    private final Map<List<String>, Object> values = new LinkedHashMap<>();

    private Optional<BaseSpec> baseSpec = Optional.empty();

    TargetSettings(RuntimeRequest request, ConfigTree tree, List<EffectiveConfig> configs) throws IOException {
        this.request = request;
        this.configs = configs;
        if (request.insistsOnCdi()
                && configs.stream().noneMatch(config -> config.release().hasCdi())) {
            throw Code.UNSUPPORTED.refusal(
                    request.addsRuntime() ? Option.CDI : Option.CDI_ONLY,
                    "containerd 1.6 has no CDI",
                    "upgrade to 1.7 or later, or drop the option and select the NVIDIA runtime");
        }
        if (request.wantsCdi() && configs.stream().anyMatch(TargetSettings::needsCdiKey)) {
            values.put(Keys.ENABLE_CDI, true);
        }
        if (request.setsDefault()) {
            configs.forEach(TargetSettings::requireNoLegacyDefault);
            values.put(Keys.DEFAULT_NAME, request.name());
        }
        request.otherPrograms().forEach((name, program) -> values.put(Keys.runtime(name, Keys.BINARY), program));
        if (request.addsRuntime()) {
            addRuntime();
            chooseBaseSpec(tree);
        }
    }

    /** Returns the file that the settings name for injected devices, which has to be written too. */
    Optional<BaseSpec> baseSpec() {
        return baseSpec;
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

    /** Returns the settings that one file lacks, even if another has them, or that are not in force. */
    Map<List<String>, Object> missingFrom(Map<List<String>, Entry> file) {
        Map<List<String>, Object> missing = new LinkedHashMap<>(values);
        Set<List<String>> unmet = missing().keySet();
        missing.keySet().removeIf(key -> file.containsKey(key) && !unmet.contains(key));
        return missing;
    }

    boolean isMet(EffectiveConfig config, List<String> key) {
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

    private static boolean needsCdiKey(EffectiveConfig config) {
        return config.release().hasCdi() && (config.release().isV1() || !config.is(Keys.ENABLE_CDI, true));
    }

    private static void requireNoLegacyDefault(EffectiveConfig config) {
        if (config.legacyDefault().isPresent()) {
            throw Code.CONTAINERD_EDIT_REFUSED.refusal(
                    config.locate(Keys.DEFAULT_NAME),
                    "on containerd 1.x this default_runtime table overrides default_runtime_name",
                    "delete the table, or use " + Option.RUNTIME_CLASS_FILE.mention()
                            + "; on 2.x, name the release with " + Option.CONTAINERD_RELEASE.mention());
        }
    }

    private void addRuntime() {
        String name = request.name();
        configs.forEach(this::requireNameIsFree);
        if (configs.stream().anyMatch(TargetSettings::needsRuncType)) {
            values.put(Keys.runtime(Keys.RUNC, Keys.TYPE), Keys.RUNC_SHIM);
        }
        values.put(Keys.runtime(name, Keys.TYPE), Keys.RUNC_SHIM);
        values.put(Keys.runtime(name, Keys.BINARY), binary());
        Keys.INHERITED.forEach(key -> inherited(key).ifPresent(value -> values.put(Keys.runtime(name, key), value)));
    }

    /** Prefers a program that the config already names, such as the GPU Operator's, since it may be the only one installed. */
    private String binary() {
        return request.program()
                .or(() -> configs.stream()
                        .filter(config -> request.needsNvidiasRuntime() || !config.isNvidia(request.name()))
                        .map(config -> config.program(request.name()))
                        .filter(existing -> !existing.isEmpty())
                        .findFirst())
                .orElseGet(() -> request.needsNvidiasRuntime() ? request.binary() : runc());
    }

    /** Returns the node's own runc. It is always spelt out, so that a later run does not take the runtime for unfinished. */
    private String runc() {
        return configs.stream()
                .flatMap(config -> Stream.of(config.defaultRuntime(), Keys.RUNC)
                        .filter(name -> config.usesRuncShim(name) && !config.isNvidia(name))
                        .limit(1)
                        .map(config::program))
                .filter(program -> !program.isEmpty())
                .findFirst()
                .orElse(Keys.RUNC);
    }

    /** Injected devices are never inherited: only what their base spec extends is. */
    private void chooseBaseSpec(ConfigTree tree) throws IOException {
        List<String> key = Keys.runtime(request.name(), Keys.BASE_SPEC);
        HostPath own = BaseSpec.pathFor(tree, request.name());
        String base = values.getOrDefault(key, "").toString();
        boolean injectsAlready = base.equals(own.toString());
        if (BaseSpec.isOurs(base) && !(injectsAlready && request.needsNvidiasRuntime())) {
            base = BaseSpec.at(tree, base)
                    .flatMap(BaseSpec::parent)
                    .map(HostPath::toString)
                    .orElse("");
            values.put(key, base);
            if (base.isEmpty() && !injectsAlready) {
                values.remove(key);
            }
        }
        if (!request.devices().isEmpty()) {
            // A service's working directory is /.
            Optional<HostPath> parent = base.isEmpty() ? Optional.empty() : Optional.of(HostPath.ROOT.resolve(base));
            baseSpec = Optional.of(new BaseSpec(own, request.devices(), parent));
            values.put(key, own.toString());
        }
    }

    private void requireNameIsFree(EffectiveConfig config) {
        String name = request.name();
        String type = config.type(name);
        if (!type.isEmpty() && !type.equals(Keys.LEGACY_SHIM) && !config.usesRuncShim(name)) {
            throw Code.CONTAINERD_EDIT_REFUSED.refusal(
                    config.locate(Keys.runtime(name, Keys.TYPE)),
                    "the runtime \"" + name + "\" exists, and uses another shim: " + type,
                    "choose another name with " + Option.RUNTIME_NAME.mention());
        }
    }

    private static boolean needsRuncType(EffectiveConfig config) {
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
                    "containerd's releases differ on whether this " + KeyPaths.last(key)
                            + " belongs to the default runtime, from which the new one inherits",
                    "name the release with " + Option.CONTAINERD_RELEASE.mention());
        }
        // An explicit SystemdCgroup = false is copied too, so that a later search and replace finds it.
        return first.filter(entry -> !entry.isZero() || key.equals(Keys.SYSTEMD_CGROUP))
                .map(Entry::value);
    }

    private Optional<Entry> inherited(EffectiveConfig config, List<String> key) {
        String name = request.name();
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

    /** Returns the notes and warnings that come with these settings, even where they are right. */
    List<Finding> notes(ConfigTree tree, String howToSelect) {
        List<Finding> notes = new ArrayList<>();
        if (!request.needsNvidiasRuntime()) {
            notes.addAll(takenOver(configs.get(configs.size() - 1)));
        }
        String place = "runtime " + request.name();
        boolean isDefault = request.setsDefault()
                || configs.stream().allMatch(config -> config.defaultRuntime().equals(request.name()));
        if (!request.devices().isEmpty()) {
            notes.add(Code.RUNTIME_INJECTS_DEVICES.at(
                    place,
                    "every pod " + (isDefault ? "that names no other runtime" : "on this runtime") + " gets "
                            + String.join(", ", request.devices()) + ", whether it asks or not",
                    "after a driver change, run " + tree.job(Job.REFRESH_BASE_SPECS, List.of())
                            + (tree.root().equals(ConfigTree.DEFAULT_ROOT) ? ", as the boot unit does" : "")));
        } else if (request.wantsCdi()
                && configs.stream().noneMatch(config -> config.release().hasCdi())) {
            notes.add(Code.CONTAINERD_CDI_UNAVAILABLE.at(
                    Option.CONTAINERD_RELEASE,
                    "containerd 1.6 has no CDI, so pods get a GPU only through the NVIDIA runtime or "
                            + Option.INJECT.mention(),
                    "for CDI, upgrade to 1.7 or later and run this again"));
        }
        // Plain runc is there for pods that bring their own RuntimeClass.
        if (request.addsRuntime()
                && !request.plainRunc()
                && !isDefault
                && request.runtimeClassFile().isEmpty()) {
            notes.add(Code.RUNTIME_UNSELECTED.at(
                    place,
                    "it is not the default, so no pod will use it until a RuntimeClass selects it",
                    howToSelect));
        }
        return notes;
    }

    private List<Finding> takenOver(EffectiveConfig config) {
        List<Finding> warnings = new ArrayList<>();
        for (String name : config.runtimes()) {
            List<String> key = Keys.runtime(name, Keys.BINARY);
            boolean injects = baseSpec.isPresent() && values.containsKey(Keys.runtime(name, Keys.BASE_SPEC));
            if (config.isNvidia(name)
                    && !injects
                    && values.get(key) instanceof String program
                    && !NvidiaRuntime.isProgram(program)) {
                warnings.add(Code.RUNTIME_TAKEN_OVER.at(
                        config.locate(key),
                        "the runtime \"" + name + "\" now runs " + program
                                + ", so NVIDIA_VISIBLE_DEVICES alone gives no GPU",
                        "use a device plugin that answers with CDI names"));
            }
        }
        return warnings;
    }
}
