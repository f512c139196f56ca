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
import java.nio.file.attribute.PosixFileAttributeView;
import java.nio.file.attribute.PosixFileAttributes;
import java.nio.file.attribute.PosixFilePermissions;
import org.jspecify.annotations.Nullable;

/** Replaces a file by renaming a complete, synced copy over it. */
final class AtomicFile {
    static final String OWNER_ONLY = "rw-------";
    private static final String READABLE = "rw-r--r--";
    private static final int MAX_LINKS = 40;
    private static final int BUFFER_BYTES = 1 << 16;

    /** Engines read every *.json, *.yaml or *.toml in a directory, dot files included. */
    private static final String TEMPORARY_SUFFIX = ".tmp";

    interface Source {
        void writeTo(OutputStream out) throws IOException;
    }

    private AtomicFile() {}

    /** Without a {@code mode}, such as {@link #OWNER_ONLY}, an existing file keeps its own and its owner. */
    static void write(Path target, Source content, @Nullable String mode) throws IOException {
        Path file = followLinks(target);
        requireNoSpecialFile(file);
        Path directory = Directories.parentOf(file);
        Directories.create(directory);
        // Starts as mode 0600, so that nobody reads it who may not read the file.
        Path temporary = Files.createTempFile(directory, temporaryPrefix(file), TEMPORARY_SUFFIX);
        try {
            try (FileChannel channel = FileChannel.open(temporary, StandardOpenOption.WRITE)) {
                OutputStream out = new BufferedOutputStream(Channels.newOutputStream(channel), BUFFER_BYTES);
                content.writeTo(out);
                out.flush();
                if (mode == null && Files.exists(file)) {
                    setAttributes(temporary, Files.readAttributes(file, PosixFileAttributes.class));
                } else {
                    Files.setPosixFilePermissions(
                            temporary, PosixFilePermissions.fromString(mode == null ? READABLE : mode));
                }
                channel.force(true);
            }
            Files.move(temporary, file, StandardCopyOption.ATOMIC_MOVE, StandardCopyOption.REPLACE_EXISTING);
        } finally {
            Files.deleteIfExists(temporary);
        }
        Directories.sync(directory);
    }

    static void delete(Path target) throws IOException {
        Path file = followLinks(target);
        requireNoSpecialFile(file);
        Files.deleteIfExists(file);
        Directories.sync(Directories.parentOf(file));
    }

    /** Refuses a device, pipe, socket or directory, which rename(2) and unlink(2) would destroy. Follows no link. */
    static void requireNoSpecialFile(Path entry) throws IOException {
        if (Files.exists(entry, LinkOption.NOFOLLOW_LINKS)) {
            BasicFileAttributes found =
                    Files.readAttributes(entry, BasicFileAttributes.class, LinkOption.NOFOLLOW_LINKS);
            if (!found.isRegularFile() && !found.isSymbolicLink()) {
                throw new FileSystemException(entry.toString(), null, "not a regular file");
            }
        }
    }

    /** Returns the way back to {@code content}, with the mode and owner that the file has now. Null means no file. */
    static Write.Rollback rollbackTo(Path target, byte @Nullable [] content) throws IOException {
        if (content == null || Files.notExists(target)) {
            return () -> delete(target);
        }
        PosixFileAttributes attributes = Files.readAttributes(target, PosixFileAttributes.class);
        return () -> {
            write(target, out -> out.write(content), PosixFilePermissions.toString(attributes.permissions()));
            setAttributes(target, attributes);
        };
    }

    /** Deletes the temporary copies of {@code target}. Nobody else may be writing it. */
    static void deleteLeftovers(Path target) throws IOException {
        Path file = followLinks(target);
        Directories.deleteMatches(Directories.parentOf(file), temporaryPrefix(file) + "*" + TEMPORARY_SUFFIX);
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

    /** A hash, since the name itself may already be as long as a name can be. */
    private static String temporaryPrefix(Path file) {
        return ".cdigen-"
                + Integer.toHexString(String.valueOf(file.getFileName()).hashCode()) + "-";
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

    private static void setAttributes(Path file, PosixFileAttributes attributes) throws IOException {
        PosixFileAttributeView view = Files.getFileAttributeView(file, PosixFileAttributeView.class);
        view.setOwner(attributes.owner());
        view.setGroup(attributes.group());
        view.setPermissions(attributes.permissions());
    }
}
