package dev.cdigen.internal.host;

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
