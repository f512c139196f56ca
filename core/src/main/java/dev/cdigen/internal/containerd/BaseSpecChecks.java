package dev.cdigen.internal.containerd;

import dev.cdigen.finding.CdiException;
import dev.cdigen.finding.Code;
import dev.cdigen.finding.Finding;
import dev.cdigen.finding.Job;
import dev.cdigen.internal.finding.MarkedText;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

/** Finds stale base specs of ours: those that no longer match the CDI spec and the device nodes. */
final class BaseSpecChecks {
    private BaseSpecChecks() {}

    static List<Finding> of(ConfigTree tree, EffectiveConfig config) throws IOException {
        List<Finding> findings = new ArrayList<>();
        for (String runtime : config.runtimes()) {
            Optional<BaseSpec> base = BaseSpec.of(tree, config, runtime);
            if (base.isPresent()) {
                staleness(tree, base.get(), runtime).ifPresent(findings::add);
            }
        }
        return findings;
    }

    /** Says why a base spec cannot have its devices. */
    static Finding withoutDevices(ConfigTree tree, BaseSpec base, CdiException cause) {
        Finding first = cause.findings().get(0);
        return Code.BASE_SPEC_STALE.at(
                base.path(),
                "its pods get no GPU: " + MarkedText.of(first).location() + ": "
                        + MarkedText.of(first).message(),
                MarkedText.of(first).fix() + "; then " + howToRefresh(tree));
    }

    private static Optional<Finding> staleness(ConfigTree tree, BaseSpec base, String runtime) throws IOException {
        try {
            return tree.host().text(base.path()).equals(Optional.of(base.text(tree)))
                    ? Optional.empty()
                    : Optional.of(Code.BASE_SPEC_STALE.at(
                            base.path(),
                            "it no longer matches " + String.join(", ", base.devices()) + ", so pods of the runtime \""
                                    + runtime + "\" fail or get no GPU",
                            howToRefresh(tree)));
        } catch (CdiException unresolved) {
            return Optional.of(withoutDevices(tree, base, unresolved));
        }
    }

    private static String howToRefresh(ConfigTree tree) {
        return "run " + tree.job(Job.REFRESH_BASE_SPECS, List.of()) + ", and restart containerd";
    }
}
