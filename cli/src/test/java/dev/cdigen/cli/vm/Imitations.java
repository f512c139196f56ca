package dev.cdigen.cli.vm;

import dev.cdigen.testing.Exec;
import dev.cdigen.testing.FakeHost;
import dev.cdigen.testing.Hosts;
import dev.cdigen.testing.Project;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;

/** Builds, for an x86-64 guest, what stands in for NVIDIA's driver and for a CUDA image. Each goes in a new directory. */
public final class Imitations {
    public static final String IMAGE = "registry.example/probe:1";
    static final Path SOURCES = Project.ROOT.resolve("cli/src/test/resources/dev/cdigen/cli/vm");

    private static final String DRIVER = """
            for name in libcuda libnvidia-ml libnvidia-ptxjitcompiler; do
              gcc -shared -fPIC -DVERSION=\\"$1\\" -Wl,-soname,$name.so.1 -o $name.so.$1 "$2"
              ln -s $name.so.$1 $name.so.1
            done
            """;

    /** In the form that {@code docker save} writes. Like a CUDA image, it asks NVIDIA's runtime for every GPU. */
    private static final String IMAGE_ARCHIVE = """
            mkdir -p root/etc root/usr/lib/x86_64-linux-gnu root/usr/lib64
            ln -s usr/lib usr/lib64 root
            cp /lib/x86_64-linux-gnu/libc.so.6 root/usr/lib/x86_64-linux-gnu
            cp /lib64/ld-linux-x86-64.so.2 root/usr/lib64
            gcc -o root/probe "$1"
            touch root/etc/ld.so.conf
            ldconfig -r root
            tar -C root -cf layer.tar .
            cat >config.json <<EOF
            {"architecture": "amd64", "os": "linux",
             "rootfs": {"type": "layers", "diff_ids": ["sha256:$(sha256sum layer.tar | cut -c-64)"]},
             "config": {"Env": ["NVIDIA_VISIBLE_DEVICES=all"], "Cmd": ["/probe", "wait"]}}
            EOF
            echo '[{"Config": "config.json", "RepoTags": ["'$2'"], "Layers": ["layer.tar"]}]' >manifest.json
            tar -cf image.tar manifest.json config.json layer.tar
            """;

    private Imitations() {}

    /** Builds a driver's libraries from {@code driver.c}. */
    public static Path driver(Path directory, String version) throws IOException {
        return build(directory, DRIVER, version, SOURCES.resolve("driver.c"));
    }

    /** Builds {@link #IMAGE}, whose program is {@code probe.c}, and returns its archive. */
    public static Path image(Path directory) throws IOException {
        return build(directory, IMAGE_ARCHIVE, SOURCES.resolve("probe.c"), IMAGE)
                .resolve("image.tar");
    }

    /** Builds the root of a host whose driver is described by a Jetson's lists. */
    public static Path jetson(Path directory, String version) throws IOException {
        driver(directory.resolve("usr/lib/x86_64-linux-gnu/nvidia"), version);
        build(directory.resolve("dev"), "mknod $1 c 7 0; mknod $2 c 1 3", "nvidia0", "nvhost-ctrl-gpu");
        FakeHost.in(directory).file(Hosts.LISTS + "/l4t.csv", """
                dev, /dev/nvhost-ctrl-gpu
                dev, /dev/nvidia0
                lib, /usr/lib/x86_64-linux-gnu/nvidia/*.so.%s
                sym, /usr/lib/x86_64-linux-gnu/nvidia/*.so.1
                """.formatted(version));
        return directory;
    }

    private static Path build(Path directory, String script, Object first, Object second) throws IOException {
        Exec.run(new ProcessBuilder("sh", "-euc", script, "build", first.toString(), second.toString())
                        .directory(Files.createDirectories(directory).toFile()))
                .requireSuccess();
        return directory;
    }
}
