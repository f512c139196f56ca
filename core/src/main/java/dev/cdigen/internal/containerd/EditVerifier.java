package dev.cdigen.internal.containerd;

import static java.util.Objects.requireNonNull;

import dev.cdigen.finding.CdiException;
import dev.cdigen.finding.Code;
import dev.cdigen.finding.Finding;
import dev.cdigen.finding.Option;
import dev.cdigen.internal.collect.Lists;
import dev.cdigen.internal.finding.Findings;
import dev.cdigen.internal.finding.MarkedText;
import dev.cdigen.internal.text.Entry;
import dev.cdigen.internal.text.KeyPaths;
import java.io.IOException;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** Reads an edited config as each release would, and refuses it unless exactly the wanted settings have changed. */
final class EditVerifier {
    private final List<Release> releases;
    private final Map<Release, EffectiveConfig> before = new EnumMap<>(Release.class);

    /** Refuses a config that one of the releases cannot load even before the edit. */
    EditVerifier(ConfigTree tree, List<Release> releases) throws IOException {
        this.releases = releases;
        for (Release release : releases) {
            before.put(release, tree.effective(release));
        }
        requireNone(release -> StartupFaults.ofLoading(before(release)));
    }

    List<EffectiveConfig> configs() {
        return List.copyOf(before.values());
    }

    void require(ConfigTree edited, TargetSettings wanted) throws IOException {
        requireNone(release -> {
            EffectiveConfig after = edited.effective(release);
            List<Finding> faults = StartupFaults.of(after);
            return faults.isEmpty()
                    ? unmet(after, wanted).or(() -> lost(before(release), after, wanted)).stream()
                            .toList()
                    : faults;
        });
    }

    private EffectiveConfig before(Release release) {
        return requireNonNull(before.get(release));
    }

    private static Optional<Finding> unmet(EffectiveConfig after, TargetSettings wanted) {
        return Lists.first(wanted.all().keySet(), key -> !wanted.isMet(after, key))
                .map(
                        key -> Code.CONTAINERD_EDIT_REFUSED.at(
                                after.locate(key),
                                "the new " + KeyPaths.last(key) + " would not take effect",
                                after.entry(key).flatMap(Entry::location).isPresent()
                                        ? "delete the value here, which overrides it, or edit without "
                                                + Option.DROP_IN.mention()
                                        : "give imports absolute paths, all files one version, and keys their documented case"));
    }

    private static Optional<Finding> lost(EffectiveConfig before, EffectiveConfig after, TargetSettings wanted) {
        return before.entries().entrySet().stream()
                .filter(old -> !old.getValue().isTable() && !wanted.all().containsKey(old.getKey()))
                .filter(old -> !after.is(old.getKey(), old.getValue().value()))
                .findFirst()
                .map(old -> Code.CONTAINERD_EDIT_REFUSED.at(
                        before.locate(old.getKey()),
                        "the edit would make containerd ignore " + KeyPaths.dotted(old.getKey()),
                        "first move it to that place in the CRI table of the config's own version"));
    }

    private void requireNone(ByRelease.Check check) throws IOException {
        List<Finding> faults = ByRelease.ask(releases, check, EditVerifier::withHint);
        if (!faults.isEmpty()) {
            throw new CdiException(faults);
        }
    }

    private static Finding withHint(Finding fault) {
        String hint = "; if another release runs, name it with " + Option.CONTAINERD_RELEASE.mention();
        return Findings.withFix(fault, MarkedText.of(fault).fix() + hint);
    }
}
