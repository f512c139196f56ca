package dev.cdigen.doctor;

import dev.cdigen.document.Text;
import dev.cdigen.finding.CdiException;
import dev.cdigen.finding.Code;
import dev.cdigen.finding.Finding;
import dev.cdigen.host.internal.Elf;
import dev.cdigen.host.internal.FileStatus;
import dev.cdigen.host.internal.HostPath;
import dev.cdigen.host.internal.Lookup;
import dev.cdigen.host.internal.Machine;
import dev.cdigen.host.internal.Resolved;
import dev.cdigen.host.internal.Tree;
import java.io.IOException;
import java.nio.file.FileSystemException;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.SortedSet;
import java.util.TreeSet;

/**
 * The host as far as it can be seen. What this user may not read, or a snapshot did not record, is neither present nor
 * absent: it is remembered, and reported once as skipped. For one examination on one thread.
 */
final class Survey {
    /** The refusals for a file that is too large, or whose name cannot be expressed. */
    private static final Set<String> UNREADABLE = Set.of(Code.IO_FAILED.id(), Code.LIMIT_EXCEEDED.id());

    private final Machine machine;
    private final Tree tree;
    private final SortedSet<String> unreadable = new TreeSet<>();
    private final SortedSet<HostPath> unrecorded = new TreeSet<>();

    /** Work that reads the host. */
    interface Reading<T> {
        T read() throws IOException;
    }

    Survey(Machine machine) {
        this.machine = machine;
        this.tree = new Tree(machine);
    }

    Machine machine() {
        return machine;
    }

    boolean isSnapshot() {
        return machine.isSnapshot();
    }

    /** Returns the result, unless a file stood in the way. */
    <T> Optional<T> attempt(Reading<T> reading) throws IOException {
        try {
            return Optional.of(reading.read());
        } catch (FileSystemException e) {
            unreadable.add(String.valueOf(e.getFile()));
        } catch (CdiException e) {
            Finding cause = e.findings().stream()
                    .filter(finding -> UNREADABLE.contains(finding.code()))
                    .findFirst()
                    .orElseThrow(() -> e);
            unreadable.add(cause.location());
        }
        return Optional.empty();
    }

    /** Returns whether {@code path} is known to lead nowhere. */
    boolean lacks(HostPath path) throws IOException {
        return lookUp(path).filter(lookup -> lookup.found().isEmpty()).isPresent();
    }

    Optional<Resolved> find(HostPath path) throws IOException {
        return lookUp(path).flatMap(Lookup::found);
    }

    /** Looks for a path that only might be there, so that not seeing it skips nothing. */
    Optional<Resolved> peek(HostPath path) throws IOException {
        try {
            return tree.find(path);
        } catch (FileSystemException | CdiException unseen) {
            return Optional.empty();
        }
    }

    /** Returns what is at {@code path} itself, which may be a link. */
    Optional<FileStatus> entry(HostPath path) throws IOException {
        return attempt(() -> tree.findEntry(path)).flatMap(found -> found.map(Resolved::status));
    }

    Optional<List<String>> list(Resolved directory) throws IOException {
        return content(directory, () -> machine.list(directory.path()));
    }

    Optional<Elf> elf(Resolved file) throws IOException {
        return content(file, () -> machine.elf(file.path())).flatMap(elf -> elf);
    }

    /** Returns whether the file could be read, and is no ELF file. */
    boolean isNoElf(Resolved file) throws IOException {
        return content(file, () -> machine.elf(file.path()))
                .filter(Optional::isEmpty)
                .isPresent();
    }

    /** Returns whether the file is known to have no bytes, which a snapshot does not record of a library. */
    boolean isEmpty(Resolved file) throws IOException {
        return !isSnapshot() && text(file).filter(String::isEmpty).isPresent();
    }

    Optional<String> text(Resolved file) throws IOException {
        return content(file, () -> Text.decode(machine.read(file.path())));
    }

    /** Returns a note for each reason why something was not checked. */
    List<Finding> blindSpots() {
        List<Finding> notes = new ArrayList<>();
        if (!unreadable.isEmpty()) {
            notes.add(Code.CHECK_SKIPPED.at(
                    Phrases.visible(unreadable.first()),
                    "not checked, because they cannot be read: " + Phrases.some(unreadable),
                    "if that is for want of permission, run as root"));
        }
        if (!unrecorded.isEmpty()) {
            notes.add(Code.CHECK_SKIPPED.at(
                    "--snapshot",
                    "not checked, because the snapshot did not record them: " + Phrases.some(unrecorded),
                    "run cdi doctor on the host itself"));
        }
        return notes;
    }

    private Optional<Lookup> lookUp(HostPath path) throws IOException {
        Optional<Lookup> lookup = attempt(() -> tree.lookUp(path));
        if (lookup.orElse(null) instanceof Lookup.Absent absent && !absent.recorded()) {
            unrecorded.add(path);
            return Optional.empty();
        }
        return lookup;
    }

    private <T> Optional<T> content(Resolved of, Reading<T> reading) throws IOException {
        if (!machine.knowsContent(of.path())) {
            unrecorded.add(of.path());
            return Optional.empty();
        }
        return attempt(reading);
    }
}
