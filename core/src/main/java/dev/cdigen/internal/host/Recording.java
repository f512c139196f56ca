package dev.cdigen.internal.host;

import java.nio.ByteBuffer;
import java.util.Collections;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;

/**
 * The answers that a machine gave: all that a snapshot holds. A path is present, absent, or not recorded.
 *
 * @param statuses each path that is present
 * @param absent each path that was looked up and not found
 * @param listings all the names in a directory, which shows any other name to be absent
 * @param contents whole files
 * @param elves each file whose headers were read, and what they said if it is ELF
 * @param digests the SHA-256 of the files that were compared
 * @param gpus what {@code nvidia-smi} said, if it was asked
 * @param gpusOnDemand whether that was the host's own program, which answers only where {@code /proc} is not enough
 */
record Recording(
        Map<HostPath, FileStatus> statuses,
        Set<HostPath> absent,
        Map<HostPath, List<String>> listings,
        Map<HostPath, ByteBuffer> contents,
        Map<HostPath, Optional<Elf>> elves,
        Map<HostPath, String> digests,
        Optional<GpuReport> gpus,
        boolean gpusOnDemand) {

    static Recording empty() {
        return new Recording(
                new HashMap<>(),
                new HashSet<>(),
                new HashMap<>(),
                new HashMap<>(),
                new HashMap<>(),
                new HashMap<>(),
                Optional.empty(),
                false);
    }

    Recording withGpus(Optional<GpuReport> report, boolean onDemand) {
        return new Recording(statuses, absent, listings, contents, elves, digests, report, onDemand);
    }

    /** Answers as the machine did. A scan tries every mode, and so may run a program that a Jetson's spec does not. */
    Optional<GpuReport> nvidiaSmi(Optional<HostPath> installed) {
        return gpusOnDemand && installed.isEmpty() ? Optional.empty() : gpus;
    }

    boolean isAbsentFromListing(HostPath path) {
        List<String> names = listings.get(path.parent());
        return names != null && Collections.binarySearch(names, path.name()) < 0;
    }
}
