package dev.cdigen.internal.edit;

import dev.cdigen.finding.CdiException;
import dev.cdigen.finding.Code;
import dev.cdigen.finding.Finding;
import dev.cdigen.finding.Severity;
import dev.cdigen.internal.finding.Findings;
import dev.cdigen.internal.host.HostPath;
import dev.cdigen.internal.host.Lookup;
import dev.cdigen.internal.host.Machine;
import dev.cdigen.internal.host.Resolved;
import dev.cdigen.internal.host.Tree;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;

/**
 * Where this process writes a host's paths. Links are followed as the host would, and so never lead out of its root.
 *
 * @param tree a host that is no snapshot
 */
public record HostFiles(Tree tree) {
    private static final HostPath DEV_NULL = HostPath.of("/dev/null");

    /** Returns where {@code path} is on the host, or would be created, once its links are followed. */
    public HostPath realPath(HostPath path) throws IOException {
        Lookup lookup = tree.lookUp(path);
        if (lookup instanceof Lookup.Found found) {
            return found.resolved().path();
        }
        if (lookup instanceof Lookup.Absent absent) {
            return absent.path();
        }
        throw Code.IO_FAILED.refusal(path, "its links lead in a circle", "repair the link");
    }

    /** Returns the file that {@code path} leads to. */
    public Path local(HostPath path) throws IOException {
        return tree.machine().localPath(realPath(path)).orElseThrow();
    }

    /** Returns a warning if {@code path} leads to /dev/null, which is how {@code systemctl mask} turns a file off. */
    public Optional<Finding> masked(HostPath path) throws IOException {
        return realPath(path).equals(DEV_NULL)
                ? Optional.of(Code.FILE_MASKED.at(
                        path,
                        "it is masked with " + DEV_NULL + ", so it is left as it is",
                        "remove the mask, if cdigen should write this file"))
                : Optional.empty();
    }

    /**
     * Checks that {@code path} leads to a regular file, or to nothing yet.
     *
     * @throws CdiException if it is masked, or leads to a device, pipe, socket or directory
     */
    public void requireWritable(HostPath path) throws IOException {
        Optional<Finding> masked = masked(path);
        if (masked.isPresent()) {
            throw new CdiException(List.of(Findings.withSeverity(Severity.ERROR, masked.get())));
        }
        Optional<Resolved> found = tree.find(path);
        if (found.isPresent() && !found.get().status().isFile()) {
            throw Code.IO_FAILED.refusal(path, "not a regular file", "move it away, or make it a regular file");
        }
    }

    /** Returns the entry itself, even if it is a link. */
    public Path localEntry(HostPath path) throws IOException {
        return local(path.parent()).resolve(path.name());
    }

    /** Returns how a fix names {@code path} as an output, which under a root is a path of this machine. */
    public static String asOutput(Machine machine, HostPath path) {
        if (machine.isLocal() || machine.isSnapshot()) {
            return path.toString();
        }
        try {
            return new HostFiles(new Tree(machine)).local(path).toString();
        } catch (IOException | CdiException reportedByWhoeverWritesIt) {
            return machine.localPath(path).orElseThrow().toString();
        }
    }

    HostPath onHost(Path local) throws IOException {
        return HostPath.of("/" + local(HostPath.ROOT).toAbsolutePath().relativize(local));
    }
}
