package dev.cdigen.containerd.internal;

import dev.cdigen.finding.CdiException;
import dev.cdigen.finding.Code;
import dev.cdigen.finding.Finding;
import dev.cdigen.finding.internal.Findings;
import dev.cdigen.host.Host;
import dev.cdigen.host.internal.HostPath;
import dev.cdigen.host.internal.Machine;
import java.io.IOException;
import java.nio.file.AccessDeniedException;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

/**
 * What is wrong with a host's containerd config.
 *
 * @param findings none if there is no config and no release was named
 * @param specDirectories where containerd looks for CDI specs; nothing if there is neither a config nor a named
 *     release, the config cannot be loaded, or the release has no CDI
 */
public record ContainerdChecks(List<Finding> findings, Optional<List<String>> specDirectories) {
    public static final String DEFAULT_CONFIG = "/etc/containerd/config.toml";

    /**
     * Examines a config and its imports. A broken or unreadable config is a finding and not an exception.
     *
     * @param release the release that runs, such as {@code 1.7.24}. Without it, every release that honours the config's
     *     version is considered, and an error on only some of them is a warning that names them.
     * @throws CdiException if {@code config} is not an absolute path or {@code release} is not a release
     */
    public static ContainerdChecks run(Host host, String config, Optional<String> release) throws IOException {
        Machine machine = Machine.of(host);
        ConfigTree tree = new ConfigTree(machine, machine.requirePath("--config", config));
        Optional<Release> named = release.map(Release::parse);
        try {
            return examine(tree, named);
        } catch (CdiException e) {
            return new ContainerdChecks(e.findings(), Optional.empty());
        } catch (AccessDeniedException e) {
            Finding unreadable = Code.CONTAINERD_CONFIG_UNREADABLE.at(
                    String.valueOf(e.getFile()),
                    "this user may not read it, so containerd was not checked",
                    "run as root");
            return new ContainerdChecks(List.of(unreadable), Optional.empty());
        }
    }

    private static ContainerdChecks examine(ConfigTree tree, Optional<Release> named) throws IOException {
        // A release that was named is known to run, on its defaults if it has no config.
        if (named.isEmpty() && tree.text(tree.root()).isEmpty()) {
            return new ContainerdChecks(DropInChecks.unused(tree, Release.V2_3), Optional.empty());
        }
        List<Release> releases = tree.releases(named);
        Effective newest = tree.effective(releases.get(releases.size() - 1));
        return new ContainerdChecks(
                ByRelease.ask(releases, release -> check(tree, release), Findings::softened),
                newest.entry(Keys.CDI_SPEC_DIRS)
                        .filter(unused -> newest.release().hasCdi())
                        .map(Entry::strings));
    }

    private static List<Finding> check(ConfigTree tree, Release release) throws IOException {
        Effective config = tree.effective(release);
        List<Finding> unloadable = Faults.ofLoading(config);
        if (!unloadable.isEmpty()) {
            return unloadable;
        }
        if (config.criDisabledAt().isPresent()) {
            return List.of(criDisabled(config.criDisabledAt().get()));
        }
        int version = tree.version();
        if (!release.honours(version) && config.files().stream().anyMatch(file -> file.hasPlugin(Keys.CRI_V1))) {
            return List.of(versionIgnored(tree.root()));
        }
        List<Finding> findings = new ArrayList<>(Faults.of(config));
        findings.addAll(MisplacedKeys.in(config, version));
        findings.addAll(DropInChecks.unused(tree, release));
        findings.addAll(DropInChecks.overriding(config, version));
        if (release.hasCdi() && !config.is(Keys.ENABLE_CDI, true)) {
            findings.add(Code.CONTAINERD_CDI_OFF.at(
                    config.locate(Keys.ENABLE_CDI),
                    "CDI is off, so containerd ignores a pod's CDI devices",
                    "run cdi runtime configure --cdi-only"));
        }
        findings.addAll(RuntimeChecks.of(config, tree.host()));
        return findings;
    }

    public static Finding criDisabled(String place) {
        return Code.CONTAINERD_CRI_DISABLED.at(
                place,
                "CRI is disabled, so Kubernetes cannot use this containerd and its runtime settings have no effect",
                "to turn it on, run cdi runtime configure --enable-cri; Docker does not need it");
    }

    public static Finding versionIgnored(HostPath config) {
        return Code.CONTAINERD_OLD_CONFIG.at(
                config,
                "containerd 2.0 to 2.2 ignore the runtime settings in a version 1 config",
                "for those, put version = 2 at the top and use long plugin names such as \"" + Keys.CRI_V2 + '"');
    }
}
