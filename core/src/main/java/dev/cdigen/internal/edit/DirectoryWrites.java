package dev.cdigen.internal.edit;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.util.Map;
import java.util.TreeMap;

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

    /**
     * Plans a directory with these entries, by their paths from it. One that exists may be mounted in a container, so
     * it is never replaced: entries that are missing or wrong are put right one by one, and all else is left alone.
     */
    public static Write creation(Path target, String name, Map<String, ? extends DirectoryEntry> entries)
            throws IOException {
        long links = entries.values().stream()
                .filter(DirectoryEntry.SymbolicLink.class::isInstance)
                .count();
        String after = "a directory with files: " + (entries.size() - links) + ", symbolic links: " + links + "\n";
        int wrong = wrongEntries(target, entries).size();
        String existing = wrong == 0 ? after : "a directory with entries missing or wrong: " + wrong + "\n";
        return new Step(
                target,
                shared(target),
                name,
                Files.isDirectory(target) ? existing : "",
                after,
                () -> create(target, wrongEntries(target, entries)));
    }

    /** Plans to delete a directory, following no link. Its content goes only once the whole transaction has succeeded. */
    public static Write removal(Path target, String name, Use use) {
        String before =
                Files.isDirectory(target, LinkOption.NOFOLLOW_LINKS) ? "a directory that is no longer used\n" : "";
        return new Step(
                target,
                shared(target),
                name,
                before,
                "",
                () -> Files.isDirectory(target, LinkOption.NOFOLLOW_LINKS) && !use.exists()
                        ? move(target, AtomicFile.stage(shared(target)))
                        : () -> {});
    }

    private static Write.Rollback create(Path target, Map<String, DirectoryEntry> entries) throws IOException {
        Path staged = AtomicFile.stage(shared(target));
        Directories.create(staged);
        for (Map.Entry<String, DirectoryEntry> entry : entries.entrySet()) {
            Path path = staged.resolve(entry.getKey());
            Directories.create(Directories.parentOf(path));
            entry.getValue().createAt(path);
        }
        if (!Files.isDirectory(target)) {
            Directories.sync(staged);
            return move(staged, target);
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
            if (!entry.getValue().isAt(target.resolve(entry.getKey()))) {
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
