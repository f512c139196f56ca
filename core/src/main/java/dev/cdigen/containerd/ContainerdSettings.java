package dev.cdigen.containerd;

import dev.cdigen.finding.CdiException;
import dev.cdigen.finding.Code;
import dev.cdigen.finding.Finding;
import dev.cdigen.finding.Option;
import dev.cdigen.internal.containerd.BaseSpec;
import dev.cdigen.internal.containerd.ConfigTree;
import dev.cdigen.internal.containerd.DropInChecks;
import dev.cdigen.internal.containerd.EffectiveConfig;
import dev.cdigen.internal.containerd.GeneratedConfigs;
import dev.cdigen.internal.containerd.IgnoredSettings;
import dev.cdigen.internal.containerd.Keys;
import dev.cdigen.internal.containerd.MisplacedKeys;
import dev.cdigen.internal.containerd.Release;
import dev.cdigen.internal.containerd.StartupFaults;
import dev.cdigen.internal.finding.Findings;
import dev.cdigen.internal.text.Entry;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

/** The runtime and CDI settings that containerd takes from a config and its imports. */
public final class ContainerdSettings {
    private final EffectiveConfig config;
    private final List<String> files;
    private final List<Handler> runtimes;
    private final List<Finding> findings;

    /** One of containerd's runtimes, which Kubernetes calls a handler. */
    public static final class Handler {
        private final EffectiveConfig config;
        private final String name;
        private final List<String> injectedDevices;

        private Handler(EffectiveConfig config, String name, List<String> injectedDevices) {
            this.injectedDevices = injectedDevices;
            this.config = config;
            this.name = name;
        }

        public String name() {
            return name;
        }

        /** Returns the shim, such as {@code io.containerd.runc.v2}; empty if the config gives none. */
        public Setting<String> type() {
            return setting(config, Keys.runtime(name, Keys.TYPE), config.type(name));
        }

        /** Returns the program that the shim runs; empty if it is the shim's own choice. */
        public Setting<String> binary() {
            List<String> key = Keys.runtime(name, Keys.BINARY);
            return setting(config, key, config.string(key));
        }

        /** Returns the CDI devices that a base spec of ours gives to every container, whether or not CDI is on. */
        public Setting<List<String>> injectedDevices() {
            return setting(config, Keys.runtime(name, Keys.BASE_SPEC), injectedDevices);
        }

        public Setting<Boolean> systemdCgroup() {
            return setting(config, Keys.runtime(name, Keys.SYSTEMD_CGROUP), config.usesSystemdCgroup(name));
        }
    }

    private ContainerdSettings(
            EffectiveConfig config, List<String> files, List<Handler> runtimes, List<Finding> findings) {
        this.runtimes = runtimes;
        this.config = config;
        this.files = files;
        this.findings = findings;
    }

    static ContainerdSettings of(ConfigTree tree, Optional<Release> named) throws IOException {
        List<EffectiveConfig> configs = new ArrayList<>();
        for (Release release : tree.releases(named)) {
            configs.add(tree.effective(release));
        }
        List<EffectiveConfig> loading = configs.stream()
                .filter(config -> StartupFaults.ofLoading(config).isEmpty())
                .toList();
        if (loading.isEmpty()) {
            throw new CdiException(StartupFaults.ofLoading(configs.get(configs.size() - 1)));
        }
        EffectiveConfig shown = loading.get(loading.size() - 1);
        List<Finding> findings = new ArrayList<>(StartupFaults.of(shown));
        findings.addAll(MisplacedKeys.in(shown, tree.version()));
        findings.addAll(DropInChecks.overriding(shown, tree.version()));
        boolean mayIgnore = named.map(release -> !release.honours(1)).orElse(true);
        if (mayIgnore && tree.version() == 1 && shown.files().stream().anyMatch(file -> file.hasPlugin(Keys.CRI_V1))) {
            findings.add(IgnoredSettings.versionIgnored(tree.root()));
        }
        findings.replaceAll(Findings::softened);
        findings.addAll(GeneratedConfigs.besideTheUsual(tree));
        configs.forEach(other -> difference(shown, other).ifPresent(findings::add));
        List<String> files = tree.text(tree.root()).isEmpty()
                ? List.of()
                : shown.files().stream().map(file -> file.path().toString()).toList();
        return new ContainerdSettings(shown, files, handlers(tree, shown), List.copyOf(findings));
    }

    private static List<Handler> handlers(ConfigTree tree, EffectiveConfig config) throws IOException {
        List<Handler> handlers = new ArrayList<>();
        for (String name : config.runtimes()) {
            handlers.add(new Handler(
                    config,
                    name,
                    BaseSpec.of(tree, config, name)
                            .map(BaseSpec::devices)
                            .map(List::copyOf)
                            .orElse(List.of())));
        }
        return List.copyOf(handlers);
    }

    /** Returns, in words, the releases that these settings hold for. */
    public String release() {
        return config.release().toString();
    }

    /** Returns the root and its imports in the order of loading; none if there is no config. */
    public List<String> files() {
        return files;
    }

    /** Returns whether CRI is on. If it is not, the other settings have no effect. */
    public Setting<Boolean> criEnabled() {
        return new Setting<>(config.criDisabledAt().isEmpty(), config.criDisabledAt());
    }

    public Setting<String> defaultRuntime() {
        return setting(config, Keys.DEFAULT_NAME, config.defaultRuntime());
    }

    /** Returns the runtimes, by name. */
    public List<Handler> runtimes() {
        return runtimes;
    }

    public Setting<Boolean> cdiEnabled() {
        return setting(config, Keys.ENABLE_CDI, config.is(Keys.ENABLE_CDI, true));
    }

    public Setting<List<String>> cdiSpecDirectories() {
        return setting(
                config,
                Keys.CDI_SPEC_DIRS,
                config.entry(Keys.CDI_SPEC_DIRS).orElseThrow().strings());
    }

    /** Returns warnings for keys that are ignored or keep CRI from starting, and notes where other releases differ. */
    public List<Finding> findings() {
        return findings;
    }

    private static <T> Setting<T> setting(EffectiveConfig config, List<String> key, T value) {
        return new Setting<>(value, config.entry(key).flatMap(Entry::location));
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
                        "name the release with " + Option.CONTAINERD_RELEASE));
    }
}
