package dev.cdigen.internal.containerd;

import dev.cdigen.finding.CdiException;
import dev.cdigen.finding.Code;
import dev.cdigen.finding.Finding;
import dev.cdigen.finding.Option;
import dev.cdigen.internal.finding.Findings;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

/**
 * The config in force, as {@code show} describes it: for the named release, or else the newest that can load it.
 *
 * @param findings warnings for keys that are ignored or keep CRI from starting, and notes where other releases differ
 */
public record ShownConfig(EffectiveConfig config, List<Finding> findings) {
    /**
     * Reads the config.
     *
     * @throws CdiException if no release in question could load it
     */
    public static ShownConfig of(ConfigTree tree) throws IOException {
        List<EffectiveConfig> configs = new ArrayList<>();
        for (Release release : tree.releases()) {
            configs.add(tree.effective(release));
        }
        EffectiveConfig shown = configs.stream()
                .filter(config -> StartupFaults.ofLoading(config).isEmpty())
                .reduce((older, newer) -> newer)
                .orElseThrow(() -> new CdiException(StartupFaults.ofLoading(configs.get(configs.size() - 1))));
        List<Finding> findings = new ArrayList<>(StartupFaults.of(shown));
        findings.addAll(MisplacedKeys.in(shown, tree.version()));
        findings.addAll(DropInChecks.overriding(shown, tree.version()));
        boolean mayIgnore = tree.release().map(release -> !release.honours(1)).orElse(true);
        if (mayIgnore && tree.version() == 1 && shown.files().stream().anyMatch(file -> file.hasPlugin(Keys.CRI_V1))) {
            findings.add(IgnoredSettings.versionIgnored(tree.root()));
        }
        findings.replaceAll(Findings::softened);
        findings.addAll(GeneratedConfigs.besideTheUsual(tree));
        configs.forEach(other -> difference(shown, other).ifPresent(findings::add));
        return new ShownConfig(shown, List.copyOf(findings));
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
}
