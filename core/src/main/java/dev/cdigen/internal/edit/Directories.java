package dev.cdigen.internal.edit;

import static java.util.Objects.requireNonNull;

import java.io.IOException;
import java.nio.channels.FileChannel;
import java.nio.file.DirectoryStream;
import java.nio.file.FileSystemException;
import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.SortedSet;
import java.util.TreeSet;

/** Creates, syncs and deletes directories. Nothing is ever deleted through a link. */
final class Directories {
    private Directories() {}

    static Path parentOf(Path path) {
        return requireNonNull(path.toAbsolutePath().getParent());
    }

    /** Rootless engines must be able to enter them, whatever root's umask. */
    static void create(Path directory) throws IOException {
        if (!Files.isDirectory(directory)) {
            create(parentOf(directory));
            Files.setPosixFilePermissions(
                    Files.createDirectories(directory), PosixFilePermissions.fromString("rwxr-xr-x"));
        }
    }

    /** Returns the directories that writing these files would create, outermost first. */
    static List<Path> missingAbove(List<Path> files) {
        SortedSet<Path> missing = new TreeSet<>();
        for (Path file : files) {
            for (Path above = parentOf(file); Files.notExists(above); above = parentOf(above)) {
                missing.add(above);
            }
        }
        return List.copyOf(missing);
    }

    static void deleteEmpty(List<Path> directories) throws IOException {
        for (Path directory :
                directories.stream().sorted(Comparator.reverseOrder()).toList()) {
            try {
                if (Files.isDirectory(directory, LinkOption.NOFOLLOW_LINKS)) {
                    Files.deleteIfExists(directory);
                }
            } catch (FileSystemException inUse) {
                // It holds our files or somebody else's, or has become a mount point.
            }
        }
    }

    /** Returns the entries that match {@code glob}; none unless this user may list and change the directory. */
    static List<Path> deletableMatches(Path directory, String glob) throws IOException {
        return Files.isDirectory(directory) && Files.isWritable(directory) && Files.isReadable(directory)
                ? list(directory, glob)
                : List.of();
    }

    /** Makes a rename survive a power cut, so that several changes reach the disk in their order. */
    static void sync(Path directory) {
        try (FileChannel channel = FileChannel.open(directory, StandardOpenOption.READ)) {
            channel.force(true);
        } catch (IOException unsupported) {
            // Some file systems cannot sync a directory. The file is in place, so the change has not failed.
        }
    }

    static void deleteTree(Path top) throws IOException {
        if (Files.isDirectory(top, LinkOption.NOFOLLOW_LINKS)) {
            for (Path entry : list(top, "*")) {
                deleteTree(entry);
            }
        }
        Files.deleteIfExists(top);
    }

    /** Lists a directory recursively. {@code Files.walk} would wrap a {@code NoSuchFileException}, which callers retry on. */
    static List<Path> listTree(Path top) throws IOException {
        List<Path> all = new ArrayList<>();
        for (Path entry : list(top, "*")) {
            all.add(entry);
            if (Files.isDirectory(entry, LinkOption.NOFOLLOW_LINKS)) {
                all.addAll(listTree(entry));
            }
        }
        return all;
    }

    static List<Path> list(Path directory, String glob) throws IOException {
        List<Path> entries = new ArrayList<>();
        try (DirectoryStream<Path> stream = Files.newDirectoryStream(directory, glob)) {
            stream.forEach(entries::add);
        }
        return entries;
    }
}
