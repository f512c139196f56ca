package dev.cdigen.internal.doctor;

import dev.cdigen.discover.DiscoverOptions;
import dev.cdigen.finding.CdiException;
import dev.cdigen.finding.Code;
import dev.cdigen.finding.Finding;
import dev.cdigen.internal.collect.Lists;
import dev.cdigen.internal.discover.Discovery;
import dev.cdigen.internal.discover.Gpu;
import dev.cdigen.internal.discover.Inventory;
import dev.cdigen.internal.discover.NodeDevice;
import dev.cdigen.internal.finding.Findings;
import dev.cdigen.internal.finding.MarkedText;
import dev.cdigen.internal.gpu.PciGpus;
import dev.cdigen.internal.host.VisibleHost;
import java.io.IOException;
import java.util.List;
import java.util.Optional;
import java.util.Set;

/**
 * The NVIDIA driver as the host has it now.
 *
 * @param inventory what a new spec would be made from; nothing if none could be
 * @param bus the GPUs that the kernel has, whichever were asked for
 * @param findings what is wrong with the driver or its lists
 */
public record DriverState(Optional<Inventory> inventory, PciGpus bus, List<Finding> findings) {
    /** The codes that mean discovery needs more options. They are no problem on a host whose spec another tool made. */
    private static final Set<Code> NEEDS_OPTIONS = Set.of(
            Code.DRIVER_MISSING,
            Code.CSV_LIST_MISSING,
            Code.NVIDIA_SMI_NEEDED,
            Code.SNAPSHOT_INCOMPLETE,
            Code.WSL_STORE_AMBIGUOUS);

    /** The codes that describe a newly generated spec, and not the host. */
    private static final Set<Code> ABOUT_A_NEW_SPEC = Set.of(Code.FILE_LEFT_OUT, Code.LOADER_MIXED_LIBC);

    static DriverState find(VisibleHost host, DiscoverOptions options, ExaminedSpecs specs) throws IOException {
        if (specs.isOneFile() && !specs.hasGpus()) {
            return new DriverState(Optional.empty(), PciGpus.NONE, List.of());
        }
        PciGpus bus = PciGpus.read(host);
        try {
            Optional<Inventory> inventory = host.attempt(() -> Discovery.run(host.machine(), forGpus(options)));
            return new DriverState(
                    inventory,
                    bus,
                    aboutTheHost(inventory.map(Inventory::findings).orElse(List.of())));
        } catch (CdiException refusal) {
            if (first(refusal, Set.of(Code.OPTION_INVALID)).isPresent()) {
                throw refusal;
            }
            return new DriverState(
                    Optional.empty(),
                    bus,
                    first(refusal, NEEDS_OPTIONS)
                            .map(cause -> skipped(cause, specs))
                            .orElseGet(() -> aboutTheHost(refusal.findings())));
        }
    }

    /** Drops the device ID {@code none}, so that the host's GPUs are still discovered. */
    private static DiscoverOptions forGpus(DiscoverOptions options) {
        return options.deviceIds().contains(NodeDevice.NONE.name()) ? options.withDeviceIds(List.of()) : options;
    }

    /**
     * Returns whether a GPU that the spec offers is gone, and was not replaced. In a spec of only some GPUs, that shows
     * in a UUID which the host no longer has.
     */
    public boolean hasLostGpuOf(ExaminedSpec spec) {
        // A Jetson's lists may name more such nodes than the board has GPUs.
        long listed = inventory.stream()
                .flatMap(now -> now.gpuNodes().stream())
                .map(node -> node.path().toString())
                .filter(ExaminedSpec.CARD_NODE.asMatchPredicate())
                .distinct()
                .count();
        int present = bus.all().size();
        return (spec.isForGpus() && !bus.failed().isEmpty())
                || (present > 0
                        && (spec.gpuCount() > Math.max(present, listed)
                                || (spec.gpuCount() < present && lacksUuidOf(spec))));
    }

    private boolean lacksUuidOf(ExaminedSpec spec) {
        List<Gpu> gpus = inventory.map(Inventory::gpus).orElse(List.of());
        boolean allKnown = gpus.size() == bus.all().size()
                && gpus.stream().noneMatch(gpu -> gpu.isMig() || gpu.uuid().isEmpty());
        return allKnown
                && gpus.stream().filter(spec::offers).count() < spec.gpuUuids().size();
    }

    /** Returns how many whole GPUs are in working order. */
    public int gpuCount() {
        return bus.healthyCount(inventory.map(now -> now.gpus().size()).orElse(0));
    }

    public boolean isNotReady() {
        return findings.stream().anyMatch(Code.DRIVER_NOT_READY::matches);
    }

    /** Returns whether the libraries are of another version than the kernel module, so that no spec can be written. */
    boolean isMismatched() {
        return findings.stream().anyMatch(Code.DRIVER_MISMATCH::matches);
    }

    /** Returns a note that the driver was not checked, unless the host has only other vendors' specs. */
    private static List<Finding> skipped(Finding cause, ExaminedSpecs specs) {
        Finding note = Findings.withMessage(
                MarkedText.of(cause).as(Code.CHECK_SKIPPED), why -> "the driver and its GPUs were not checked: " + why);
        return specs.hasGpus() || specs.inForce().isEmpty() ? List.of(note) : List.of();
    }

    private static List<Finding> aboutTheHost(List<Finding> findings) {
        return Lists.filter(findings, finding -> ABOUT_A_NEW_SPEC.stream().noneMatch(code -> code.matches(finding)));
    }

    private static Optional<Finding> first(CdiException refusal, Set<Code> codes) {
        return Lists.first(refusal.findings(), finding -> codes.stream().anyMatch(code -> code.matches(finding)));
    }
}
