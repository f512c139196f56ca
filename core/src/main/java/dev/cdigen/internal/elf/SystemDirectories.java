package dev.cdigen.internal.elf;

import dev.cdigen.internal.host.AbsolutePath;
import dev.cdigen.internal.host.ContainerPath;
import dev.cdigen.internal.host.Elf;
import java.util.List;

/** The directories in which distributions keep their libraries. */
public final class SystemDirectories {
    private static final List<String> ALL = List.of(
            "/usr/lib64",
            "/usr/lib/x86_64-linux-gnu",
            "/usr/lib/aarch64-linux-gnu",
            "/lib64",
            "/lib/x86_64-linux-gnu",
            "/lib/aarch64-linux-gnu",
            "/usr/lib",
            "/lib");

    private static final List<String> IMAGE = List.of(
            "/bin",
            "/boot",
            "/dev",
            "/etc",
            "/home",
            "/opt",
            "/proc",
            "/root",
            "/run",
            "/sbin",
            "/sys",
            "/tmp",
            "/var",
            "/var/lib",
            "/var/run",
            "/usr/bin",
            "/usr/include",
            "/usr/libexec",
            "/usr/sbin",
            "/usr/share",
            "/usr/local",
            "/usr/local/bin",
            "/usr/local/lib",
            "/usr/local/sbin",
            "/usr/local/share",
            "/usr",
            "/");

    private SystemDirectories() {}

    /** Returns whether an image or its runtime fills {@code directory}, so that a mount there would break it. */
    public static boolean belongsToImage(ContainerPath directory) {
        return contains(directory) || IMAGE.contains(directory.toString());
    }

    /** Returns the default search directories of the distributions' loaders, the most specific first. */
    public static List<String> all() {
        return ALL;
    }

    /** Returns whether some distribution's loader has {@code directory} built in. */
    public static boolean contains(AbsolutePath<?> directory) {
        return ALL.contains(directory.toString());
    }

    /** Returns whether an ordinary image is likely to have libraries of its own in {@code directory}. */
    public static boolean isSearched(AbsolutePath<?> directory) {
        return contains(directory) || directory.toString().startsWith("/usr/local/lib");
    }

    /** Returns Debian's name for the architecture of {@code elf}. NVIDIA's drivers exist for these two. */
    public static String triplet(Elf elf) {
        return elf.machine() == Elf.AARCH64 ? "aarch64-linux-gnu" : "x86_64-linux-gnu";
    }
}
