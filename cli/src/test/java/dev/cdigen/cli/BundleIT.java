package dev.cdigen.cli;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.cdigen.cli.vm.Imitations;
import dev.cdigen.host.Host;
import dev.cdigen.internal.host.HostPath;
import dev.cdigen.internal.host.Machine;
import dev.cdigen.internal.host.Tree;
import dev.cdigen.spec.Mount;
import dev.cdigen.spec.Spec;
import dev.cdigen.testing.Exec;
import dev.cdigen.testing.FakeHost;
import dev.cdigen.testing.Hosts;
import dev.cdigen.testing.Project;
import java.io.IOException;
import java.io.RandomAccessFile;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** GNU tar extracts bundles of a host with real device nodes over a root that is laid out as a kind node's. */
class BundleIT {
    private static final String NVIDIA = Hosts.ARM_LIB + "/nvidia";

    @TempDir
    Path directory;

    @ParameterizedTest
    @CsvSource({"/, mounts,", "/, hooks,", "/opt/driver, mounts,", "/, mounts, /usr/lib/aarch64-linux-gnu=/opt/lib"})
    void extractsTwiceOverAMergedUsrAndTheSpecFindsItsFiles(String driverRoot, String loader, @Nullable String map)
            throws IOException {
        Path root = jetson(driverRoot);
        List<Object> flags = new ArrayList<>(List.of("--root", root, "--driver-root", driverRoot, "--mode", "csv"));
        if (map != null) {
            flags.addAll(List.of("--map-path", map));
        }
        Path spec = directory.resolve("nvidia.json");
        Path tar = directory.resolve("driver.tar");
        succeed(flags, "generate", "--loader", loader, "--output", spec);
        succeed(flags, "kubernetes", "bundle", "--toolkit", "--spec", spec, "--output", tar);
        FakeHost node = FakeHost.in(Files.createDirectory(directory.resolve("node")));
        for (String name : List.of("bin", "sbin", "lib")) {
            node.directory("/usr/" + name).link("/" + name, "usr/" + name);
        }

        String first = extract(tar, node.root());
        String second = extract(tar, node.root());

        assertEquals(first, second);
        assertEquals(Path.of("usr/lib"), Files.readSymbolicLink(node.root().resolve("lib")));
        assertEquals(
                "",
                Exec.run("find", node.root(), "-type", "c", "-o", "-type", "f", "-links", "+1")
                        .requireSuccess());
        String libraries = map == null ? NVIDIA : "/opt/lib/nvidia";
        assertEquals(
                Path.of("libcuda.so.1.1"), Files.readSymbolicLink(Path.of(node.root() + libraries, "libcuda.so.1")));
        assertTrue(Files.isExecutable(node.root().resolve("usr/bin/nvidia-container-runtime")));
        List<Mount> mounts = Spec.parse(Files.readString(node.root().resolve("etc/cdi/nvidia.json")), "nvidia.json")
                .edits()
                .mounts();
        assertTrue(mounts.size() > 10);
        for (Mount mount : mounts) {
            assertSameContent(tree(root), tree(node.root()), HostPath.of(mount.hostPath()));
        }
    }

    /** Only systemctl is a stand-in in the node, whose containerd is real and has never seen a driver. */
    @ParameterizedTest
    @ValueSource(strings = {"--spec nvidia.json", "--plugin"})
    void nodeGivesTheGpuThroughTheRuntimeThatItsBundleCarries(String options) throws IOException {
        Path board = Imitations.jetson(directory.resolve("board"), "540.4.0");
        String cdi = "%s/bin/java -jar %s/cli/target/cdi.jar".formatted(System.getProperty("java.home"), Project.ROOT);
        Exec.run("sh", "-euc", """
                cd "$0"
                %1$s generate --root board --output nvidia.json
                %1$s kubernetes bundle --root board %2$s --output node.tar
                """.formatted(cdi, options), directory).requireSuccess();
        String run =
                "ctr run --rm --runc-binary /usr/bin/nvidia-container-runtime %s --rootfs /srv/image c /probe once";
        String pod = "--annotation io.kubernetes.cri.container-type=container --env NVIDIA_VISIBLE_DEVICES=tegra";
        String gpu = "gpu0=open gpu1=denied driver=540.4.0\n";

        try (ProofHost node =
                ProofHost.with(ProofHost.Engine.CONTAINERD_2, directory).withProbe(directory)) {
            node.sh("""
                    sh %s/cli/src/test/resources/dev/cdigen/cli/vm/load-driver none
                    cp -a %s/dev/* /dev; ln -s /bin/true /usr/local/bin/systemctl
                    tar -xf %s/node.tar -C /
                    if command -v cdi-start; then cdi-start; else cdi runtime configure; fi
                    grep -q 'BinaryName = "/usr/bin/nvidia-container-runtime"' /etc/containerd/config.toml
                    tar -xOf %3$s/node.tar etc/cdi/cdigen-runtime.table | cmp - /etc/cdi/cdigen-runtime.table
                    tar -xOf %3$s/node.tar usr/bin/nvidia-container-runtime | cmp - /usr/bin/nvidia-container-runtime
                    mkdir -p /var/lib/kubelet/device-plugins
                    """.formatted(Project.ROOT, board, directory));

            assertEquals("gpu0=denied gpu1=denied driver=none\n", node.sh(run.formatted(pod)));
            assertEquals(
                    gpu,
                    node.sh(run.formatted(
                            pod + bind("/var/lib/kubelet/device-plugins", "/var/lib/kubelet/device-plugins"))),
                    "as NVIDIA's plugin asks");
            assertEquals(
                    gpu,
                    node.sh(run.formatted(pod + bind("/dev/null", "/var/run/nvidia-container-devices/all"))),
                    "as nvkind asks");
        }
    }

