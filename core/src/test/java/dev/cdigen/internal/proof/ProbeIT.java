package dev.cdigen.internal.proof;

import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;

import dev.cdigen.host.Host;
import dev.cdigen.internal.host.Machine;
import dev.cdigen.internal.host.Tree;
import dev.cdigen.internal.text.Text;
import dev.cdigen.testing.Exec;
import dev.cdigen.testing.Project;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The probe's image, made from other hosts' C libraries, unpacked by GNU tar and run in a chroot. */
class ProbeIT {
    /** A driver on which every call succeeds, and which has no GPU. */
    private static final String DRIVER = """
            printf 'int %s(void) { return 0; }\\n' cuInit cuDriverGetVersion cuDeviceGetCount cuGetErrorName |
              "$1-linux-gnu-gcc-12" -nostdlib -shared -o "$2/libcuda.so.1" -x c -
            """;

    private static final String REACHED_THE_DRIVER = """
            probe: started
            probe: cuda 0.0
            probe: failed in cuDeviceGetCount with an unknown error (100)
            """;

    @TempDir
    Path work;

    /** Makes a host by copying {@code libraries} to {@code directory}, and returns the root of its image. */
    private Path imageOf(Path libraries, String directory, String loaderName, String loaderLink) throws IOException {
        String script = """
                cd "$1"; mkdir -p host/bin "host$3" "$(dirname "host$5")" image
                cp -a "$2"/*.so* "host$3"
                [ -e "host$5" ] || ln -s "$3/$4" "host$5"
                cp -L "host$3/libc.so.6" host/bin/sh
                """;
        Exec.run("sh", "-euc", script, "host", work, libraries, directory, loaderName, loaderLink)
                .requireSuccess();
        Tree host = new Tree(Machine.of(Host.under(work.resolve("host"))));
        Path tar = Files.write(
                work.resolve("image.tar"), ProbeImage.of(host).orElseThrow().tar());
        Exec.run("tar", "-C", work.resolve("image"), "-xf", tar).requireSuccess();
        return work.resolve("image");
    }

    @Test
    void runsOnTheGlibcOfCentOs7() throws IOException {
        Path glibc = Project.TOOLS.resolve("glibc-2.17/x86_64-conda-linux-gnu/sysroot/lib64");
        Path image = imageOf(glibc, "/lib64", "ld-linux-x86-64.so.2", "/lib64/ld-linux-x86-64.so.2");

        assertEquals("""
                probe: started
                probe: failed to load the driver: libcuda.so.1: cannot open shared object file: No such file or directory
                """, Exec.run("chroot", image, "/probe").out());

        Exec.run("sh", "-euc", DRIVER, "driver", "x86_64", image.resolve("lib64"))
                .requireSuccess();
        assertEquals(new Exec(1, REACHED_THE_DRIVER, ""), Exec.run("chroot", image, "/probe"));
    }

    @Test
    void runsOnAarch64() throws IOException {
        String directory = "/usr/lib/aarch64-linux-gnu";
        Path image = imageOf(
                Path.of("/usr/aarch64-linux-gnu/lib"),
                directory,
                "ld-linux-aarch64.so.1",
                "/lib/ld-linux-aarch64.so.1");
        Exec.run("cp", "/usr/bin/qemu-aarch64-static", image.resolve("qemu")).requireSuccess();
        Exec.run("sh", "-euc", DRIVER, "driver", "aarch64", image + directory).requireSuccess();

        assertEquals(new Exec(1, REACHED_THE_DRIVER, ""), Exec.run("chroot", image, "/qemu", "/probe"));
    }

    @Test
    void shippedProbesAreWhatTheSourceBuilds() throws IOException {
        Exec.run(Project.ROOT.resolve("core/src/main/c/probe/build.sh"), work).requireSuccess();

        for (String name : List.of("cdigen-probe-x86_64", "cdigen-probe-aarch64")) {
            assertArrayEquals(
                    Files.readAllBytes(work.resolve(name)),
                    Text.resourceBytes(ProbeImage.class, name),
                    "run core/src/main/c/probe/build.sh on Debian 12, and commit the result");
        }
    }
}
