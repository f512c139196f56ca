package dev.cdigen.internal.host;

import static java.util.Objects.requireNonNull;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.nio.file.Path;
import java.util.Map;

/** Turns Java's {@code unix} attribute view into a {@link FileStatus}. */
final class UnixAttributes {
    private UnixAttributes() {}

    static FileStatus read(Path file) throws IOException {
        Map<String, Object> attributes = Files.readAttributes(
                file, "unix:mode,uid,gid,rdev,isDirectory,isSymbolicLink", LinkOption.NOFOLLOW_LINKS);
        if (Boolean.TRUE.equals(attributes.get("isSymbolicLink"))) {
            return FileStatus.link(Files.readSymbolicLink(file).toString());
        }
        int mode = number(attributes, "mode").intValue();
        long device = number(attributes, "rdev").longValue();
        return new FileStatus(
                Boolean.TRUE.equals(attributes.get("isDirectory")) ? FileStatus.Type.DIRECTORY : type(mode),
                mode & 07777,
                Integer.toUnsignedLong(number(attributes, "uid").intValue()),
                Integer.toUnsignedLong(number(attributes, "gid").intValue()),
                "",
                ((device >>> 8) & 0xfff) | ((device >>> 32) & 0xfffff000L),
                (device & 0xff) | ((device >>> 12) & 0xffffff00L));
    }

    private static FileStatus.Type type(int mode) {
        return switch (mode & 0170000) {
            case 0010000 -> FileStatus.Type.FIFO;
            case 0020000 -> FileStatus.Type.CHAR;
            case 0060000 -> FileStatus.Type.BLOCK;
            case 0140000 -> FileStatus.Type.SOCKET;
            default -> FileStatus.Type.FILE;
        };
    }

    private static Number number(Map<String, Object> attributes, String name) {
        return (Number) requireNonNull(attributes.get(name));
    }
}
