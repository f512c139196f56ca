package dev.cdigen.generate;

import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.cdigen.Cdi;
import dev.cdigen.Generated;
import dev.cdigen.discover.DiscoverOptions;
import dev.cdigen.discover.ExtraMount;
import dev.cdigen.host.Host;
import dev.cdigen.internal.host.HostPath;
import dev.cdigen.internal.host.Resolved;
import dev.cdigen.internal.ldso.ContainerFiles;
import dev.cdigen.internal.ldso.LinkingEdits;
import dev.cdigen.internal.ldso.SimulatedContainer;
import dev.cdigen.linker.Image;
import dev.cdigen.linker.Linker;
import dev.cdigen.linker.Prediction;
import dev.cdigen.spec.Spec;
import dev.cdigen.testing.FakeElf;
import dev.cdigen.testing.FakeHost;
import dev.cdigen.testing.Golden;
import dev.cdigen.testing.Hosts;
import dev.cdigen.testing.Installed;
import dev.cdigen.testing.Outcome;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class MergeLoaderTest {
    private static final GenerateOptions MERGE = GenerateOptions.defaults().withLoader(Loader.MERGE);

    private static SimulatedContainer start(FakeHost host, GenerateOptions options) throws IOException {
        return SimulatedContainer.startEmpty(host, LinkingEdits.of(Installed.spec(Cdi.generate(host, options), host)));
    }

    /** Fails unless each path that {@code mounts} gives, besides those that a loader searches, has the same file. */
    private static void assertHasThePathsOfMounts(FakeHost host, GenerateOptions options, String... prefixes)
            throws IOException {
        SimulatedContainer container = start(host, options);
        ContainerFiles files = container.view();
        assertEquals(List.of(), container.problems());
        for (String prefix : prefixes) {
            Map<String, String> mounts =
                    Outcome.of(host, options.withLoader(Loader.MOUNTS)).mountsBelow(prefix);
            assertFalse(mounts.isEmpty(), prefix);
            for (Map.Entry<String, String> mount : mounts.entrySet()) {
                Resolved file =
                        files.tree().find(HostPath.of(mount.getKey())).orElseThrow(() -> new AssertionError(mount));
                if (file.status().isFile()) {
                    assertArrayEquals(
                            host.read(HostPath.of(mount.getValue())), files.read(file.path()), mount.getKey());
                }
            }
        }
    }

    @Test
    void aJetsonKeepsItsListedPathsWithFewMounts() throws IOException {
        FakeHost host = Hosts.jetsonOrin(FakeHost.create());
        String lib = Hosts.ARM_LIB;

        assertHasThePathsOfMounts(
                host,
                MERGE,
                lib + "/nvidia/",
                lib + "/tegra",
                lib + "/gstreamer",
                lib + "/libcuda",
                lib + "/libv4l",
                "/etc",
                "/usr/sbin");
        Outcome merge = Outcome.of(host, MERGE);
        assertEquals(Map.of(), merge.mountsBelow(lib + "/nvidia"));
        assertEquals(Map.of(), merge.mountsBelow(lib + "/gstreamer"));
        assertTrue(merge.arguments("--directory").containsAll(List.of(lib + "/nvidia", lib + "/tegra")));
    }

    @Test
    void aServerKeepsItsPathsAndMountsNothingInRun() throws IOException {
        FakeHost host = Hosts.debian(FakeHost.create());

        assertHasThePathsOfMounts(host, MERGE, "/usr/bin", "/usr/share", "/lib/firmware", Hosts.X86_LIB + "/gbm");
        assertEquals(Map.of(), Outcome.of(host, MERGE).mountsBelow("/run/opengl-driver"));
    }

    @Test
    void aMountIntoAJetsonsDirectoryKeepsThatOneOpen() throws IOException {
        FakeHost host = Hosts.jetsonOrin(FakeHost.create()).file("/opt/libmine.so", "mine");
        String directory = Hosts.ARM_LIB + "/nvidia/";
        DiscoverOptions mine = DiscoverOptions.defaults()
                .withMounts(List.of(ExtraMount.of("/opt/libmine.so").at(directory + "libmine.so")));

        assertHasThePathsOfMounts(host, MERGE.withDiscovery(mine), directory);
    }

    @Test
    void nixosKeepsItsPathsAndCopiesNoLibrary() throws IOException {
        FakeHost host = Hosts.nixos(FakeHost.create());

        assertHasThePathsOfMounts(host, MERGE, "/run/opengl-driver", "/nix", "/usr/bin");
        HostPath libcuda = start(host, MERGE)
                .view()
                .place(HostPath.of("/usr/lib/cdi-nvidia/libcuda.so.1"))
                .orElseThrow();
        assertEquals(Hosts.NIX_DRIVER + "/lib/libcuda.so." + Hosts.VERSION, libcuda.toString());
    }

    @Test
    void aCloudHostsOwnPathsAreLinksAndOfferNoLibcudaToTheLibraryPath() throws IOException {
        FakeHost host = Hosts.gpu(Hosts.kernelDriver(FakeHost.create()), "NVIDIA L4", "0000:3b:00.0", 0)
                .file("/etc/ld.so.conf", "/usr/local/nvidia/lib64\n")
                .script("/usr/local/nvidia/bin/nvidia-smi", "#!/bin/sh\n");
        Hosts.desktopLibraries(host, "/usr/local/nvidia/lib64", elf -> elf);

        assertHasThePathsOfMounts(host, MERGE, "/usr/local/nvidia/bin", "/usr/bin");
        assertEquals(Map.of(), Outcome.of(host, MERGE).mountsBelow("/usr/local"));
        assertEquals(
                Optional.empty(),
                start(host, MERGE).view().tree().find(HostPath.of("/usr/local/nvidia/lib64/libcuda.so.1")));
    }

    @Test
    void theLinksThatAStoppedContainerKeepsOutliveAnUpgrade() throws IOException {
        List<String> links = Outcome.of(Host.snapshot(Golden.DIRECTORY.resolve("h100/host.json")), MERGE)
                .arguments("--link");

        assertTrue(links.contains("/usr/lib/cdi-nvidia/libGLX_nvidia.so.0"), links.toString());
        assertEquals(
                List.of(),
                links.stream().filter(target -> target.contains(".so.580")).toList());
    }

    @Test
    void aSnapshotsLibrariesAreMountedOnceEach(@TempDir Path root) throws IOException {
        FakeHost host = Hosts.debian(FakeHost.in(root));
        Path scan = Files.writeString(
                root.resolve("host.json"),
                Cdi.scan(host, DiscoverOptions.defaults()).text());
        Generated generated = Cdi.generate(Host.snapshot(scan), MERGE.withPreparedDirectory(root + "/built"));
        generated.planWrite(root.resolve("nvidia.json")).apply();
        // The host and the builder share that path.
        host.link(root + "/built", "/built");

        Prediction prediction = Linker.predict(host, generated.spec(), "spec", Image.at(plainImage()));

        assertEquals(List.of(), prediction.findings());
        assertEquals(
                Hosts.X86_LIB + "/libcuda.so." + Hosts.VERSION,
                prediction.after().get("libcuda.so.1").source());
        assertEquals(
                1,
                generated.spec().edits().mounts().stream()
                        .filter(mount -> mount.hostPath().contains("/libcuda.so"))
                        .count());
    }

    @Test
    void aLibraryOfTheImageInAJetsonsDirectoryStays() throws IOException {
        FakeHost host = Hosts.jetsonOrin(FakeHost.create());
        String library = Hosts.ARM_LIB + "/nvidia/libnvdla_compiler.so";
        String loader = "/lib/ld-linux-aarch64.so.1";
        FakeHost image = FakeHost.create()
                .elf(loader, Hosts.arm("ld-linux-aarch64.so.1"))
                .elf("/lib64/libc.so.6", Hosts.arm("libc.so.6"))
                .elf(library, Hosts.arm("libnvdla_compiler.so"));
        Spec spec = Installed.spec(Cdi.generate(host, MERGE), host);

        Prediction prediction =
                Linker.predict(host, spec, "spec", Image.at(image.root()).withLibraryPath(Hosts.ARM_LIB + "/nvidia"));

        assertEquals(List.of(), prediction.findings());
        assertEquals(library, prediction.after().get("libnvdla_compiler.so").source());
    }

    private static Path plainImage() {
        String loader = "/lib64/ld-linux-x86-64.so.2";
        return FakeHost.create()
                .elf(loader, FakeElf.library("ld-linux-x86-64.so.2"))
                .elf("/lib64/libc.so.6", FakeElf.library("libc.so.6"))
                .elf("/lib64/libm.so.6", FakeElf.library("libm.so.6"))
                .elf("/lib64/libdl.so.2", FakeElf.library("libdl.so.2"))
                .root();
    }

    @ParameterizedTest
    @CsvSource({
        "NVIDIA H100 80GB HBM3, true",
        "Tesla T4, true",
        "NVIDIA A10G, true",
        "NVIDIA L40S, true",
        "NVIDIA GH200 480GB, true",
        "NVIDIA B200, true",
        "A100-SXM4-40GB, true",
        "NVIDIA RTX PRO 6000 Blackwell Server Edition, true",
        "NVIDIA GeForce RTX 4090, false",
        "NVIDIA RTX A6000, false",
        "NVIDIA T400, false",
        "NVIDIA GB10, false",
        "Unknown, false"
    })
    void forwardCompatibilityIsForDataCentreGpus(String model, boolean supported) throws IOException {
        FakeHost host = Hosts.gpu(Hosts.debian(FakeHost.create()), model, "0000:3b:00.0", 0);

        assertEquals(
                supported ? List.of(Hosts.VERSION) : List.of(),
                Outcome.of(host, MERGE).arguments("--driver-version"));
        assertEquals(
                supported ? List.of("/usr/local/cuda/compat") : List.of(),
                Outcome.of(host, MERGE).arguments("--compat"));
    }

    @Test
    void oneOtherGpuTurnsForwardCompatibilityOff() throws IOException {
        FakeHost host = Hosts.gpu(Hosts.debian(FakeHost.create()), "NVIDIA L4", "0000:5e:00.0", 1);

        assertEquals(List.of(), Outcome.of(host, MERGE).arguments("--compat"));
    }

    @Test
    void onlyDiscreteGpusAreHiddenFromOtherContainers() throws IOException {
        Outcome desktop = Outcome.of(Hosts.debian(FakeHost.create()), MERGE);
        Outcome jetson = Outcome.of(Hosts.jetsonOrin(FakeHost.create()), MERGE);

        assertTrue(desktop.spec().edits().hooks().get(0).args().contains("--limit-gpus"));
        assertFalse(jetson.spec().edits().hooks().get(0).args().contains("--limit-gpus"));
    }
}
