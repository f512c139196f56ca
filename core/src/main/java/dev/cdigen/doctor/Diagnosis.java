package dev.cdigen.doctor;

import dev.cdigen.finding.Finding;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;

/** What a {@link Doctor} found, and what it looked at. */
public final class Diagnosis {
    private final List<Finding> findings;
    private final List<String> deviceNames;
    private final Optional<String> containerdConfig;

    Diagnosis(List<Finding> findings, List<String> deviceNames, Optional<String> containerdConfig) {
        this.findings = findings.stream()
                .sorted(Comparator.comparing(Finding::severity).reversed())
                .toList();
        this.deviceNames = List.copyOf(deviceNames);
        this.containerdConfig = containerdConfig;
    }

    /** Returns the errors, then the warnings, then the notes. A healthy host has at most notes. */
    public List<Finding> findings() {
        return findings;
    }

    /** Returns the devices whose definitions were examined, such as {@code nvidia.com/gpu=0}, sorted. */
    public List<String> deviceNames() {
        return deviceNames;
    }

    /** Returns the host path of containerd's root config, if one was examined. */
    public Optional<String> containerdConfig() {
        return containerdConfig;
    }
}
