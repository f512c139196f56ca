package dev.cdigen.internal.host;

import dev.cdigen.finding.Code;
import dev.cdigen.finding.Job;
import dev.cdigen.finding.Option;
import dev.cdigen.host.Host;
import dev.cdigen.internal.text.Text;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;

/**
 * The few questions that can be put to a host, all of which a snapshot can record. None of them follows a link, so a
 * path given to them must have none among its parents; {@link Tree} does the following.
 */
public non-sealed interface Machine extends Host {
    static Machine of(Host host) {
        return (Machine) host;
    }

    /** Returns what is at {@code path}, if anything. */
    Optional<FileStatus> stat(HostPath path) throws IOException;

    /** Returns the names in a directory, sorted. */
    List<String> list(HostPath directory) throws IOException;

    /** Returns the content of a regular file, within the size limit. */
    byte[] read(HostPath file) throws IOException;

    /** As {@link #read}, as UTF-8 text without a byte-order mark. */
    default String readText(HostPath file) throws IOException {
        return Text.decode(read(file));
    }

    /** Returns the linking facts of a regular file, if it is well-formed ELF. */
    Optional<Elf> elf(HostPath file) throws IOException;

    /** Returns the SHA-256 of a regular file, by which a snapshot can tell copies without holding them. */
    default Optional<String> digest(HostPath file) throws IOException {
        return Optional.of(Text.sha256(read(file)));
    }

    /** Returns where this process can open or write {@code path}; nothing for a snapshot. */
    default Optional<Path> localPath(HostPath path) {
        return Optional.empty();
    }

    /** Returns whether this is the machine that the process runs on, so that its programs and services can be used. */
    default boolean isLocal() {
        return false;
    }

    /** Returns whether this is only a record of a machine, with no files behind it, and so never changes. */
    default boolean isSnapshot() {
        return localPath(HostPath.ROOT).isEmpty();
    }

    /** Returns whether {@link #stat} has a true answer. A snapshot has none for a path that its scan never saw. */
    default boolean knows(HostPath path) {
        return true;
    }

    /** Returns whether {@link #list}, {@link #read} or {@link #elf}, as the case may be, has a true answer. */
    default boolean knowsContent(HostPath path) {
        return true;
    }

    /**
     * Returns the host path that a user means by {@code path}.
     *
     * @param option the {@link Option} or other place that gave it, for the message if it is relative and cannot be
     */
    default HostPath requirePath(Object option, String path) {
        if (!path.startsWith("/") || path.indexOf('\0') >= 0) {
            throw Code.OPTION_INVALID.refusal(
                    option,
                    '"' + path + "\" is not an absolute path",
                    "write the path as the host sees it, from its /");
        }
        return HostPath.of(path);
    }

    /**
     * Returns what {@code nvidia-smi} says, if it may be asked. One that the user named is always asked.
     *
     * @param installed the host's own program, given only when {@code /proc} is not enough
     */
    default Optional<GpuReport> nvidiaSmi(Optional<HostPath> installed) throws IOException {
        return Optional.empty();
    }

    /** Returns what a program prints for {@code --version}. Only the local host runs one. */
    default Optional<String> versionOutput(HostPath program) throws IOException {
        return Optional.empty();
    }

    /** Returns the means to call an engine's CRI, if this machine was given them. */
    default Optional<CriClient> cri() {
        return Optional.empty();
    }

    @Override
    default Host withNvidiaSmi(Path program) {
        throw Code.OPTION_INVALID.refusal(
                Option.NVIDIA_SMI,
                "a snapshot has its own answers from nvidia-smi",
                "give the option to " + Job.SCAN.mention());
    }
}
