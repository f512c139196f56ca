package dev.cdigen.doctor;

import dev.cdigen.discover.DiscoverOptions;
import dev.cdigen.discover.internal.Discovery;
import dev.cdigen.discover.internal.Inventory;
import dev.cdigen.finding.CdiException;
import dev.cdigen.finding.Code;
import dev.cdigen.finding.Finding;
import java.io.IOException;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * The NVIDIA driver as the host has it now.
 *
 * @param inventory what a new spec would be made from; nothing if none could be
 * @param findings what is wrong with the driver or its lists
 */
record Driver(Optional<Inventory> inventory, List<Finding> findings) {
    private static final Driver NONE = new Driver(Optional.empty(), List.of());

    /** These mean that discovery was not told enough, which is no fault of a host whose spec came from elsewhere. */
    private static final Set<String> NOT_SEEN =
            ids(Code.DRIVER_MISSING, Code.CSV_LIST_MISSING, Code.NVIDIA_SMI_NEEDED, Code.SNAPSHOT_INCOMPLETE);

    /** These describe the spec that would be generated, and not the host. */
    private static final Set<String> ABOUT_A_NEW_SPEC = ids(Code.FILE_LEFT_OUT, Code.LOADER_MIXED_LIBC);

    static Driver find(Survey survey, DiscoverOptions options, SpecSet specs) throws IOException {
        if (specs.isOneFile() && !specs.hasGpus()) {
            return NONE;
        }
        try {
            Optional<Inventory> inventory = survey.attempt(() -> Discovery.run(survey.machine(), options));
            return new Driver(
                    inventory, aboutTheHost(inventory.map(Inventory::findings).orElse(List.of())));
        } catch (CdiException refusal) {
            if (first(refusal, ids(Code.OPTION_INVALID)).isPresent()) {
                throw refusal;
            }
            return new Driver(
                    Optional.empty(),
                    first(refusal, NOT_SEEN)
                            .map(cause -> skipped(cause, specs))
                            .orElseGet(() -> aboutTheHost(refusal.findings())));
        }
    }

    boolean isNotReady() {
        return findings.stream().anyMatch(finding -> finding.code().equals(Code.DRIVER_NOT_READY.id()));
    }

    /** A host that serves only other vendors' devices is not told that it lacks NVIDIA's driver. */
    private static List<Finding> skipped(Finding cause, SpecSet specs) {
        return specs.hasGpus() || specs.subjects().isEmpty()
                ? List.of(Code.CHECK_SKIPPED.at(
                        cause.location(), "the driver and its GPUs were not checked: " + cause.message(), cause.fix()))
                : List.of();
    }

    private static List<Finding> aboutTheHost(List<Finding> findings) {
        return findings.stream()
                .filter(finding -> !ABOUT_A_NEW_SPEC.contains(finding.code()))
                .toList();
    }

    private static Optional<Finding> first(CdiException refusal, Set<String> codes) {
        return refusal.findings().stream()
                .filter(finding -> codes.contains(finding.code()))
                .findFirst();
    }

    private static Set<String> ids(Code... codes) {
        return Stream.of(codes).map(Code::id).collect(Collectors.toUnmodifiableSet());
    }
}
