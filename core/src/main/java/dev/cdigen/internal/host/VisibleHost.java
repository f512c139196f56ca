package dev.cdigen.internal.host;

import dev.cdigen.finding.CdiException;
import dev.cdigen.finding.Code;
import dev.cdigen.finding.Finding;
import dev.cdigen.internal.collect.Lists;
import java.io.IOException;
import java.nio.file.FileSystemException;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.SortedSet;
import java.util.TreeSet;
import java.util.function.Supplier;

/**
 * The host as far as it can be seen. What this user may not read, or a snapshot did not record, is neither present nor
 * absent: it is remembered, and reported once as skipped. For one examination on one thread.
 *
 * <p>There are two kinds of question. {@link #find}, {@link #lacks} and the readers of a {@link Resolved} are for a
 * path that a check needs, and report what they cannot see. The {@code peek} methods and {@link #mayHave} are for a path
 * that only might exist, and report nothing. Code that must fail on an unreadable file uses {@link #tree}.
 */
public final class VisibleHost {
    /** The refusals for a file that is too large, or whose name cannot be expressed. */
    private static final Set<String> UNREADABLE = Set.of(Code.IO_FAILED.id(), Code.LIMIT_EXCEEDED.id());

    private final Machine machine;
    private final Tree tree;
    private final SortedSet<String> unreadable = new TreeSet<>();
    private final SortedSet<HostPath> unrecorded = new TreeSet<>();

    private final Map<Object, Object> computed = new HashMap<>();

    /** Work that reads the host. */
    public interface Reading<T> {
        T read() throws IOException;
    }

    public VisibleHost(Machine machine) {
        this.machine = machine;
        this.tree = new Tree(machine);
    }

    public Machine machine() {
        return machine;
    }

    /** Returns the files for a reader that must fail on what it cannot see. */
    public Tree tree() {
        return tree;
    }

    public boolean isSnapshot() {
        return machine.isSnapshot();
    }

    /** Returns a value that follows from {@code input} alone, which is worked out once for this task. */
    public <T> T once(Object input, Class<T> type, Supplier<T> work) {
        return type.cast(computed.computeIfAbsent(List.of(type, input), unused -> work.get()));
    }

    /** Returns the result, unless a file stood in the way. */
    public <T> Optional<T> attempt(Reading<T> reading) throws IOException {
        try {
            return Optional.of(reading.read());
        } catch (FileSystemException e) {
            unreadable.add(String.valueOf(e.getFile()));
        } catch (CdiException e) {
            Finding cause = Lists.first(e.findings(), finding -> UNREADABLE.contains(finding.code()))
                    .orElseThrow(() -> e);
            unreadable.add(cause.location());
        }
        return Optional.empty();
    }

    /** Returns whether {@code path} is known to lead nowhere. */
    public boolean lacks(HostPath path) throws IOException {
        return lookUp(path).filter(lookup -> lookup.found().isEmpty()).isPresent();
    }

    public Optional<Resolved> find(HostPath path) throws IOException {
        return lookUp(path).flatMap(Lookup::found);
    }

    /** Looks for a path that only might be there, so that not seeing it skips nothing. */
    public Optional<Resolved> peek(HostPath path) throws IOException {
        return quietly(() -> tree.find(path)).flatMap(found -> found);
    }

    /** Returns the text of a file that only might be there; none if it is not, or cannot be read. */
    public String peekText(HostPath path) throws IOException {
        Optional<Resolved> file = peek(path).filter(found -> found.status().isFile());
        return file.isEmpty()
                ? ""
                : quietly(() -> machine.readText(file.get().path())).orElse("");
    }

    /** Returns the names in a directory that only might be there; none if it is not, or cannot be read. */
    public List<String> peekList(HostPath directory) throws IOException {
        return quietly(() -> tree.list(directory)).orElse(List.of());
    }

    /** Returns the matches of a pattern that can be seen. */
    public List<HostPath> peekGlob(HostPath pattern) throws IOException {
        return quietly(() -> tree.glob(pattern)).orElse(List.of());
    }

    /** Returns the options of the mount that holds a real path, which is the deepest and latest at or above it. */
    public List<String> mountOptions(HostPath real) throws IOException {
        return peekText(HostPath.of("/proc/mounts"))
                .lines()
                .map(line -> line.split(" ", -1))
                .filter(fields -> fields.length > 3 && real.startsWith(HostPath.ROOT.resolve(fields[1])))
                .reduce((earlier, later) -> later[1].length() < earlier[1].length() ? earlier : later)
                .map(fields -> List.of(fields[3].split(",", -1)))
                .orElse(List.of());
    }

    /** Returns whether this user cannot tell what is at {@code path}. */
    public boolean isHidden(HostPath path) throws IOException {
        return quietly(() -> tree.find(path)).isEmpty();
    }

    /** Returns false only if {@code path} is seen to lead nowhere. */
    public boolean mayHave(HostPath path) throws IOException {
        return peek(path).isPresent() || isHidden(path);
    }

    /** As {@link #peek}, for what is at {@code path} itself. */
    public Optional<FileStatus> peekEntry(HostPath path) throws IOException {
        return quietly(() -> tree.findEntry(path)).flatMap(entry -> entry.map(Resolved::status));
    }

    public boolean isLink(HostPath path) throws IOException {
        return peekEntry(path).filter(FileStatus::isLink).isPresent();
    }

    public boolean isNixos() throws IOException {
        return peek(HostPath.of("/etc/NIXOS")).isPresent();
    }

    /** Returns those of {@code names} that are {@code path}, or lead to the same place. */
    public List<HostPath> leadingTo(HostPath path, List<HostPath> names) throws IOException {
        Optional<Resolved> place = peek(path);
        return Lists.filter(names, name -> name.equals(path) || (place.isPresent() && place.equals(peek(name))));
    }

    /** Returns what is at {@code path} itself, which may be a link. */
    public Optional<FileStatus> entry(HostPath path) throws IOException {
        return attempt(() -> tree.findEntry(path)).flatMap(found -> found.map(Resolved::status));
    }

    public Optional<List<String>> list(Resolved directory) throws IOException {
        return content(directory, () -> machine.list(directory.path()));
    }

    public Optional<Elf> elf(Resolved file) throws IOException {
        return content(file, () -> machine.elf(file.path())).flatMap(elf -> elf);
    }

    /** Returns whether the file could be read, and is no ELF file. */
    public boolean isNoElf(Resolved file) throws IOException {
        return content(file, () -> machine.elf(file.path()))
                .filter(Optional::isEmpty)
                .isPresent();
    }

    /** Returns whether the file is known to have no bytes, which a snapshot does not record of a library. */
    public boolean isEmpty(Resolved file) throws IOException {
        return !isSnapshot() && text(file).filter(String::isEmpty).isPresent();
    }

    public Optional<String> text(Resolved file) throws IOException {
        return content(file, () -> machine.readText(file.path()));
    }

    /** Returns what stood in the way of a reading, sorted. */
    public List<String> unreadable() {
        return List.copyOf(unreadable);
    }

    /** Returns the paths of which a snapshot could not tell, sorted. */
    public List<HostPath> unrecorded() {
        return List.copyOf(unrecorded);
    }

    private static <T> Optional<T> quietly(Reading<T> reading) throws IOException {
        try {
            return Optional.of(reading.read());
        } catch (FileSystemException | CdiException unseen) {
            return Optional.empty();
        }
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
