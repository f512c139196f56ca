package dev.cdigen.doctor;

import dev.cdigen.finding.Finding;
import dev.cdigen.finding.Severity;
import dev.cdigen.internal.collect.Lists;
import dev.cdigen.internal.doctor.Examination;
import dev.cdigen.internal.engine.Engines;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;

/** What a {@link Doctor} found, and what it looked at. */
public final class Diagnosis {
    private final List<Finding> findings;
    private final List<String> deviceNames;
    private final Optional<String> containerdConfig;
    private final List<String> engines;
    private final List<String> askedEngines;
    private final int gpuCount;

    Diagnosis(List<Finding> findings, Examination examination) {
        this.findings = findings.stream()
                .sorted(Comparator.comparing(Finding::severity).reversed())
                .toList();
        this.deviceNames = examination.specs().deviceNames();
        this.containerdConfig = examination.engines().stream()
                .filter(engine -> Engines.isContainerd(engine.installation()))
                .flatMap(engine -> engine.config().stream())
                .flatMap(config -> config.files().stream())
                .findFirst();
        this.engines =
                Lists.map(examination.engines(), engine -> engine.installation().nameAndRelease());
        this.askedEngines = examination.askedEngines();
        this.gpuCount = examination.driver().gpuCount();
    }

    /** Returns the errors, then the warnings, then the notes. A healthy host has at most notes. */
    public List<Finding> findings() {
        return findings;
    }

    /** Returns whether any finding is an error, so that some container will not get its GPU. */
    public boolean hasErrors() {
        return findings.stream().anyMatch(finding -> finding.severity() == Severity.ERROR);
    }

    /** Returns the engines that were examined, as {@link Doctor#withEngine} takes them: {@code podman:4.9.3}. */
    public List<String> engines() {
        return engines;
    }

    /** Returns the names of the engines whose running daemon reported its settings. Of the others, only files were read. */
    public List<String> askedEngines() {
        return askedEngines;
    }

    /** Returns how many whole GPUs the driver has in working order. */
    public int gpuCount() {
        return gpuCount;
    }

    /** Returns the devices whose definitions were examined, such as {@code nvidia.com/gpu=0}, sorted. */
    public List<String> deviceNames() {
        return deviceNames;
    }

    /** Returns the host path of containerd's root config, if one was examined. */
    public Optional<String> containerdConfig() {
        return containerdConfig;
    }

    @Override
    public String toString() {
        return "Diagnosis[gpus=" + gpuCount + ", engines=" + engines + ", findings="
                + findings.stream().map(Finding::code).toList() + "]";
    }
}
