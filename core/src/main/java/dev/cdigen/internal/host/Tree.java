package dev.cdigen.internal.host;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.cdigen.finding.Code;
import dev.cdigen.internal.text.Text;
import java.io.IOException;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/**
 * A machine's files as a process sees them when its root is a given directory: links are followed, and stay inside.
 * Paths go in as that process would write them, and come out in a {@link Resolved} as the machine has them.
 *
 * <p>It remembers what it has seen, so it serves one task on one thread.
 */
public final class Tree {
    public static final int MAX_LINKS = 40;
    private static final int MAX_TEXT_BYTES = 4 << 20;
    private static final int MAX_MATCHES = 50_000;
    private static final int MAX_GLOB_STEPS = 500_000;

    private final Machine machine;
    private final HostPath root;
    private final Map<HostPath, Lookup> entries = new HashMap<>();
    private final Map<HostPath, Lookup> ends = new HashMap<>();
    private final Map<HostPath, Optional<FileStatus>> statuses;
    private final Map<HostPath, List<String>> listings;

    private int globSteps;

    public Tree(Machine machine) {
        this(machine, HostPath.ROOT, new HashMap<>(), new HashMap<>());
    }

    private Tree(
            Machine machine,
            HostPath root,
            Map<HostPath, Optional<FileStatus>> statuses,
            Map<HostPath, List<String>> listings) {
        this.machine = machine;
        this.root = root;
        this.statuses = statuses;
        this.listings = listings;
    }

    /** Returns the tree whose root is {@code directory}. */
    public Tree rootedAt(Resolved directory) {
        return directory.path().equals(root) ? this : new Tree(machine, directory.path(), statuses, listings);
    }

    public Machine machine() {
        return machine;
    }

    public HostPath root() {
        return root;
    }

    /** Returns how a path of the machine is written in this tree. One outside the root keeps its spelling. */
    public HostPath inside(HostPath onMachine) {
        return onMachine.startsWith(root) ? HostPath.of(onMachine.below(root)) : onMachine;
    }

    /** Follows every link in {@code path}. */
    public Lookup lookUp(HostPath path) throws IOException {
        Lookup entry = entry(path);
        return entry instanceof Lookup.Found found && found.resolved().status().isLink()
                ? follow(path, found.resolved().path().parent(), path.name())
                : entry;
    }

    /** Follows {@code path} to its end, given a way there that starts in a directory of the machine. */
    private Lookup follow(HostPath path, HostPath from, String way) throws IOException {
        Lookup end = ends.get(path);
        if (end == null) {
            end = walk(from, way, true);
            ends.put(path, end);
        }
        return end;
    }

    /** Follows the links among the directories of {@code path}. */
    private Lookup entry(HostPath path) throws IOException {
        Lookup entry = entries.get(path);
        if (entry == null) {
            Lookup directory = follow(path.parent(), root, path.parent().toString());
            entry = path.isRoot() ? directory : entryIn(directory, path);
            entries.put(path, entry);
        }
        return entry;
    }

    private Lookup entryIn(Lookup directory, HostPath path) throws IOException {
        if (directory instanceof Lookup.Found found) {
            HostPath above = found.resolved().path();
            HostPath entry = above.equals(path.parent()) ? path : above.append(path.name());
            if (!found.resolved().status().isDirectory()) {
                return new Lookup.Absent(entry, true);
            }
            Optional<FileStatus> status = stat(entry);
            return status.isPresent()
                    ? new Lookup.Found(new Resolved(entry, status.get()))
                    : new Lookup.Absent(entry, machine.knows(entry));
        }
        return directory instanceof Lookup.Absent absent
                ? new Lookup.Absent(absent.path().append(path.name()), absent.recorded())
                : directory;
    }

    /** Returns what {@code path} leads to. */
    public Optional<Resolved> find(HostPath path) throws IOException {
        return lookUp(path).found();
    }

    /** Returns what is at {@code path}, which may itself be a link. */
    public Optional<Resolved> findEntry(HostPath path) throws IOException {
        return entry(path).found();
    }

    /** Takes one step along a link, to an entry that may be another link. */
    public Optional<Resolved> findTarget(Resolved link) throws IOException {
        String target = link.status().target();
        return walk(start(link.path().parent(), target), target, false).found();
    }

    /** Returns what {@code path} leads to, if that is a regular file. */
    public Optional<Resolved> findFile(HostPath path) throws IOException {
        return find(path).filter(found -> found.status().isFile());
    }

    /** Returns what {@code path} leads to, if that is a directory. */
    public Optional<Resolved> findDirectory(HostPath path) throws IOException {
        return find(path).filter(found -> found.status().isDirectory());
    }

