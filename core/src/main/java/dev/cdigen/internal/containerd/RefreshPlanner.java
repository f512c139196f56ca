package dev.cdigen.internal.containerd;

import dev.cdigen.finding.CdiException;
import dev.cdigen.finding.Finding;
import dev.cdigen.internal.edit.Change;
import dev.cdigen.internal.edit.FileKind;
import dev.cdigen.internal.finding.Findings;
import dev.cdigen.internal.host.HostPath;
import java.io.IOException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** Plans to make our base specs again from the CDI specs and device nodes of today. */
public final class RefreshPlanner {
    private RefreshPlanner() {}

    /**
     * A base spec whose devices have gone is left without them. Its mounts would otherwise stop every container of its
     * runtime, and its device numbers may by now be another driver's.
     */
    public static Change plan(ConfigTree disk) throws IOException {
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
            findings.add(Findings.softened(BaseSpecChecks.withoutDevices(disk, base, unresolved)));
            return base.textWithoutDevices(disk);
        }
    }
}
