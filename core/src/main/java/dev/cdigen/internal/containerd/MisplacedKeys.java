package dev.cdigen.internal.containerd;

import dev.cdigen.finding.Code;
import dev.cdigen.finding.Finding;
import dev.cdigen.internal.collect.Lists;
import dev.cdigen.internal.text.KeyPaths;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Finds runtime and CDI keys in the wrong table. containerd ignores those, and 1.x does not even warn. */
final class MisplacedKeys {
    private static final String ANY_RUNTIME = "NAME";

    /** Where each key belongs inside the CRI table, by its name in lower case. */
    private static final Map<String, List<String>> EXPECTED_PATHS = Stream.of(
                    Keys.ENABLE_CDI,
                    Keys.CDI_SPEC_DIRS,
                    Keys.DEFAULT_NAME,
                    Keys.runtime(ANY_RUNTIME, Keys.TYPE),
                    Keys.runtime(ANY_RUNTIME, Keys.BASE_SPEC),
                    Keys.runtime(ANY_RUNTIME, Keys.BINARY),
                    Keys.runtime(ANY_RUNTIME, Keys.SYSTEMD_CGROUP))
            .collect(Collectors.toUnmodifiableMap(key -> KeyPaths.last(key).toLowerCase(Locale.ROOT), key -> key));

    /** The tables from before {@code runtimes}, each of which holds one runtime. */
    private static final Set<String> LEGACY_RUNTIMES = Set.of("default_runtime", "untrusted_workload_runtime");

    private final EffectiveConfig config;
    private final ConfigFile file;
    private final String plugin;

    private MisplacedKeys(EffectiveConfig config, ConfigFile file, int version) {
        this.config = config;
        this.file = file;
        this.plugin = Keys.criPlugin(file.version() == 0 ? version : file.version());
    }

    /** Looks in every file that is loaded. One without a version is taken to have {@code version}. */
    static List<Finding> in(EffectiveConfig config, int version) {
        return Lists.flatMap(config.files(), file -> {
            MisplacedKeys keys = new MisplacedKeys(config, file, version);
            return Lists.present(file.toml().valuesIn(List.of()).keySet(), keys::check);
        });
    }

    private Optional<Finding> check(List<String> key) {
        String name = KeyPaths.last(key);
        if (key.size() > 1 && belongsAtTheTop(key)) {
            return misplaced(key, "move it above the first table");
        }
        List<String> inCri = isInCri(key) ? generalise(key.subList(2, key.size())) : List.of();
        if (inCri.equals(Keys.runtime(ANY_RUNTIME, List.of("options", "systemd_cgroup")))) {
            return misplaced(key, "spell it SystemdCgroup");
        }
        List<String> expected = EXPECTED_PATHS.get(name.toLowerCase(Locale.ROOT));
        if (expected == null || (inCri.equals(expected) && (key.get(1).equals(plugin) || isRead(key)))) {
            return Optional.empty();
        }
        String table = KeyPaths.dotted(KeyPaths.join(Keys.plugin(plugin), KeyPaths.parent(expected)));
        boolean lacksVersion = inCri.equals(expected) && plugin.equals(Keys.CRI_V1);
        return misplaced(
                key,
                lacksVersion
                        ? "put the version that its table belongs to at the top, such as version = 2"
                        : "write it as " + KeyPaths.last(expected) + " under [" + table + "]");
    }

    private boolean belongsAtTheTop(List<String> key) {
        List<String> name = List.of(KeyPaths.last(key));
        return name.equals(Keys.IMPORTS)
                || name.equals(Keys.DISABLED_PLUGINS)
                || (name.equals(Keys.VERSION) && file.version() == 0 && !KeyPaths.startsWith(key, Keys.PLUGINS));
    }

    private static boolean isInCri(List<String> key) {
        return key.size() > 2 && KeyPaths.startsWith(key, Keys.PLUGINS) && Keys.CRI_TABLES.contains(key.get(1));
    }

    /** A table of another config version is still read by the releases that migrate it. */
    private boolean isRead(List<String> key) {
        return config.entries().containsValue(file.toml().entries().get(key));
    }

    /** Returns the key with a placeholder for its runtime's name. */
    private List<String> generalise(List<String> written) {
        List<String> key = Keys.canonical(written, config.release());
        if (key.size() > 3 && KeyPaths.startsWith(key, Keys.RUNTIMES)) {
            return Keys.runtime(ANY_RUNTIME, key.subList(3, key.size()));
        }
        return key.size() > 2 && LEGACY_RUNTIMES.contains(key.get(1))
                ? Keys.runtime(ANY_RUNTIME, key.subList(2, key.size()))
                : key;
    }

    private Optional<Finding> misplaced(List<String> key, String fix) {
        String place =
                key.size() == 1 ? "at the top of the file" : "under [" + KeyPaths.dotted(KeyPaths.parent(key)) + "]";
        return Optional.of(Code.CONTAINERD_MISPLACED_KEY.at(
                file.locate(key), "containerd ignores " + KeyPaths.last(key) + " " + place, fix));
    }
}
