package dev.cdigen.internal.doctor;

import dev.cdigen.finding.CdiException;
import dev.cdigen.finding.Code;
import dev.cdigen.finding.Finding;
import dev.cdigen.finding.Option;
import dev.cdigen.finding.Severity;
import dev.cdigen.internal.collect.Lists;
import dev.cdigen.internal.discover.Gpu;
import dev.cdigen.internal.discover.Inventory;
import dev.cdigen.internal.finding.Advice;
import dev.cdigen.internal.finding.Findings;
import dev.cdigen.internal.gpu.GpuFaults;
import dev.cdigen.internal.gpu.MonitorFile;
import dev.cdigen.internal.gpu.PciGpu;
import dev.cdigen.internal.host.VisibleHost;
import dev.cdigen.spec.Device;
import java.io.IOException;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** Checks what has become of the host's GPUs since it was set up and its specs were written. */
final class GpuChanges {
    private static final Pattern UUID_NAME = Pattern.compile("(?:GPU|MIG)-\\p{XDigit}{8}-[-\\p{XDigit}]+");
    private static final Pattern INDEX_NAME = Pattern.compile("(?:gpu|mig)?(\\d+(?::\\d+)?)");

    private final Examination examination;
    private final List<Gpu> gpus;
    private final List<String> wanted;

    private GpuChanges(Examination examination, Inventory now) {
        this.examination = examination;
        this.gpus = now.gpus();
        this.wanted = examination.discovery().deviceIds();
    }

    /** Checks that the specs' devices match the GPUs and MIG instances that the host has now. */
    static List<Finding> checkDevices(Examination examination) {
        return examination
                .driver()
                .inventory()
                .map(now -> new GpuChanges(examination, now).in(examination.specs()))
                .orElse(List.of());
    }

    private List<Finding> in(ExaminedSpecs specs) {
        List<ExaminedSpec> forGpus = Lists.filter(specs.inForce(), ExaminedSpec::isForGpus);
        if (forGpus.stream().anyMatch(examination.driver()::hasLostGpuOf)) {
            return List.of();
        }
        List<Finding> findings = new ArrayList<>(Lists.present(forGpus, this::outdated));
        if (findings.isEmpty() && specs.hasNoSpecErrors()) {
            Lists.first(forGpus, ExaminedSpec::isMainGpuSpec)
                    .flatMap(main -> notOffered(main, forGpus))
                    .ifPresent(findings::add);
        }
        return findings;
    }

    private Optional<Finding> outdated(ExaminedSpec spec) {
        Map<String, Device> changes = new LinkedHashMap<>();
        for (Device device : spec.devices()) {
            change(device, spec).ifPresent(change -> changes.put(change, device));
        }
        return changes.values().stream()
                .findFirst()
                .map(first -> Code.SPEC_STALE.at(
                        spec.locate(first),
                        "the GPUs have changed: " + Phrases.some(changes.keySet()),
                        examination.regenerate(spec)));
    }

    private Optional<String> change(Device device, ExaminedSpec spec) {
        String name = device.name();
        Matcher index = INDEX_NAME.matcher(name);
        // On WSL, 0 is another name for all.
        boolean isWsl =
                Lists.any(device.edits().deviceNodes(), node -> node.path().equals("/dev/dxg"));
        boolean byIndex = spec.isMainGpuSpec() && index.matches() && !isWsl;
        if (!byIndex && !UUID_NAME.matcher(name).matches()) {
            return Optional.empty();
        }
        Optional<Gpu> named = Lists.first(
                gpus,
                gpu -> byIndex ? gpu.index().equals(index.group(1)) : gpu.uuid().equalsIgnoreCase(name));
        if (named.isEmpty()) {
            // A GPU whose UUID is not known could be the one.
            boolean certain = (wanted.isEmpty() || wanted.contains("all"))
                    && (byIndex || gpus.stream().noneMatch(gpu -> gpu.uuid().isEmpty()));
            return certain ? Optional.of("the host has no device " + name) : Optional.empty();
        }
        Set<String> given = ExaminedSpec.ownNodes(device.edits().deviceNodes());
        Set<String> needed = ExaminedSpec.ownNodes(named.get());
        // Skip indices on a Jetson: generators disagree on whether the integrated GPU comes first.
        boolean unordered = byIndex && gpus.stream().anyMatch(Gpu::integrated);
        return unordered || named.get().integrated() || given.isEmpty() || given.containsAll(needed)
                ? Optional.empty()
                : Optional.of("device " + name + " now needs " + String.join(" with ", needed));
    }

    /** Reports GPUs that no spec offers. That may be intended, so it is an error only if the options ask for them. */
    private Optional<Finding> notOffered(ExaminedSpec main, List<ExaminedSpec> specs) {
        List<String> missing = gpus.stream()
                .filter(gpu -> specs.stream().noneMatch(spec -> spec.offers(gpu)))
                .map(Gpu::index)
                .toList();
        if (missing.isEmpty() || specs.stream().allMatch(spec -> spec.gpuCount() == 0)) {
            return Optional.empty();
        }
        String message = "no spec offers GPU " + Phrases.some(missing);
        return Optional.of(
                wanted.isEmpty()
                        ? Code.GPU_NOT_OFFERED.at(
                                main.file().name(),
                                message,
                                "if that is not meant, write the spec again with a wider "
                                        + Option.DEVICE_IDS.mention())
                        : Code.SPEC_STALE.at(main.file().name(), message, examination.regenerate(main)));
    }

    /** Checks that the host still has every GPU that it was set up with, in working order. A new spec would only hide a failed GPU. */
    static List<Finding> checkLost(Examination examination) {
        DriverState driver = examination.driver();
        String fix = "unless it was taken out on purpose, look for Xid 79, and power the host off and on"
                + Advice.DRIVER_LOG;
        List<Finding> findings = new ArrayList<>();
        for (PciGpu gpu : driver.bus().failed()) {
            findings.add(Code.GPU_MISSING.at(gpu.address(), "this GPU has fallen off the bus", fix));
        }
        for (ExaminedSpec spec : examination.specs().inForce()) {
            if (findings.isEmpty() && driver.hasLostGpuOf(spec)) {
                findings.add(Code.GPU_MISSING.at(
                        spec.file().name(),
                        "a GPU of this spec is gone: the spec has " + spec.gpuCount() + ", and the driver sees "
                                + driver.bus().all().size() + " on the host",
                        fix));
            }
        }
        return findings;
    }

    /** Reports the Xid errors from which the GPU monitor has seen no recovery. */
    static List<Finding> checkXids(Examination examination) throws IOException {
        VisibleHost host = examination.host();
        if (examination.specs().isOneFile()
                || host.peek(MonitorFile.FAULTS.path()).isEmpty()) {
            return List.of();
        }
        try {
            return host.attempt(() -> GpuFaults.read(host.tree())).stream()
                    .flatMap(faults -> faults.findings().stream())
                    .map(finding -> Findings.withSeverity(Severity.ERROR, finding))
                    .toList();
        } catch (CdiException damaged) {
            return damaged.findings();
        }
    }

    /** Compares with the count that setup recorded. The spec cannot show a loss for long, since each boot rewrites it. */
    static List<Finding> checkSetupCount(Examination examination) {
        RememberedSetup setup = examination.setup();
        int present = examination.driver().gpuCount();
        // A user who may not read the driver counts none.
        boolean known = present > 0 || examination.host().unreadable().isEmpty();
        Optional<Finding> shortfall =
                setup.record().filter(record -> known).flatMap(record -> record.shortfall(present));
        return Stream.concat(setup.faults().stream(), shortfall.stream()).toList();
    }
}
