package dev.cdigen.internal.doctor;

import dev.cdigen.finding.Finding;
import dev.cdigen.finding.Severity;
import dev.cdigen.internal.host.HostPath;
import java.util.List;

/**
 * The specs that were read.
 *
 * @param inForce those from which an engine takes a device
 * @param unread those that lie where no engine looks, and differ from those in force
 * @param findings what is wrong with the files, alone and together
 * @param directories where they were sought; none if one file was named
 */
public record ExaminedSpecs(
        List<ExaminedSpec> inForce, List<ExaminedSpec> unread, List<Finding> findings, List<HostPath> directories) {
    public List<String> deviceNames() {
        return inForce.stream()
                .flatMap(spec -> spec.deviceNames().stream())
                .distinct()
                .sorted()
                .toList();
    }

    public boolean hasGpus() {
        return inForce.stream().anyMatch(ExaminedSpec::isForGpus);
    }

    public boolean hasMainGpuSpec() {
        return inForce.stream().anyMatch(ExaminedSpec::isMainGpuSpec);
    }

    /** Returns whether the user asked about one file, and so not about what else the host lacks. */
    public boolean isOneFile() {
        return directories.isEmpty();
    }

    /** Returns false if an invalid, conflicting or unreadable file may define a device that seems missing. */
    public boolean hasNoSpecErrors() {
        return findings.stream().allMatch(finding -> finding.severity() == Severity.WARNING);
    }

    /** Returns whether there is no spec at all, valid or not. */
    public boolean isEmpty() {
        return inForce.isEmpty() && unread.isEmpty() && findings.isEmpty();
    }
}
