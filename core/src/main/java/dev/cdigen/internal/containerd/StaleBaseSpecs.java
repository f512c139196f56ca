package dev.cdigen.internal.containerd;

import dev.cdigen.finding.CdiException;
import dev.cdigen.finding.Code;
import dev.cdigen.finding.Finding;
import dev.cdigen.finding.Job;
import dev.cdigen.internal.edit.Change;
import dev.cdigen.internal.edit.FileKind;
import dev.cdigen.internal.finding.Advice;
import dev.cdigen.internal.finding.Findings;
import dev.cdigen.internal.finding.MarkedText;
import dev.cdigen.internal.host.HostPath;
import java.io.IOException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** Finds and refreshes stale base specs of ours: those that no longer match the CDI spec and the device nodes. */
public final class StaleBaseSpecs {
    private StaleBaseSpecs() {}

    static List<Finding> find(ConfigTree tree, EffectiveConfig config) throws IOException {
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
    private static Finding withoutDevices(ConfigTree tree, BaseSpec base, CdiException cause) {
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
        return "update it, and restart containerd" + Advice.asRoot(tree.job(Job.REFRESH_BASE_SPECS, List.of()));
    }

    /**
     * Plans to make our base specs again. One whose devices have gone is left without them. Its mounts would otherwise stop every container of its
     * runtime, and its device numbers may by now be another driver's.
     */
    public static Change refresh(ConfigTree disk) throws IOException {
        EffectiveConfig config = disk.effective(disk.releaseOrNewest());
        Map<HostPath, FileKind> kinds = new HashMap<>();
        List<Finding> findings = new ArrayList<>();
        ConfigTree edited = disk;
        for (String runtime : config.runtimes()) {
            Optional<BaseSpec> base = BaseSpec.of(disk, config, runtime);
            if (base.isPresent() && kinds.put(base.get().path(), FileKind.BASE_SPEC) == null) {
                edited = edited.with(base.get().path(), Optional.of(text(disk, base.get(), findings)));
            }
        }
        return new EditedFiles(disk, edited, kinds).unrecorded(findings);
    }

    private static String text(ConfigTree disk, BaseSpec base, List<Finding> findings) throws IOException {
        try {
            return base.text(disk);
        } catch (CdiException unresolved) {
            findings.add(Findings.softened(withoutDevices(disk, base, unresolved)));
            return base.textWithoutDevices(disk);
        }
    }
}
