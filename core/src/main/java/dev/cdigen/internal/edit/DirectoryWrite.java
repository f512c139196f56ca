package dev.cdigen.internal.edit;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;

/**
 * Makes a whole directory appear or vanish, by one rename from or to a scratch directory beside it. Siblings share a
 * lock, so that a killed run's scratch is cleared even if that directory's name is never used again.
 */
abstract class DirectoryWrite implements Write {
    private static final String SHARED_LOCK = "directories";
    private static final String SCRATCH_PREFIX = ".cdigen-directory-";

    private final Path target;
    private final String name;

    DirectoryWrite(Path target, String name) {
        this.target = target;
        this.name = name;
    }

    @Override
    public final Path target() {
        return target;
    }

    @Override
    public final String name() {
        return name;
    }

    @Override
    public final LockFile lock() {
        return LockFile.beside(target.resolveSibling(SHARED_LOCK), name);
    }

    @Override
    public final void deleteLeftovers() throws IOException {
        deleteLeftovers(target.resolveSibling(SHARED_LOCK));
    }

    /** Deletes the scratch directories that the lock for {@code subject} covers, if it is the shared one. */
    static void deleteLeftovers(Path subject) throws IOException {
        if (subject.endsWith(SHARED_LOCK)) {
            for (Path scratch : Directories.deletableMatches(Directories.parentOf(subject), SCRATCH_PREFIX + "*")) {
                Directories.deleteTree(scratch);
            }
        }
    }

    /** Returns a free path on the target's file system. Whatever is there when the transaction ends is deleted. */
    final Path scratch() throws IOException {
        return Files.createTempDirectory(Directories.parentOf(target), SCRATCH_PREFIX)
                .resolve("content");
    }

    /** Renames, and returns the way back. */
    static Rollback move(Path from, Path to) throws IOException {
        Files.move(from, to, StandardCopyOption.ATOMIC_MOVE);
        Directories.sync(Directories.parentOf(from));
        Directories.sync(Directories.parentOf(to));
        return () -> Files.move(to, from, StandardCopyOption.ATOMIC_MOVE);
    }
}
