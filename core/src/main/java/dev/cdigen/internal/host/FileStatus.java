package dev.cdigen.internal.host;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.nio.file.Path;
import java.util.Map;
import java.util.Objects;

/**
 * What {@code lstat} and {@code readlink} say of a path.
 *
 * @param type what it is
 * @param mode the permission bits, such as {@code 0644}
 * @param uid the owner
 * @param gid the owning group
 * @param target a link's text; empty for anything else
 * @param major a device's major number; 0 for anything else
 * @param minor a device's minor number; 0 for anything else
 */
public record FileStatus(Type type, int mode, long uid, long gid, String target, long major, long minor) {
    public static final FileStatus DIRECTORY = of(Type.DIRECTORY, 0755);

    /** The kinds of file. */
    public enum Type {
        FILE,
        DIRECTORY,
        LINK,
        CHAR,
        BLOCK,
        SOCKET,
        FIFO
    }

    public static FileStatus of(Type type, int mode) {
        return new FileStatus(type, mode, 0, 0, "", 0, 0);
    }

    public static FileStatus link(String target) {
        return new FileStatus(Type.LINK, 0777, 0, 0, target, 0, 0);
    }

    /** Reads a local file's status from Java's {@code unix} attribute view. */
    static FileStatus read(Path file) throws IOException {
        Map<String, Object> attributes = Files.readAttributes(
                file, "unix:mode,uid,gid,rdev,isDirectory,isSymbolicLink", LinkOption.NOFOLLOW_LINKS);
        if (Boolean.TRUE.equals(attributes.get("isSymbolicLink"))) {
            return link(Files.readSymbolicLink(file).toString());
        }
        int mode = number(attributes, "mode").intValue();
        long device = number(attributes, "rdev").longValue();
        return new FileStatus(
                Boolean.TRUE.equals(attributes.get("isDirectory")) ? Type.DIRECTORY : type(mode),
                mode & 07777,
                Integer.toUnsignedLong(number(attributes, "uid").intValue()),
                Integer.toUnsignedLong(number(attributes, "gid").intValue()),
                "",
                ((device >>> 8) & 0xfff) | ((device >>> 32) & 0xfffff000L),
                (device & 0xff) | ((device >>> 12) & 0xffffff00L));
    }

    private static Type type(int mode) {
        return switch (mode & 0170000) {
            case 0010000 -> Type.FIFO;
            case 0020000 -> Type.CHAR;
            case 0060000 -> Type.BLOCK;
            case 0140000 -> Type.SOCKET;
            default -> Type.FILE;
        };
    }

    private static Number number(Map<String, Object> attributes, String name) {
        return (Number) Objects.requireNonNull(attributes.get(name));
    }

    public boolean isFile() {
        return type == Type.FILE;
    }

    public boolean isDirectory() {
        return type == Type.DIRECTORY;
    }

    public boolean isLink() {
        return type == Type.LINK;
    }

    public boolean isDevice() {
        return type == Type.CHAR || type == Type.BLOCK;
    }

    public boolean isExecutable() {
        return isFile() && (mode & 0111) != 0;
    }
}
