package dev.cdigen.internal.discover;

import dev.cdigen.discover.DiscoverOptions;
import dev.cdigen.internal.finding.Findings;
import dev.cdigen.internal.host.HostPath;
import dev.cdigen.internal.host.Machine;
import java.io.IOException;
import java.util.Optional;

/** Single facts about a host's driver, for callers that need no {@link Inventory} and must not fail on a broken GPU. */
public final class DriverFacts {
    private static final int JETPACK_5_RELEASE = 35;

    private final HostView host;

    /**
     * The software of a Jetson.
     *
     * @param release the major number of Jetson Linux; -1 if unknown
     * @param cudaVersion that of its driver; empty if unknown
     */
    public record Jetson(int release, String cudaVersion) {}

    public DriverFacts(Machine machine, DiscoverOptions options) throws IOException {
        this.host = HostView.of(machine, options);
    }

    /** Returns where the host has {@code nvidia-smi}. */
    public Optional<HostPath> nvidiaSmi() throws IOException {
        return new DriverInstallation(host, new Findings()).nvidiaSmi();
    }

    /** Returns nothing unless the host is a Jetson that uses its own GPU. */
    public Optional<Jetson> jetson() throws IOException {
        if (!TegraBoard.isPresent(host)) {
            return Optional.empty();
        }
        TegraBoard.TegraRelease release = TegraBoard.readRelease(host);
        // A spec has no use for the version of JetPack 5, whose releases all have the same.
        String cuda = release.cudaVersion().orElse(release.major() == JETPACK_5_RELEASE ? "11.4" : "");
        return Optional.of(new Jetson(release.major(), cuda));
    }
}