    /** Returns the sorted names in a directory; none if it is absent or no directory. */
    public List<String> list(HostPath directory) throws IOException {
        Optional<Resolved> found = findDirectory(directory);
        if (found.isEmpty()) {
            return List.of();
        }
        List<String> names = listings.get(found.get().path());
        if (names == null) {
            names = machine.list(found.get().path());
            listings.put(found.get().path(), names);
        }
        return names;
    }

    /** Returns the text of a file; nothing if it is absent or no regular file. */
    public Optional<String> text(HostPath path) throws IOException {
        return textWithByteOrderMark(path).map(Text::withoutByteOrderMark);
    }

    /** As {@link #text}, for a file whose own reader stumbles over the mark. */
    public Optional<String> textWithByteOrderMark(HostPath path) throws IOException {
        Optional<Resolved> file = findFile(path);
        if (file.isEmpty()) {
            return Optional.empty();
        }
        byte[] bytes = machine.read(file.get().path());
        Text.requireWithinLimit(bytes.length, MAX_TEXT_BYTES, file.get().path());
        return Optional.of(new String(bytes, UTF_8));
    }

    /** Returns the entries that match a pattern, sorted. Any name in it may be a {@link Glob}. */
    public List<HostPath> glob(HostPath pattern) throws IOException {
        List<HostPath> matches = List.of(HostPath.ROOT);
        for (String part : AbsolutePath.names(pattern.toString())) {
            List<HostPath> next = new ArrayList<>();
            for (HostPath directory : matches) {
                if (Glob.isPattern(part)) {
                    list(directory).stream()
                            .filter(name -> Glob.matches(part, name))
                            .forEach(name -> next.add(directory.append(name)));
                } else if (findEntry(directory.append(part)).isPresent()) {
                    next.add(directory.append(part));
                }
                if (++globSteps > MAX_GLOB_STEPS) {
                    throw Code.LIMIT_EXCEEDED.refusal(
                            pattern,
                            "this and earlier patterns lead through more than " + MAX_GLOB_STEPS + " directories",
                            "use narrower patterns");
                }
                if (next.size() > MAX_MATCHES) {
                    throw Code.LIMIT_EXCEEDED.refusal(
                            pattern, "matches more than " + MAX_MATCHES + " paths", "use a narrower pattern");
                }
            }
            matches = next;
        }
        return matches;
    }

    private Lookup walk(HostPath from, String path, boolean followLast) throws IOException {
        Deque<String> rest = new ArrayDeque<>(AbsolutePath.names(path));
        HostPath at = from;
        FileStatus status = FileStatus.DIRECTORY;
        int links = 0;
        while (!rest.isEmpty()) {
            String name = rest.removeFirst();
            if (name.equals("..") && status.isDirectory()) {
                at = at.equals(root) ? at : at.parent();
                continue;
            }
            HostPath next = at.append(name);
            Optional<FileStatus> entry = status.isDirectory() ? stat(next) : Optional.empty();
            if (entry.isEmpty()) {
                // A missing directory is not undone by a later "..".
                rest.removeIf(".."::equals);
                return new Lookup.Absent(
                        next.append(String.join("/", rest)), !status.isDirectory() || machine.knows(next));
            }
            if (entry.get().isLink() && (followLast || !rest.isEmpty())) {
                if (++links > MAX_LINKS) {
                    return new Lookup.Loop();
                }
                String target = entry.get().target();
                at = start(at, target);
                List<String> names = AbsolutePath.names(target);
                for (int i = names.size() - 1; i >= 0; i--) {
                    rest.addFirst(names.get(i));
                }
            } else {
                at = next;
                status = entry.get();
            }
        }
        return new Lookup.Found(new Resolved(at, status));
    }

    /**
     * Returns where a link's target starts. Two kinds of absolute target can only mean the machine's own root: one
     * that spells out this tree's root, and one from the Nix store into the Nix store.
     */
    private HostPath start(HostPath directory, String target) {
        if (!target.startsWith("/")) {
            return directory;
        }
        HostPath path = HostPath.of(target);
        return path.startsWith(root)
                        || (path.startsWith(HostPath.NIX_STORE) && directory.startsWith(HostPath.NIX_STORE))
                ? HostPath.ROOT
                : root;
    }

    private Optional<FileStatus> stat(HostPath path) throws IOException {
        Optional<FileStatus> status = statuses.get(path);
        if (status == null) {
            status = machine.stat(path);
            statuses.put(path, status);
        }
        return status;
    }
}
