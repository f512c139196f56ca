package dev.cdigen.internal.edit;

import static java.util.Objects.requireNonNull;

import dev.cdigen.internal.collect.Lists;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.IntStream;

/**
 * Makes a whole directory appear or vanish, by one rename from or to a staging directory beside it. Siblings share a
 * lock, so that what a killed run staged is cleared even if that directory's name is never used again.
 */
public final class DirectoryWrites {
    /** Says whether a directory is in use. It is asked at the last moment, since a use may begin after the planning. */
    public interface Use {
        boolean exists() throws IOException;
    }

    private DirectoryWrites() {}

    /** How the name of a directory starts once it has been set aside. Its former name and a number follow. */
    public static final String RETIRED = "retired-";

    /**
     * Plans a directory with just these entries, by their paths from it. One that exists may be mounted in a container,
     * so it is never replaced: entries that are missing, wrong or foreign are put right one by one.
     */
    public static Write creation(Path target, String name, Map<String, ? extends DirectoryEntry> entries)
            throws IOException {
        return plan(target, name, entries, true);
    }

    /** Plans that a directory has these entries, and leaves all else in it alone. */
    public static Write addition(Path target, String name, Map<String, ? extends DirectoryEntry> entries)
            throws IOException {
        return plan(target, name, entries, false);
    }

    private static Write plan(Path target, String name, Map<String, ? extends DirectoryEntry> entries, boolean exact)
            throws IOException {
        long links = entries.values().stream()
                .filter(DirectoryEntry.SymbolicLink.class::isInstance)
                .count();
        String after = "a directory with files: " + (entries.size() - links) + ", symbolic links: " + links + "\n";
        int wrong = wrongEntries(target, entries).size()
                + (exact ? foreignEntries(target, entries).size() : 0);
        String existing = wrong == 0 ? after : "a directory with entries missing or wrong: " + wrong + "\n";
        return new Step(target, shared(target), name, isDirectory(target) ? existing : "", after, () -> {
            for (Path foreign : exact ? foreignEntries(target, entries) : List.<Path>of()) {
                Directories.deleteTree(foreign);
            }
            return create(target, wrongEntries(target, entries));
        });
    }

    /**
     * Plans to delete a directory or a link. Content goes only once the whole transaction has succeeded, and stays under
     * a {@linkplain #RETIRED retired} name if a use begins just as it loses its own.
     */
    public static Write removal(Path target, String name, Use use) {
        boolean exists = Files.exists(target, LinkOption.NOFOLLOW_LINKS);
        String before = exists ? "a directory that is no longer used\n" : "";
        return new Step(target, shared(target), name, before, "", () -> use.exists() ? () -> {} : retire(target, use));
    }

    /**
     * Plans to make a name a link to its sibling {@code successor}, unless it is {@code needed} as it is. A directory
     * that has the name is deleted, or {@linkplain #RETIRED retired} while it is {@code mounted}.
     */
    public static Write redirection(Path target, String name, String successor, Use needed, Use mounted) {
        String before = isDirectory(target) ? "a directory of an earlier driver\n" : "a link to an earlier driver\n";
        return new Step(target, shared(target), name, before, "a link to " + successor + "\n", () -> {
            if (needed.exists()) {
                return () -> {};
            }
            Path link = AtomicFile.stage(shared(target));
            new DirectoryEntry.SymbolicLink(successor).createAt(link);
            Path aside = freeRetiredName(target);
            Write.Rollback setAside = moveIfPresent(target, aside);
            Write.Rollback linked = both(setAside, move(link, target));
            return both(linked, discardUnlessUsed(aside, mounted));
        });
    }

    /** A mount keeps working when its source is renamed, and no new one can follow. So the rename comes first. */
    private static Write.Rollback retire(Path target, Use use) throws IOException {
        Path aside = freeRetiredName(target);
        Write.Rollback setAside = moveIfPresent(target, aside);
        return both(setAside, discardUnlessUsed(aside, use));
    }

    private static Write.Rollback discardUnlessUsed(Path aside, Use use) throws IOException {
        return isDirectory(aside) && use.exists() ? () -> {} : moveIfPresent(aside, AtomicFile.stage(shared(aside)));
    }

    private static Path freeRetiredName(Path target) {
        return IntStream.iterate(1, number -> number + 1)
                .mapToObj(number -> target.resolveSibling(RETIRED + target.getFileName() + "." + number))
                .filter(path -> Files.notExists(path, LinkOption.NOFOLLOW_LINKS))
                .findFirst()
                .orElseThrow();
    }

    private static Write.Rollback both(Write.Rollback earlier, Write.Rollback later) {
        return () -> {
            later.run();
            earlier.run();
        };
    }

    private static Write.Rollback moveIfPresent(Path from, Path to) throws IOException {
        return Files.exists(from, LinkOption.NOFOLLOW_LINKS) ? move(from, to) : () -> {};
    }

    private static boolean isDirectory(Path path) {
        return Files.isDirectory(path, LinkOption.NOFOLLOW_LINKS);
    }

    /** Returns what is neither an entry nor a directory above one, such as a mount point that crun made. */
    private static List<Path> foreignEntries(Path target, Map<String, ?> entries) throws IOException {
        if (!isDirectory(target)) {
            return List.of();
        }
        Set<Path> wanted = new HashSet<>(Set.of(target));
        for (String entry : entries.keySet()) {
            Path path = target.resolve(entry);
            while (wanted.add(path)) {
                path = requireNonNull(path.getParent());
            }
        }
        return Lists.filter(Directories.listTree(target), path -> !wanted.contains(path));
    }

    private static Write.Rollback create(Path target, Map<String, DirectoryEntry> entries) throws IOException {
        Path staged = AtomicFile.stage(shared(target));
        Directories.create(staged);
        for (Map.Entry<String, DirectoryEntry> entry : entries.entrySet()) {
            Path path = staged.resolve(entry.getKey());
            Directories.create(Directories.parentOf(path));
            entry.getValue().createAt(path);
        }
        if (!isDirectory(target)) {
            Directories.sync(staged);
            // After a downgrade, the name is a link to the newer driver.
            Write.Rollback unlinked = moveIfPresent(target, AtomicFile.stage(shared(target)));
            return both(unlinked, move(staged, target));
        }
        for (String path : entries.keySet()) {
            Directories.create(Directories.parentOf(target.resolve(path)));
            move(staged.resolve(path), target.resolve(path));
        }
        return () -> {}; // Nothing gains from having the damage back.
    }

    private static Map<String, DirectoryEntry> wrongEntries(Path target, Map<String, ? extends DirectoryEntry> entries)
            throws IOException {
        Map<String, DirectoryEntry> wrong = new TreeMap<>();
        for (Map.Entry<String, ? extends DirectoryEntry> entry : entries.entrySet()) {
            if (!isDirectory(target) || !entry.getValue().isAt(target.resolve(entry.getKey()))) {
                wrong.put(entry.getKey(), entry.getValue());
            }
        }
        return wrong;
    }

    private static Path shared(Path target) {
        return target.resolveSibling("directories");
    }

    private static Write.Rollback move(Path from, Path to) throws IOException {
        Files.move(from, to, StandardCopyOption.ATOMIC_MOVE);
        Directories.sync(Directories.parentOf(from));
        Directories.sync(Directories.parentOf(to));
        return () -> Files.move(to, from, StandardCopyOption.ATOMIC_MOVE);
    }
}
