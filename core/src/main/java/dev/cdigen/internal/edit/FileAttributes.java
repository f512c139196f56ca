package dev.cdigen.internal.edit;

import java.io.IOException;
import java.nio.file.FileSystems;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.nio.file.attribute.PosixFilePermission;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.List;
import java.util.Map;

/** Reads and sets the owner, mode and link count of a local file. */
final class FileAttributes {
    private FileAttributes() {}

    /** Returns whether this is a regular file that not everyone may read, and that so may hold secrets. */
    static boolean isPrivate(Path file) throws IOException {
        return Files.isRegularFile(file)
                && !Files.getPosixFilePermissions(file).contains(PosixFilePermission.OTHERS_READ);
    }

    static boolean isOwnerOnly(Path file) throws IOException {
        return Files.isRegularFile(file) && mode(file).endsWith("------");
    }

    /**
     * Returns whether a copy could be more open than the file. A new file inherits its directory's default ACL, which
     * Java can neither see nor remove. By acl(5), those entries grant at most the mode's group bits, so they matter
     * only where these exceed the bits for others.
     */
    static boolean needsSameInode(Path file) throws IOException {
        String mode = mode(file);
        return Files.isWritable(file)
                && mode.substring(3, 6).chars().anyMatch(bit -> bit != '-' && mode.indexOf(bit, 6) < 0);
    }

    static int linkCount(Path file) throws IOException {
        return file.getFileSystem().supportedFileAttributeViews().contains("unix")
                ? (int) Files.getAttribute(file, "unix:nlink")
                : 1;
    }

    static void setMode(Path file, String mode) throws IOException {
        Files.setPosixFilePermissions(file, PosixFilePermissions.fromString(mode));
    }

    /** Copies a file with its extended attributes, which on Linux include the ACL and the security label. */
    static void makeWritableCopy(Path from, Path to) throws IOException {
        Files.copy(from, to, StandardCopyOption.COPY_ATTRIBUTES);
        boolean wasReadOnly = !Files.isWritable(to);
        setMode(to, AtomicFile.OWNER_ONLY);
        // By xattr(7), setting a user.* attribute takes write permission, so the copy has skipped those.
        if (wasReadOnly && Files.getFileStore(to).supportsFileAttributeView("user")) {
            for (Map.Entry<String, Object> attribute :
                    Files.readAttributes(from, "user:*").entrySet()) {
                Files.setAttribute(to, "user:" + attribute.getKey(), attribute.getValue());
            }
        }
    }

    /** Fails where this user may not set the owner, which {@link Files#copy} ignores. */
    static void copyOwnerAndMode(Path from, Path to) throws IOException {
        // Only the system's own file systems have the setuid, setgid and sticky bits.
        String mode = from.getFileSystem().equals(FileSystems.getDefault()) ? "unix:mode" : "posix:permissions";
        for (String attribute : List.of("posix:owner", "posix:group", mode)) {
            Files.setAttribute(to, attribute, Files.getAttribute(from, attribute));
        }
    }

    private static String mode(Path file) throws IOException {
        return PosixFilePermissions.toString(Files.getPosixFilePermissions(file));
    }
}
