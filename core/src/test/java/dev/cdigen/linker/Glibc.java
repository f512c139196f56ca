package dev.cdigen.linker;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.cdigen.testing.Exec;
import dev.cdigen.testing.FakeHost;
import dev.cdigen.testing.Project;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;

/** The real builds of glibc that the live tests make hosts and images from. */
enum Glibc {
    DEBIAN(Path.of("/usr/lib/x86_64-linux-gnu"), Path.of("/sbin/ldconfig")),
    CENTOS_7(sysroot("2.17").resolve("lib64"), sysroot("2.17").resolve("sbin/ldconfig")),
    RED_HAT_9(sysroot("2.34").resolve("lib64"), sysroot("2.34").resolve("sbin/ldconfig")),
    RED_HAT_10(sysroot("2.39").resolve("lib64"), sysroot("2.39").resolve("sbin/ldconfig"));

    static final String LOADER = "ld-linux-x86-64.so.2";

    /** Where an imitation of Nix's loader seeks its cache, as its own store path would not fit. An image links it there. */
    static final String NIX_CACHE = "/nix/ld.so.cache";

    private static final List<String> PARTS = List.of(LOADER, "libc.so.6", "libm.so.6", "libdl.so.2");

    private final Path libraries;
    private final Path ldconfig;

    Glibc(Path libraries, Path ldconfig) {
        this.libraries = libraries;
        this.ldconfig = ldconfig;
    }

    static Path sysroot(String version) {
        return Project.TOOLS.resolve("glibc-" + version + "/x86_64-conda-linux-gnu/sysroot");
    }

    Path ldconfig() {
        return ldconfig;
    }

    void install(FakeHost root, String directory) throws IOException {
        for (String part : PARTS) {
            root.file(directory + "/" + part, Files.readAllBytes(libraries.resolve(part)), "rwxr-xr-x");
        }
    }

    void installLdconfig(FakeHost root) throws IOException {
        root.file("/sbin/ldconfig", Files.readAllBytes(ldconfig), "rwxr-xr-x");
    }

    /** Writes a root's library cache, as its package manager would have. */
    void cache(FakeHost root) throws IOException {
        Exec.run(ldconfig, "-r", root.root()).requireSuccess();
    }

    /**
     * Installs Debian's glibc as Nix would have built it: its programs know no directory but their own.
     *
     * @param prefix a store path exactly as long as {@code /nix/store/hash-glibc}, to fit where Debian's own was
     */
    static void installAsNix(FakeHost root, String prefix) throws IOException {
        DEBIAN.install(root, prefix + "/lib");
        String loader = moved(DEBIAN.libraries.resolve(LOADER), prefix).replace("/etc/ld.so.cache", NIX_CACHE);
        root.file(prefix + "/lib/" + LOADER, loader.getBytes(ISO_8859_1), "rwxr-xr-x");
        root.file(prefix + "/bin/ldconfig", moved(DEBIAN.ldconfig, prefix).getBytes(ISO_8859_1), "rwxr-xr-x");
    }

    private static String moved(Path program, String prefix) throws IOException {
        String debian = "/lib/x86_64-linux-gnu/\0/usr/lib/x86_64-linux-gnu/\0/lib/\0/usr/lib/\0";
        String nix = "/nix/store/absent/lib/\0" + prefix + "/lib/\0/nil/\0/nil/lib/\0";
        String content = Files.readString(program, ISO_8859_1);
        assertEquals(debian.length(), nix.length());
        assertTrue(content.contains(debian), program + " is not Debian's");
        return content.replace(debian, nix);
    }
}
