package dev.cdigen.internal.containerd;

import dev.cdigen.finding.CdiException;
import dev.cdigen.finding.Code;
import dev.cdigen.finding.Finding;
import dev.cdigen.finding.Option;
import dev.cdigen.internal.finding.Findings;
import java.io.IOException;
import java.nio.file.AccessDeniedException;
import java.util.ArrayList;
import java.util.List;

/** Finds what is wrong with a host's containerd config. */
public final class ContainerdChecks {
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
            return DropInChecks.unused(tree, Release.V2_3);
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
            return List.of(IgnoredSettings.criDisabled(
                    config.criDisabledAt().get(),
                    GeneratedConfigs.howToConfigure(tree, Option.ENABLE_CRI, Option.CDI_ONLY)));
        }
        int version = tree.version();
        if (!release.honours(version) && config.files().stream().anyMatch(file -> file.hasPlugin(Keys.CRI_V1))) {
            return List.of(IgnoredSettings.versionIgnored(tree.root()));
        }
        List<Finding> findings = new ArrayList<>(StartupFaults.of(config));
        findings.addAll(MisplacedKeys.in(config, version));
        findings.addAll(DropInChecks.unused(tree, release));
        findings.addAll(DropInChecks.overriding(config, version));
        if (release.hasCdi() && !config.is(Keys.ENABLE_CDI, true)) {
            findings.add(Code.CONTAINERD_CDI_OFF.at(
                    config.locate(Keys.ENABLE_CDI),
                    "CDI is off, so containerd ignores a pod's CDI devices",
                    GeneratedConfigs.howToConfigure(tree, Option.CDI_ONLY)));
        }
        findings.addAll(new RuntimeChecks(tree, config).all());
        findings.addAll(BaseSpecChecks.of(tree, config));
        return findings;
    }
}
