package dev.cdigen.internal.containerd;

import dev.cdigen.finding.CdiException;
import dev.cdigen.finding.Code;
import dev.cdigen.finding.Finding;
import dev.cdigen.finding.Option;
import dev.cdigen.internal.finding.Advice;
import dev.cdigen.internal.finding.Findings;
import dev.cdigen.internal.host.HostPath;
import dev.cdigen.internal.text.Entry;
import dev.cdigen.internal.text.KeyPaths;
import java.io.IOException;
import java.nio.file.AccessDeniedException;
import java.util.ArrayList;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** Finds what is wrong with a host's containerd config. */
public final class ContainerdChecks {

    /** Where installers leave drop-ins, beside the root. */
    private static final List<String> DROP_IN_DIRECTORIES = List.of("conf.d", "config.d");

    private ContainerdChecks() {}

    /**
     * Examines a config and its imports. A broken or unreadable config is a finding and not an exception.
     * If the release is not known, every one that reads the config's version is considered, and an error on only some of them is a warning that names them.
     */
    public static List<Finding> run(ConfigTree tree) throws IOException {
        try {
            return examine(tree);
        } catch (CdiException e) {
            return e.findings();
        } catch (AccessDeniedException e) {
            Finding unreadable = Code.CONTAINERD_CONFIG_UNREADABLE.at(
                    String.valueOf(e.getFile()),
                    "this user may not read it, so containerd was not checked",
                    "run as root");
            return List.of(unreadable);
        }
    }

    private static List<Finding> examine(ConfigTree tree) throws IOException {
        // A release that was named is known to run, on its defaults if it has no config.
        if (tree.release().isEmpty() && tree.text(tree.root()).isEmpty()) {
            return unusedDropIns(tree, Release.V2_3);
        }
        return ByRelease.ask(tree.releases(), release -> check(tree, release), Findings::softened);
    }

    private static List<Finding> check(ConfigTree tree, Release release) throws IOException {
        EffectiveConfig config = tree.effective(release);
        List<Finding> unloadable = StartupFaults.ofLoading(config);
        if (!unloadable.isEmpty()) {
            return unloadable;
        }
        if (config.criDisabledAt().isPresent()) {
            return List.of(criDisabled(
                    config.criDisabledAt().get(),
                    GeneratedConfigs.howToConfigure(tree, Option.ENABLE_CRI, Option.CDI_ONLY)));
        }
        int version = tree.version();
        if (!release.honours(version) && config.files().stream().anyMatch(file -> file.hasPlugin(Keys.CRI_V1))) {
            return List.of(versionIgnored(tree.root()));
        }
        List<Finding> findings = new ArrayList<>(StartupFaults.of(config));
        findings.addAll(ignoredKeys(config, tree));
        findings.addAll(unusedDropIns(tree, release));

        if (release.hasCdi() && !config.is(Keys.ENABLE_CDI, true)) {
            findings.add(Code.CONTAINERD_CDI_OFF.at(
                    config.locate(Keys.ENABLE_CDI),
                    "CDI is off, so containerd ignores a pod's CDI devices",
                    GeneratedConfigs.howToConfigure(tree, Option.CDI_ONLY)));
        }
        findings.addAll(new RuntimeChecks(tree, config).all());
        findings.addAll(StaleBaseSpecs.find(tree, config));
        return findings;
    }

    static Finding criDisabled(String place, String howToEnable) {
        return Code.CONTAINERD_CRI_DISABLED.at(
                place,
                "CRI is disabled, so Kubernetes cannot use this containerd, though Docker can",
                "for Kubernetes, " + howToEnable);
    }

    static Finding versionIgnored(HostPath config) {
        return Code.CONTAINERD_OLD_CONFIG.at(
                config,
                "containerd 2.0 to 2.2 ignore the runtime settings in a version 1 config",
                "for those, use long plugin names such as \"" + Keys.CRI_V2 + "\", and put this at the top"
                        + Advice.paste("version = 2"));
    }

    /**
     * Returns the config in force: for the known release, or else the newest that can load it.
     *
     * @throws CdiException if no release in question could load it
     */
    public static EffectiveConfig inForce(ConfigTree tree) throws IOException {
        List<Release> releases = new ArrayList<>(tree.releases());
        Collections.reverse(releases);
        for (Release release : releases) {
            EffectiveConfig config = tree.effective(release);
            if (StartupFaults.ofLoading(config).isEmpty()) {
                return config;
            }
        }
        throw new CdiException(StartupFaults.ofLoading(tree.effective(releases.get(0))));
    }

    /** Returns warnings for keys that are ignored or keep CRI from starting, and notes where other releases differ. */
    public static List<Finding> remarksOn(EffectiveConfig shown, ConfigTree tree) throws IOException {
        List<Finding> findings = new ArrayList<>(StartupFaults.of(shown));
        findings.addAll(ignoredKeys(shown, tree));
        boolean mayIgnore = tree.release().map(release -> !release.honours(1)).orElse(true);
        if (mayIgnore && tree.version() == 1 && shown.files().stream().anyMatch(file -> file.hasPlugin(Keys.CRI_V1))) {
            findings.add(versionIgnored(tree.root()));
        }
        findings.replaceAll(Findings::softened);
        findings.addAll(GeneratedConfigs.besideTheUsual(tree));
        for (Release release : tree.releases()) {
            difference(shown, tree.effective(release)).ifPresent(findings::add);
        }
        return List.copyOf(findings);
    }

    /** Finds the keys that are in the wrong table, or that a drop-in overrides by accident. */
    static List<Finding> ignoredKeys(EffectiveConfig config, ConfigTree tree) throws IOException {
        List<Finding> findings = new ArrayList<>(MisplacedKeys.in(config, tree.version()));
        findings.addAll(overridingDropIns(config, tree.version()));
        return findings;
    }

    private static Optional<Finding> difference(EffectiveConfig shown, EffectiveConfig other) {
        List<String> differences = new ArrayList<>();
        if (!StartupFaults.ofLoading(other).isEmpty()) {
            differences.add("the config does not load");
        } else {
            if (!other.runtimes().equals(shown.runtimes())) {
                differences.add("the runtimes are " + other.runtimes());
            }
            if (!other.defaultRuntime().equals(shown.defaultRuntime())) {
                differences.add("the default is " + other.defaultRuntime());
            }
            if (other.release().hasCdi() && other.is(Keys.ENABLE_CDI, true) != shown.is(Keys.ENABLE_CDI, true)) {
                differences.add("CDI is " + (other.is(Keys.ENABLE_CDI, true) ? "on" : "off"));
            }
        }
        return differences.isEmpty()
                ? Optional.empty()
                : Optional.of(Code.CONTAINERD_RELEASES_DIFFER.at(
                        shown.files().get(0).path(),
                        "on containerd " + other.release() + " " + String.join(" and ", differences),
                        "name the release with " + Option.CONTAINERD_RELEASE.mention()));
    }

    private static List<Finding> unusedDropIns(ConfigTree tree, Release release) throws IOException {
        List<Finding> findings = new ArrayList<>();
        for (String name : DROP_IN_DIRECTORIES) {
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
    private static List<Finding> overridingDropIns(EffectiveConfig config, int version) {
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
