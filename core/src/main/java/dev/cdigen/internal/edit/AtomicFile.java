package dev.cdigen.internal.edit;

import java.io.BufferedOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.channels.Channels;
import java.nio.channels.FileChannel;
import java.nio.file.AccessDeniedException;
import java.nio.file.FileAlreadyExistsException;
import java.nio.file.FileSystemException;
import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.nio.file.StandardOpenOption;
import java.nio.file.attribute.BasicFileAttributes;
import java.nio.file.attribute.PosixFilePermission;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.List;
import java.util.Set;
import java.util.concurrent.ThreadLocalRandom;
import org.jspecify.annotations.Nullable;

/**
 * Replaces or deletes one entry of a directory by a single rename or unlink. No method follows a link at that entry.
 * The old entry keeps a temporary name until {@link #cleanUp}, so a rollback is exact and needs no free space.
 */
final class AtomicFile {
    static final String OWNER_ONLY = "rw-------";
    static final String READABLE = "rw-r--r--";
    private static final int MAX_LINKS = 40;
    private static final int BUFFER_BYTES = 1 << 16;

    /** Engines read every *.json, *.yaml or *.toml in a directory, dot files included. */
    private static final String TEMPORARY_SUFFIX = ".tmp";

    /** In a staging directory, the name of an inode that {@link #cleanUp} gives the new content and puts back. */
    private static final String ORIGINAL = "original";

    interface Source {
        void writeTo(OutputStream out) throws IOException;
    }

    private interface Finish {
        void run() throws IOException;
    }

    private AtomicFile() {}

    /**
     * Writes a regular file. Without a {@code mode}, such as {@link #OWNER_ONLY}, an existing one keeps its owner,
     * mode, ACL, security label and other extended attributes.
     */
    static Write.Rollback write(Path file, Source content, @Nullable String mode) throws IOException {
        Directories.create(Directories.parentOf(file));
        Path staged = stage(file);
        boolean keepsAttributes = mode == null && Files.isRegularFile(file, LinkOption.NOFOLLOW_LINKS);
        if (!keepsAttributes) {
            fill(staged, content, () -> FileAttributes.setMode(staged, mode == null ? READABLE : mode));
        } else if (FileAttributes.needsSameInode(file)) {
            // The group lacks its access until cleanUp puts the inode back, which after a kill is in the next run.
            fill(
                    staged,
                    content,
                    () -> FileAttributes.setMode(staged, FileAttributes.isPrivate(file) ? OWNER_ONLY : READABLE));
            return replace(file, staged, staged.resolveSibling(ORIGINAL));
        } else {
            FileAttributes.makeWritableCopy(file, staged);
            fill(staged, content, () -> FileAttributes.copyOwnerAndMode(file, staged));
        }
        return replace(file, staged);
    }

    /** Renames {@code source} to {@code file}. */
    static Write.Rollback replace(Path file, Path source) throws IOException {
        return replace(file, source, temporary(file));
    }

    static Write.Rollback delete(Path file) throws IOException {
        Write.Rollback rollback = backUp(file, temporary(file));
        Files.deleteIfExists(file);
        Directories.sync(Directories.parentOf(file));
        return rollback;
    }

    /** Returns a free name beside the file, which {@link #cleanUp} deletes. */
    static Path temporary(Path file) {
        return file.resolveSibling(temporaryPrefix(file)
                + Long.toHexString(ThreadLocalRandom.current().nextLong())
                + TEMPORARY_SUFFIX);
    }

    /** Returns a free path in a new temporary directory. That has mode 0700, since a copy gets its ACL and owner late. */
    static Path stage(Path file) throws IOException {
        Set<PosixFilePermission> mode = PosixFilePermissions.fromString("rwx------");
        Path directory = Files.createDirectory(temporary(file), PosixFilePermissions.asFileAttribute(mode));
        // A default ACL may have taken away the owner's right to enter it.
        return Files.setPosixFilePermissions(directory, mode).resolve("content");
    }

    /** Ends this run's writes to the file, and those of a killed run. Nobody else may be writing it. */
    static void cleanUp(Path file) throws IOException {
        for (Path temporary : temporaries(file)) {
            Path original = temporary.resolve(ORIGINAL);
            // Another user's directory is not ours to trust, in a place such as /tmp.
            if (Files.isRegularFile(original, LinkOption.NOFOLLOW_LINKS)
                    && Files.isRegularFile(file, LinkOption.NOFOLLOW_LINKS)
                    && Files.getOwner(temporary, LinkOption.NOFOLLOW_LINKS).equals(Files.getOwner(file))
                    && !Files.isSameFile(original, file)) {
                try (OutputStream out = Files.newOutputStream(
                        original, StandardOpenOption.TRUNCATE_EXISTING, StandardOpenOption.SYNC)) {
                    Files.copy(file, out);
                }
                rename(original, file);
            }
            Directories.deleteTree(temporary);
        }
    }