    private static String bind(String source, String destination) {
        return " --mount type=bind,options=rbind,src=" + source + ",dst=" + destination;
    }

    @Test
    void runtimeIsBuiltForTheDriversProcessor() throws IOException {
        List<Object> flags = List.of("--root", jetson("/"));
        Path spec = directory.resolve("nvidia.json");
        Path tar = directory.resolve("driver.tar");
        succeed(flags, "generate", "--output", spec);
        succeed(flags, "kubernetes", "bundle", "--spec", spec, "--output", tar);
        Path node = Files.createDirectory(directory.resolve("node"));
        extract(tar, node);

        String header = Exec.run("readelf", "-h", node.resolve("usr/bin/nvidia-container-runtime"))
                .requireSuccess();

        assertTrue(header.contains("AArch64"), header);
    }

    @Test
    void checkWritesNothingAndASecondRunChangesNothing() throws IOException {
        Path tar = directory.resolve("driver.tar");
        List<Object> flags = List.of("--root", jetson("/"), "--output", tar);

        assertEquals(3, cdi(flags, "kubernetes", "bundle", "--check").exitCode());
        assertFalse(Files.exists(tar));
        assertEquals("changed " + tar + "\n", succeed(flags, "kubernetes", "bundle"));
        assertTrue(succeed(flags, "kubernetes", "bundle", "--json").startsWith("{\"changed\":false,\"files\":[],"));
    }

    @Test
    void driverMayBeLargerThanTheHeap() throws IOException {
        Path root = jetson("/");
        try (RandomAccessFile large = new RandomAccessFile(root + "/lib/firmware/tegra23x/large", "rw")) {
            large.setLength(200 << 20);
        }
        Path tar = directory.resolve("driver.tar");
        Object[] command = {
            Path.of(System.getProperty("java.home"), "bin/java"),
            "-Xmx32m",
            "-cp",
            System.getProperty("java.class.path"),
            Main.class.getName(),
            "kubernetes",
            "bundle",
            "--root",
            root,
            "--output",
            tar
        };

        assertEquals("changed " + tar + "\n", Exec.run(command).requireSuccess());
        assertEquals(tar + " is up to date\n", Exec.run(command).requireSuccess());
        assertTrue(Files.size(tar) > 200 << 20);
    }

    private Path jetson(String driverRoot) throws IOException {
        Path root = directory.resolve("host");
        FakeHost driver = FakeHost.in(Files.createDirectories(Path.of(root + driverRoot)));
        Hosts.jetsonOrin(driver.directory("/usr/lib").link("/lib", "usr/lib"));
        for (Object node : driver.specialFiles().keySet()) {
            Path file = Path.of(driver.root() + node.toString());
            Files.delete(file);
            Exec.run("mknod", file, "c", 1, 3).requireSuccess();
        }
        Path firmware = driver.root().resolve("lib/firmware/tegra23x");
        Files.createLink(firmware.resolve("hard"), firmware.resolve("nvhost_nvdec050_desc_prod.bin"));
        FakeHost.in(root).script("/usr/bin/nvidia-container-runtime", "").script("/usr/bin/nvidia-cdi-hook", "");
        return root;
    }

    /** Returns the listing of the node afterwards. */
    private static String extract(Path tar, Path node) throws IOException {
        assertEquals(new Exec(0, "", ""), Exec.run("tar", "-xf", tar, "-C", node));
        return Exec.run("sh", "-c", "find \"$0\" -printf '%p %y %m %l\\n' | sort", node)
                .requireSuccess();
    }

    private static Tree tree(Path root) {
        return new Tree(Machine.of(Host.under(root)));
    }

    private static void assertSameContent(Tree host, Tree node, HostPath path) throws IOException {
        assertEquals(host.text(path), node.text(path), path.toString());
        for (String name : host.list(path)) {
            assertSameContent(host, node, path.append(name));
        }
    }

    private static String succeed(List<Object> flags, Object... command) {
        Run run = cdi(flags, command);
        assertEquals(0, run.exitCode(), run.err());
        return run.out();
    }

    private static Run cdi(List<Object> flags, Object... command) {
        return Run.cdi(Stream.concat(Stream.of(command), flags.stream()).toArray());
    }
}
