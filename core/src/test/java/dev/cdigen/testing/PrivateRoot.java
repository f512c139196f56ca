package dev.cdigen.testing;

/** Shell lines that give a process in its own mount namespace a throwaway copy of this machine as its root. */
public final class PrivateRoot {
    /** Builds it as {@code root} in the directory {@code $work/view}, which becomes the working directory. */
    public static final String BUILD = """
            mount -t tmpfs tmpfs "$work/view"
            cd "$work/view"
            mkdir upper state root
            mount -t overlay overlay -o lowerdir=/,upperdir=upper,workdir=state root
            mount -t proc proc root/proc
            mount --rbind /sys root/sys
            mount -t tmpfs -o mode=755 tmpfs root/run
            mount -t tmpfs -o mode=755 tmpfs root/dev
            cp -a /dev/null /dev/zero /dev/full /dev/random /dev/urandom /dev/tty /dev/fd root/dev
            mkdir root/dev/shm root/.old
            """;

    /** Makes it the root, and lets go of the real one. */
    public static final String ENTER = """
            cd root
            pivot_root . .old
            cd /
            umount -l /.old
            """;

    private PrivateRoot() {}
}