    /** Returns whether the file has another name, apart from a backup by a run that is at work or was killed. */
    static boolean hasHardLinks(Path file) throws IOException {
        return FileAttributes.linkCount(file) > 1
                && temporaries(file).stream()
                                        .filter(name -> isBackup(name, file))
                                        .count()
                                + 1
                        < FileAttributes.linkCount(file);
    }

    private static boolean isBackup(Path temporary, Path file) {
        try {
            return Files.isSameFile(Files.isDirectory(temporary) ? temporary.resolve(ORIGINAL) : temporary, file);
        } catch (IOException goneOrEmpty) {
            return false;
        }
    }

    /** Returns the failure as one of the file that the user knows, and not of a temporary file or a local path. */
    static IOException failureOf(String name, IOException failure) {
        IOException renamed;
        if (failure instanceof AccessDeniedException) {
            renamed = new AccessDeniedException(name);
        } else if (failure instanceof FileAlreadyExistsException) {
            renamed = new FileAlreadyExistsException(name);
        } else if (failure instanceof NoSuchFileException) {
            renamed = new NoSuchFileException(name);
        } else if (Thread.currentThread().isInterrupted()) {
            renamed = new FileSystemException(name, null, "interrupted");
        } else {
            renamed = new FileSystemException(
                    name, null, failure instanceof FileSystemException e ? e.getReason() : failure.getMessage());
        }
        renamed.initCause(failure);
        return renamed;
    }

    static Path followLinks(Path path) throws IOException {
        Path file = path.toAbsolutePath();
        for (int links = 0; Files.isSymbolicLink(file); links++) {
            if (links == MAX_LINKS) {
                throw new FileSystemException(path.toString(), null, "Too many levels of symbolic links");
            }
            file = file.resolveSibling(Files.readSymbolicLink(file));
        }
        return file;
    }

    /** rename(2) does nothing if both paths are hard links to one inode, so this also deletes the source. */
    static void rename(Path from, Path to) throws IOException {
        Files.move(from, to, StandardCopyOption.ATOMIC_MOVE, StandardCopyOption.REPLACE_EXISTING);
        Files.deleteIfExists(from);
    }

    private static void fill(Path staged, Source content, Finish setAttributes) throws IOException {
        try (FileChannel channel = FileChannel.open(
                staged, StandardOpenOption.CREATE, StandardOpenOption.WRITE, StandardOpenOption.TRUNCATE_EXISTING)) {
            OutputStream out = new BufferedOutputStream(Channels.newOutputStream(channel), BUFFER_BYTES);
            content.writeTo(out);
            out.flush();
            setAttributes.run();
            channel.force(true);
        }
    }

    private static Write.Rollback replace(Path file, Path source, Path backup) throws IOException {
        Write.Rollback rollback = backUp(file, backup);
        rename(source, file);
        Directories.sync(Directories.parentOf(file));
        return rollback;
    }

    /** Refuses a device, pipe, socket or directory, which rename(2) and unlink(2) would destroy. */
    private static Write.Rollback backUp(Path file, Path backup) throws IOException {
        if (!Files.exists(file, LinkOption.NOFOLLOW_LINKS)) {
            return () -> Files.deleteIfExists(file);
        }
        BasicFileAttributes found = Files.readAttributes(file, BasicFileAttributes.class, LinkOption.NOFOLLOW_LINKS);
        if (!found.isRegularFile() && !found.isSymbolicLink()) {
            throw new FileSystemException(file.toString(), null, "not a regular file");
        }
        try {
            Files.createLink(backup, file);
        } catch (FileSystemException | UnsupportedOperationException noHardLinks) {
            Files.copy(file, backup, StandardCopyOption.COPY_ATTRIBUTES, LinkOption.NOFOLLOW_LINKS);
        }
        return () -> rename(backup, file);
    }

    static List<Path> temporaries(Path file) throws IOException {
        return Directories.deletableMatches(Directories.parentOf(file), temporaryPrefix(file) + "*" + TEMPORARY_SUFFIX);
    }

    /** A hash, since the name itself may already be as long as a name can be. */
    private static String temporaryPrefix(Path file) {
        return ".cdigen-"
                + Integer.toHexString(String.valueOf(file.getFileName()).hashCode()) + "-";
    }
}
