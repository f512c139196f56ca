package dev.cdigen.cli.shipping;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertNotEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.cdigen.cli.vm.Disk;
import dev.cdigen.cli.vm.VirtualMachine;
import dev.cdigen.testing.Exec;
import dev.cdigen.testing.FakeHost;
import dev.cdigen.testing.Hosts;
import dev.cdigen.testing.Project;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.regex.Pattern;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The archive for a Jetson: built on this machine, and run on an emulated arm64 one with an imitation driver. */
@Tag("slow")
class Arm64IT {
    private static final String LIBCUDA = Hosts.ARM_LIB + "/nvidia/libcuda.so.1.1";
    private static final String DRIVER_SOURCE = """
            int puts(const char *text);
            int fflush(void *stream);
            __attribute__((constructor)) static void greet(void) { puts("driver loaded"); fflush(0); }
            """;

    /** A bundle whose image has a shell, a C library and a cache, but no driver. */
    private static final String BUNDLE = """
            mkdir -p rootfs/etc rootfs/usr/bin rootfs/usr/lib/aarch64-linux-gnu
            ln -s usr/lib rootfs/lib
            cp /usr/bin/dash /usr/bin/true /usr/sbin/ldconfig rootfs/usr/bin
            cp /lib/ld-linux-aarch64.so.1 rootfs/usr/lib
            cp /usr/lib/aarch64-linux-gnu/libc.so.6 rootfs/usr/lib/aarch64-linux-gnu
            ldconfig -r rootfs
            echo 'LD_PRELOAD=libcuda.so.1 /usr/bin/true && : </dev/nvmap && ldconfig -p' >rootfs/probe
            runc spec
            sed -i 's|"terminal": true|"terminal": false|; s|^\\s*"sh"$|"dash", "/probe"|' config.json
            """;

    @TempDir
    static Path work;

    private static Path archive;

    @BeforeAll
    static void build() throws IOException {
        Clone clone = Clone.into(work.resolve("clone"), Clone.newRepository(work.resolve("repository")));
        clone.build("-Pdist,jlink -Dmaven.javadoc.skip package -Djlink.arch=aarch64 -Djlink.jmods="
                        + Project.TOOLS.resolve("jmods-aarch64"))
                .requireSuccess();
        archive = clone.root().resolve("cli/target/cdigen-" + Dist.VERSION + "-linux-aarch64.tar.gz");
    }

    @Test
    void runtimeNeedsNoNewerLibrariesThanJetPack6Has(@TempDir Path scratch) throws IOException {
        Path home = scratch.resolve("cdigen");
        Dist.unpack(archive, home);

        String needs = Exec.run(
                        "find", home.resolve("lib/runtime"), "-name", "*.so", "-exec", "readelf", "-V", "{}", "+")
                .requireSuccess();

        assertTrue(highest("GLIBC_2", needs) <= 35, needs);
        assertTrue(highest("GLIBCXX_3.4", needs + " GLIBCXX_3.4.0") <= 30, needs);
    }

    private static int highest(String series, String symbols) {
        return Pattern.compile(series + "\\.(\\d+)")
                .matcher(symbols)
                .results()
                .mapToInt(version -> Integer.parseInt(version.group(1)))
                .max()
                .orElseThrow();
    }

    @Test
    void commandAndHookGiveAContainerTheDriver(@TempDir Path scratch) throws IOException {
        FakeHost jetson = Hosts.jetsonOrin(FakeHost.in(Files.createDirectory(scratch.resolve("jetson"))));
        Exec.run(
                        "aarch64-linux-gnu-gcc-12",
                        "-shared",
                        "-nostdlib",
                        "-Wl,-soname,libcuda.so.1",
                        "-o",
                        jetson.root() + LIBCUDA,
                        Files.writeString(scratch.resolve("driver.c"), DRIVER_SOURCE))
                .requireSuccess();
        Disk disk = Disk.of("jetson", Files.createDirectory(scratch.resolve("disk")))
                .withCdi(archive)
                .copy(jetson.root(), "/srv/jetson");

        try (VirtualMachine machine = VirtualMachine.boot(disk)) {
            machine.run("tar -C /srv/jetson --exclude ./dev -c . | tar -C / -x --keep-directory-symlink\n"
                            + nodes(jetson) + BUNDLE)
                    .requireSuccess();
            assertEquals("aarch64\n", machine.run("uname -m").out());
            assertNotEquals(0, machine.run("runc run bare").exitCode());

            machine.run("""
                            cdi generate --loader merge --output /etc/cdi/nvidia.json
                            cdi inject --device nvidia.com/gpu=all config.json --output config.json
                            """).requireSuccess();

            String seen = machine.run("runc run gpu").requireSuccess();
            assertTrue(seen.startsWith("driver loaded\n"), seen);
            assertTrue(seen.contains("libcuda.so.1 (libc6,AArch64) => "), seen);
            assertTrue(seen.contains("libc.so.6 (libc6,AArch64) => "), seen);
        }
    }

    /** No engine allows the device 7:0 by default, so opening one of these shows the spec's rule at work. */
    private static String nodes(FakeHost host) {
        StringBuilder script = new StringBuilder();
        host.specialFiles()
                .keySet()
                .forEach(path ->
                        script.append("mkdir -p %s; rm -f %s; mknod %<s c 7 0\n".formatted(path.parent(), path)));
        return script.toString();
    }
}
