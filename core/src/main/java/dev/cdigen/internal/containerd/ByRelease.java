package dev.cdigen.internal.containerd;

import dev.cdigen.finding.Finding;
import dev.cdigen.internal.collect.Lists;
import dev.cdigen.internal.finding.Findings;
import java.io.IOException;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.UnaryOperator;

/** Runs a check for each release that may be running, and labels a finding with the releases that it holds for. */
final class ByRelease {
    /** A question about what one release makes of a config. */
    interface Check {
        List<Finding> on(Release release) throws IOException;
    }

    private ByRelease() {}

    /** Returns the findings; one that holds for only some releases names them, and passes through {@code partial}. */
    static List<Finding> ask(List<Release> releases, Check check, UnaryOperator<Finding> partial) throws IOException {
        Map<Finding, Set<Release>> holders = new LinkedHashMap<>();
        for (Release release : releases) {
            for (Finding finding : check.on(release)) {
                holders.computeIfAbsent(finding, unused -> new TreeSet<>()).add(release);
            }
        }
        List<Finding> findings = new ArrayList<>();
        holders.forEach((finding, holding) ->
                findings.add(holding.size() == releases.size() ? finding : partial.apply(qualify(finding, holding))));
        return findings;
    }

    private static Finding qualify(Finding finding, Set<Release> releases) {
        String names = Lists.join(", ", releases, Release::toString);
        return Findings.withMessage(finding, message -> "on containerd " + names + ": " + message);
    }
}
