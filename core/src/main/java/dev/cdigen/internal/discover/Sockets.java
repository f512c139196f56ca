package dev.cdigen.internal.discover;

import dev.cdigen.finding.Code;
import dev.cdigen.finding.Option;
import dev.cdigen.internal.finding.Findings;
import dev.cdigen.internal.host.FileStatus;
import dev.cdigen.internal.host.Resolved;
import java.io.IOException;
import java.nio.file.AccessDeniedException;
import java.util.List;
import java.util.Optional;

/**
 * Finds the sockets and pipes by which programs reach the driver's daemons. They alone are mounted writable.
 *
 * <p>The paths are those of NVIDIA's toolkit 1.20.0, in {@code internal/discover/ipc.go}.
 */
record Sockets(HostView host, DriverFiles files, Findings findings) {
    private static final List<String> SOCKETS = List.of("nvidia-persistenced/socket", "nvidia-fabricmanager/socket");

    void add() throws IOException {
        for (String socket : SOCKETS) {
            if (!addWritable(host.roots().inDriver("/run").append(socket))) {
                addWritable(host.roots().inDriver("/var/run").append(socket));
            }
        }
        addMpsPipes(host.roots().inDriver("/tmp/nvidia-mps"));
    }

    /** Adds the MPS pipe directory, but only if root owns it: anyone can create that name in {@code /tmp}. */
    private void addMpsPipes(RootedPath pipes) throws IOException {
        Optional<FileStatus> status = pipes.entry();
        if (status.isEmpty() || !host.takes(pipes.path())) {
            return;
        }
        if (status.get().uid() != 0 || status.get().isLink()) {
            findings.add(Code.FILE_LEFT_OUT.at(
                    pipes,
                    "this is not root's own directory",
                    "if containers are to use MPS, add it with " + Option.MOUNTS.mention()));
        } else if (addWritable(pipes)) {
            findings.add(Code.MPS_INCLUDED.at(
                    pipes,
                    "containers will not start once this is gone, as after a reboot",
                    "generate again whenever MPS is started or stopped"));
        }
    }

    private boolean addWritable(RootedPath place) throws IOException {
        // An excluded socket counts as found, so that it is not tried again under /var/run.
        if (host.excludes(place.path())) {
            return true;
        }
        try {
            // No link is followed: a daemon's user owns the socket's directory, and could point one anywhere.
            Optional<Resolved> found = place.tree()
                    .findEntry(place.path())
                    .filter(entry -> !entry.status().isLink());
            if (found.isPresent() && host.wants(place.path())) {
                files.add(DriverFile.plain(files.containerPath(place), found.get(), place.toString())
                        .with(DriverFile.Trait.WRITABLE));
            }
            return found.isPresent();
        } catch (AccessDeniedException e) {
            findings.add(Code.FILE_LEFT_OUT.at(place, "permission denied", "run as root to include it"));
            return true;
        }
    }
}
