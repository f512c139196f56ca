package dev.cdigen.internal.containerd;

import dev.cdigen.finding.Code;
import dev.cdigen.finding.Finding;
import dev.cdigen.internal.host.HostPath;

/** The findings for a containerd that starts but ignores all of its runtime settings. */
final class IgnoredSettings {
    private IgnoredSettings() {}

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
                "for those, put version = 2 at the top and use long plugin names such as \"" + Keys.CRI_V2 + '"');
    }
}
