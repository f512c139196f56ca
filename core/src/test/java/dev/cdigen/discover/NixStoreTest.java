package dev.cdigen.discover;

import static dev.cdigen.internal.finding.Mentions.inJava;
import static dev.cdigen.testing.Hosts.NIX_DRIVER;
import static dev.cdigen.testing.Hosts.NIX_GLIBC;
import static dev.cdigen.testing.Hosts.NIX_PROGRAMS;
import static org.junit.jupiter.api.Assertions.assertEquals;

import dev.cdigen.finding.Option;
import dev.cdigen.internal.host.Elf;
import dev.cdigen.testing.FakeElf;
import dev.cdigen.testing.FakeHost;
import dev.cdigen.testing.Hosts;
import dev.cdigen.testing.Outcome;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class NixStoreTest {
    private final FakeHost host = Hosts.nixos(FakeHost.create());

    @Test
    void driverAndItsGlibcAreMountedButNoOtherRunPathTarget() throws IOException {
        Outcome outcome = Outcome.of(host);

        assertEquals(
                Set.of(NIX_DRIVER, NIX_PROGRAMS, NIX_GLIBC),
                outcome.mountsBelow("/nix").keySet());
        assertEquals(NIX_PROGRAMS + "/bin/nvidia-smi", outcome.mounts().get("/usr/bin/nvidia-smi"));
        assertEquals(List.of(), outcome.findings());
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                NIX_GLIBC + "/lib",
                "/nix/store/alias/lib",
                "$ORIGIN/../../gggggggggggggggggggggggggggggggg-glibc-2.40/lib64"
            })
    void runPathIntoGlibcLeavesItAndTheProgramsOut(String runPath) throws IOException {
        String library = NIX_DRIVER + "/lib/libnvcuvid.so." + Hosts.VERSION;
        host.link("/nix/store/alias", NIX_GLIBC)
                .elf(library, FakeElf.library("libnvcuvid.so.1").rpath(runPath));

        Outcome outcome = Outcome.of(host);

        assertEquals(Set.of(NIX_DRIVER), outcome.mountsBelow("/nix").keySet());
        assertEquals(Map.of(), outcome.mountsBelow("/usr/bin"));
        assertEquals(List.of("loader-mixed-libc " + library), outcome.noticed());
    }

    @Test
    void hooksLeaveOutGlibcAndThePrograms() throws IOException {
        Outcome outcome = Outcome.of(host, Outcome.hooks());

        assertEquals(Set.of(NIX_DRIVER), outcome.mountsBelow("/nix").keySet());
        assertEquals(List.of("/run/opengl-driver/lib"), outcome.arguments("--folder"));
        assertEquals(List.of("loader-host-libc " + NIX_GLIBC), outcome.noticed());
    }

    @ParameterizedTest
    @ValueSource(
            strings = {NIX_GLIBC, NIX_GLIBC + "/lib64", NIX_GLIBC + "/lib/libc.so.6", "/nix/store", "/nix", "/opt/sdk"})
    void hooksRefuseAMountThatHoldsALibc(String path) {
        host.elf("/opt/sdk/sysroots/x86/lib/libc.so.6", FakeElf.library("libc.so.6"));
        DiscoverOptions mount = DiscoverOptions.defaults().withMounts(List.of(ExtraMount.of(path)));

        assertEquals(
                List.of("loader-foreign-libc " + inJava(Option.MOUNTS.with(path))),
                Outcome.refusal(() -> Outcome.of(host, Outcome.hooks().withDiscovery(mount))));
    }

    @Test
    void jetsonWithItsDriverRootInTheStoreGetsTheSame() throws IOException {
        String root = "/nix/store/rrrr-l4t-root";
        String cuda = "/nix/store/cccc-l4t-cuda";
        FakeHost jetson = FakeHost.create()
                .node("/dev/nvhost-ctrl-gpu")
                .file(
                        "/nix/store/llll-l4t.csv",
                        "dev, /dev/nvhost-ctrl-gpu\nlib, /usr/lib/tegra/libcuda.so.1.1\nlib, /usr/sbin/nvidia-smi\n")
                .link(root + "/usr/lib/tegra/libcuda.so.1.1", cuda + "/lib/libcuda.so.1.1")
                .elf(cuda + "/lib/libcuda.so.1.1", Hosts.arm("libcuda.so.1"))
                .elf(
                        root + "/usr/sbin/nvidia-smi",
                        FakeElf.program(NIX_GLIBC + "/lib/ld-linux-aarch64.so.1")
                                .machine(Elf.AARCH64))
                .elf(NIX_GLIBC + "/lib/ld-linux-aarch64.so.1", Hosts.arm(""));
        DiscoverOptions options =
                DiscoverOptions.defaults().withDriverRoot(root).withCsvFiles(List.of("/nix/store/llll-l4t.csv"));

        Outcome outcome = Outcome.of(jetson, options);

        assertEquals(Set.of(root, cuda, NIX_GLIBC), outcome.mountsBelow("/nix").keySet());
        assertEquals(cuda + "/lib/libcuda.so.1.1", outcome.mounts().get("/usr/lib/tegra/libcuda.so.1.1"));
        assertEquals(root + "/usr/sbin/nvidia-smi", outcome.mounts().get("/usr/sbin/nvidia-smi"));
        Outcome hooks = Outcome.of(jetson, Outcome.hooks().withDiscovery(options));
        assertEquals(Set.of(cuda), hooks.mounts().keySet());
        assertEquals(List.of("/usr/lib/tegra"), hooks.arguments("--folder"));
    }
}
