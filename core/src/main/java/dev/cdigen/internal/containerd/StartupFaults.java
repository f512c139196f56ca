package dev.cdigen.internal.containerd;

import dev.cdigen.finding.Code;
import dev.cdigen.finding.Finding;
import dev.cdigen.internal.finding.Advice;
import dev.cdigen.internal.text.KeyPaths;
import java.util.ArrayList;
import java.util.List;

/** The reasons for which a release would not start with a config, or would start without its CRI plugin. They follow the validation in the upstream files that {@link Keys} names. */
final class StartupFaults {
    private final EffectiveConfig config;
    private final Release release;
    private final List<Finding> found = new ArrayList<>();

    private StartupFaults(EffectiveConfig config) {
        this.config = config;
        this.release = config.release();
    }

    /** Returns what keeps the files from being loaded at all. */
    static List<Finding> ofLoading(EffectiveConfig config) {
        StartupFaults faults = new StartupFaults(config);
        faults.checkVersions();
        config.files().forEach(faults::checkFile);
        return List.copyOf(faults.found);
    }

    /** Returns those faults or, if there are none, what keeps CRI from starting. */
    static List<Finding> of(EffectiveConfig config) {
        StartupFaults faults = new StartupFaults(config);
        faults.found.addAll(ofLoading(config));
        if (faults.found.isEmpty()) {
            faults.checkDefault();
        }
        return List.copyOf(faults.found);
    }

    private void checkVersions() {
        List<ConfigFile> versioned =
                config.files().stream().filter(file -> file.version() != 0).toList();
        for (ConfigFile file : versioned) {
            ConfigFile first = versioned.get(0);
            // 2.3 migrates each file alone, and so can take older imports.
            if (file.version() > first.version() || (file.version() < first.version() && differsInTable(file, first))) {
                found.add(Code.CONTAINERD_CONFIG_VERSION.at(
                        file.locate(Keys.VERSION),
                        "this import has version " + file.version() + " and " + first.path() + " has version "
                                + first.version() + ", so containerd fails or loses the settings of one",
                        "rewrite it for version " + first.version()));
            } else if (file.version() > 2 && !release.honours(file.version())) {
                found.add(Code.CONTAINERD_CONFIG_VERSION.at(
                        file.locate(Keys.VERSION),
                        "config version " + file.version() + " is too new for containerd " + release,
                        "check the release, or rewrite the file for version 2"));
            }
        }
    }

    private boolean differsInTable(ConfigFile file, ConfigFile first) {
        return release != Release.V2_3 && !Keys.criPlugin(file.version()).equals(Keys.criPlugin(first.version()));
    }

    private void checkFile(ConfigFile file) {
        if (!release.isV1() && !file.toml().byteOrderMark().isEmpty()) {
            found.add(Code.CONTAINERD_CONFIG_INVALID.at(
                    file.path() + ":1",
                    "containerd 2.x cannot read a file that starts with a byte-order mark",
                    "save it as UTF-8 without one"));
        }
        if (!release.isV1() && file.version() <= 1 && file.hasPlugin(Keys.CRI_V1) && file.hasPlugin(Keys.CRI_V2)) {
            found.add(Code.CONTAINERD_CONFIG_VERSION.at(
                    file.locate(Keys.plugin(Keys.CRI_V2)),
                    "this table belongs to config version 2 and the file has none, so containerd 1.x reads plugins.cri"
                            + " instead and 2.x either of the two",
                    "use the long plugin names throughout, and put this at the top" + Advice.paste("version = 2")));
        }
        boolean needsLongNames = release.isV1() ? CriMerge.lastVersion(config.files(), 1, 1) > 1 : file.version() > 1;
        file.pluginIds().forEach((id, key) -> {
            // 2.x ignores a table with a short name, but not such a name in a list.
            if (needsLongNames && !id.contains(".") && (release.isV1() || key.size() == 1)) {
                found.add(Code.CONTAINERD_CONFIG_VERSION.at(
                        file.locate(key),
                        "containerd does not start with the short plugin name \"" + id + "\" after config version 1",
                        "write the whole id, in quotes, such as \"" + Keys.CRI_V2 + '"'));
            }
        });
    }

    private void checkDefault() {
        String name = config.defaultRuntime();
        if (EffectiveConfig.isPlaceholder(name)) {
            return;
        }
        if (!config.runtimes().contains(name)) {
            boolean lostRunc = name.equals(Keys.RUNC);
            found.add(Code.CONTAINERD_DEFAULT_MISSING.at(
                    config.locate(lostRunc ? Keys.RUNTIMES : Keys.DEFAULT_NAME),
                    "the default runtime \"" + name + "\" is not defined, so CRI does not start",
                    lostRunc
                            ? "add runtimes.runc with runtime_type = \"" + Keys.RUNC_SHIM + '"'
                            : "define it, or name another in default_runtime_name"));
            return;
        }
        for (List<String> key : List.of(Keys.LEGACY_SYSTEMD_CGROUP, Keys.LEGACY_NO_PIVOT)) {
            if (release.isV1() && config.is(key, true) && !config.type(name).equals(Keys.LEGACY_SHIM)) {
                found.add(Code.CONTAINERD_CONFIG_INVALID.at(
                        config.locate(key),
                        "CRI does not start with " + KeyPaths.last(key) + " = true and \"" + name + "\" as the default",
                        "delete it, and use the runtime's options (SystemdCgroup, NoPivotRoot) instead"));
            }
        }
    }
}
