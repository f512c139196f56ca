package dev.cdigen.change.internal;

import static java.util.Objects.requireNonNull;

import java.io.BufferedOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.channels.Channels;
import java.nio.channels.FileChannel;
import java.nio.file.AccessDeniedException;
import java.nio.file.DirectoryStream;
import java.nio.file.FileAlreadyExistsException;
import java.nio.file.FileSystemException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.nio.file.StandardOpenOption;
import java.nio.file.attribute.PosixFileAttributeView;
import java.nio.file.attribute.PosixFileAttributes;
import java.nio.file.attribute.PosixFilePermissions;

/** Replaces a file by renaming a complete, synced copy over it. */
final class AtomicFile {
    private static final int MAX_LINKS = 40;
    private static final int BUFFER_BYTES = 1 << 16;

    /** Engines read every *.json, *.yaml or *.toml in a directory, dot files included. */
    private static final String TEMPORARY_SUFFIX = ".tmp";

    interface Source {
        void writeTo(OutputStream out) throws IOException;
    }

    private AtomicFile() {}

    static void write(Path target, byte[] content, boolean ownerOnly) throws IOException {
        write(target, out -> out.write(content), ownerOnly);
    }

    static void write(Path target, Source content, boolean ownerOnly) throws IOException {
        Path file = followLinks(target);
        Path directory = requireNonNull(file.getParent());
        createDirectories(directory);
        // Starts as mode 0600, so that nobody reads it who may not read the file.
        Path temporary = Files.createTempFile(directory, temporaryPrefix(file), TEMPORARY_SUFFIX);
        try {
            try (FileChannel channel = FileChannel.open(temporary, StandardOpenOption.WRITE)) {
                OutputStream out = new BufferedOutputStream(Channels.newOutputStream(channel), BUFFER_BYTES);
                content.writeTo(out);
                out.flush();
                copyAttributes(file, temporary, ownerOnly);
                channel.force(true);
            }
            Files.move(temporary, file, StandardCopyOption.ATOMIC_MOVE, StandardCopyOption.REPLACE_EXISTING);
        } finally {
            Files.deleteIfExists(temporary);
        }
        sync(directory);
    }

    static void delete(Path target) throws IOException {
        Path file = followLinks(target);
        Files.deleteIfExists(file);
        sync(requireNonNull(file.getParent()));
    }

    /** Deletes the temporary copies of {@code target}. Nobody else may be writing it. */
    static void deleteLeftovers(Path target) throws IOException {
        Path file = followLinks(target);
        Path directory = requireNonNull(file.getParent());
        if (Files.isDirectory(directory) && Files.isWritable(directory)) {
            try (DirectoryStream<Path> leftovers =
                    Files.newDirectoryStream(directory, temporaryPrefix(file) + "*" + TEMPORARY_SUFFIX)) {
                for (Path leftover : leftovers) {
                    Files.deleteIfExists(leftover);
                }
            }
        }
    }

    /** Rootless engines must be able to enter them, whatever root's umask. */
    static void createDirectories(Path directory) throws IOException {
        if (!Files.isDirectory(directory)) {
            createDirectories(requireNonNull(directory.getParent()));
            Files.setPosixFilePermissions(
                    Files.createDirectories(directory), PosixFilePermissions.fromString("rwxr-xr-x"));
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

    private static Path followLinks(Path path) throws IOException {
        Path file = path.toAbsolutePath();
        for (int links = 0; Files.isSymbolicLink(file); links++) {
            if (links == MAX_LINKS) {
                throw new FileSystemException(path.toString(), null, "Too many levels of symbolic links");
            }
            file = file.resolveSibling(Files.readSymbolicLink(file));
        }
        return file;
    }

    private static void copyAttributes(Path from, Path to, boolean ownerOnly) throws IOException {
        if (ownerOnly || !Files.exists(from)) {
            Files.setPosixFilePermissions(to, PosixFilePermissions.fromString(ownerOnly ? "rw-------" : "rw-r--r--"));
            return;
        }
        PosixFileAttributes old = Files.readAttributes(from, PosixFileAttributes.class);
        PosixFileAttributeView view = Files.getFileAttributeView(to, PosixFileAttributeView.class);
        view.setOwner(old.owner());
        view.setGroup(old.group());
        view.setPermissions(old.permissions());
    }

    /** Makes a rename survive a power cut, so that several changes reach the disk in their order. */
    private static void sync(Path directory) {
        try (FileChannel channel = FileChannel.open(directory, StandardOpenOption.READ)) {
            channel.force(true);
        } catch (IOException unsupported) {
            // Some file systems cannot sync a directory. The file is in place, so the change has not failed.
        }
    }
}
