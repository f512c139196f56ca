package dev.cdigen.doctor.internal.checks;

import dev.cdigen.doctor.internal.DeliveredFiles;
import dev.cdigen.doctor.internal.Examination;
import dev.cdigen.doctor.internal.ExaminedSpec;
import dev.cdigen.finding.Code;
import dev.cdigen.finding.Finding;
import dev.cdigen.host.internal.HostPath;
import java.io.IOException;
import java.util.List;

/** Are the driver's mounted libraries really libraries? */
final class DamagedLibraries {
    private DamagedLibraries() {}

    static List<Finding> check(ExaminedSpec spec, Examination examination) throws IOException {
        List<DeliveredFiles.Item> damaged = examination.delivered(spec).damaged();
        if (damaged.isEmpty()) {
            return List.of();
        }
        List<HostPath> files =
                damaged.stream().map(item -> item.source().path()).distinct().toList();
        return List.of(Code.LIBRARY_UNUSABLE.at(
                spec.locate(damaged.get(0).mount()),
                "programs cannot load the driver, because the spec mounts files that are empty or no libraries: "
                        + Phrases.some(files),
                "reinstall the driver on the host"));
    }
}
