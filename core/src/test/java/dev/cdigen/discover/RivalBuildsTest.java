package dev.cdigen.discover;

import static org.junit.jupiter.api.Assertions.assertEquals;

import dev.cdigen.Cdi;
import dev.cdigen.generate.GenerateOptions;
import dev.cdigen.generate.Loader;
import dev.cdigen.internal.elf.LdSoCache;
import dev.cdigen.internal.host.HostPath;
import dev.cdigen.internal.ldso.ContainerFiles;
import dev.cdigen.internal.ldso.LinkingEdits;
import dev.cdigen.internal.ldso.SimulatedContainer;
import dev.cdigen.spec.Spec;
import dev.cdigen.testing.FakeCache;
import dev.cdigen.testing.FakeElf;
import dev.cdigen.testing.FakeHost;
import dev.cdigen.testing.Hosts;
import dev.cdigen.testing.Installed;
import dev.cdigen.testing.Outcome;
import java.io.IOException;
import java.nio.file.Files;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Wherever two files claim one name, a container gets the one that the host's own loader takes. */
class RivalBuildsTest {
    private static final String BUILDS = "/opt/nvidia/l4t-gpu-libs/";

    /** JetPack 7.2 lists Orin's libcuda, in nvgpu, beside Thor's, in openrm. Each has a helper of its own. */
    private static FakeHost board() {
        FakeHost host = FakeHost.create().node("/dev/nvhost-ctrl-gpu");
        StringBuilder rows = new StringBuilder("dev, /dev/nvhost-ctrl-gpu\n");
        for (String build : List.of("nvgpu", "openrm")) {
            String helper = "libnv" + build + ".so";
            host.elf(BUILDS + build + "/libcuda.so.1.1", Hosts.arm("libcuda.so.1", helper))
                    .link(BUILDS + build + "/libcuda.so.1", "libcuda.so.1.1")
                    .elf(BUILDS + build + "/" + helper, Hosts.arm(helper));
            rows.append("lib, " + BUILDS + build + "/lib*\n");
        }
        return host.file(Hosts.LISTS + "/l4t.csv", rows.toString());
    }

    private static Set<String> libcudas(Outcome outcome) {
        return outcome.mounts().values().stream()
                .filter(path -> path.contains("libcuda"))
                .collect(Collectors.toSet());
    }

    @ParameterizedTest
    @ValueSource(strings = {"nvgpu", "openrm"})
    void ldSoConfDecidesForEveryLoader(String build) throws IOException {
        FakeHost host = board().file("/etc/ld.so.conf", BUILDS + build + "\n");

        for (Loader loader : Loader.values()) {
            Spec spec =
                    Installed.spec(Cdi.generate(host, GenerateOptions.defaults().withLoader(loader)), host);
            ContainerFiles files =
                    SimulatedContainer.startEmpty(host, LinkingEdits.of(spec)).view();

            for (String other : List.of("nvgpu", "openrm")) {
                assertEquals(
                        other.equals(build),
                        files.tree()
                                .findFile(HostPath.of(BUILDS + other + "/libcuda.so.1.1"))
                                .isPresent(),
                        loader + " " + other);
            }
        }
    }

    @Test
    void linkInASystemDirectoryDecides() throws IOException {
        FakeHost host = board().link(Hosts.ARM_LIB + "/libcuda.so.1", BUILDS + "openrm/libcuda.so.1");

        Outcome outcome = Outcome.of(host);

        assertEquals(Set.of(BUILDS + "openrm/libcuda.so.1.1"), libcudas(outcome));
        assertEquals(List.of("file-left-out " + Hosts.LISTS + "/l4t.csv:2"), outcome.noticed());
    }

    @Test
    void cacheBeatsLdSoConfAndTheUserBeatsBoth() throws IOException {
        byte[] cache = FakeCache.of(
                FakeCache.Format.NEW,
                List.of(new LdSoCache.Entry("libcuda.so.1", BUILDS + "openrm/libcuda.so.1", FakeCache.AARCH64, 0)));
        FakeHost host =
                board().file("/etc/ld.so.conf", BUILDS + "nvgpu\n").file("/etc/ld.so.cache", cache, "rw-r--r--");
        DiscoverOptions named = DiscoverOptions.defaults().withLibrarySearchPaths(List.of(BUILDS + "nvgpu"));

        assertEquals(Set.of(BUILDS + "openrm/libcuda.so.1.1"), libcudas(Outcome.of(host)));
        assertEquals(Set.of(BUILDS + "nvgpu/libcuda.so.1.1"), libcudas(Outcome.of(host, named)));
    }

    @Test
    void hostThatTakesNeitherIsWarnedOfUntilOneIsExcluded() throws IOException {
        Outcome chosen = Outcome.of(board(), DiscoverOptions.defaults().withExcludes(List.of("nvgpu")));

        assertEquals(
                List.of("library-ambiguous " + Hosts.LISTS + "/l4t.csv:3"),
                Outcome.of(board()).noticed());
        assertEquals(Set.of(BUILDS + "openrm/libcuda.so.1.1"), libcudas(chosen));
        assertEquals(List.of(), chosen.noticed());
    }

    @Test
    void unlistedDependencyComesFromTheDirectoryThatTheHostLoadsItFrom() throws IOException {
        FakeHost host = board().file("/etc/ld.so.conf", BUILDS + "openrm\n")
                .file(
                        Hosts.LISTS + "/l4t.csv",
                        "dev, /dev/nvhost-ctrl-gpu\nlib, " + BUILDS + "*/libnv*\nlib, " + BUILDS + "openrm/libcuda*\n")
                .elf(BUILDS + "openrm/libcuda.so.1.1", Hosts.arm("libcuda.so.1", "libtegrashared.so"))
                .elf(BUILDS + "nvgpu/libtegrashared.so", Hosts.arm("libtegrashared.so"))
                .elf(BUILDS + "openrm/libtegrashared.so", Hosts.arm("libtegrashared.so"));

        assertEquals(
                BUILDS + "openrm/libtegrashared.so", Outcome.of(host).mounts().get("/usr/lib/libtegrashared.so"));
    }

    @Test
    void newerLeftoverThatLdconfigWouldPreferStaysOut() throws IOException {
        String gbm = Hosts.X86_LIB + "/libnvidia-egl-gbm.so.1";
        FakeHost host = Hosts.debian(FakeHost.create())
                .elf(gbm + ".1.0", FakeElf.library("libnvidia-egl-gbm.so.1"))
                .elf(gbm + ".1.9", FakeElf.library("libnvidia-egl-gbm.so.1"))
                .link(gbm, "libnvidia-egl-gbm.so.1.1.0");

        assertEquals(
                Set.of(gbm + ".1.0"),
                Outcome.of(host, Outcome.hooks()).mountsBelow(gbm).keySet());
    }

    @Test
    void aListedHardLinkIsNoRivalAlsoInASnapshot() throws IOException {
        String first = "/usr/lib/libEGL_nvidia.so.0";
        String second = Hosts.ARM_LIB + "/tegra-egl/libEGL_nvidia.so.0";
        FakeHost host = Hosts.bareJetson("lib, " + first + "\nlib, " + second + "\n")
                .elf(first, Hosts.arm("libEGL_nvidia.so.0"))
                .directory(Hosts.ARM_LIB + "/tegra-egl");
        Files.createLink(host.root().resolve(second.substring(1)), host.root().resolve(first.substring(1)));

        assertEquals(second, Outcome.of(host).mounts().get(second));
        assertEquals(second, Outcome.of(host.snapshot()).mounts().get(second));
    }

    @Test
    void aCompatPackageOnTheHostAddsNothing() throws IOException {
        FakeHost host = Hosts.debian(FakeHost.create())
                .elf(Hosts.X86_LIB + "/libnvidia-nvvm70.so.4", FakeElf.library("libnvidia-nvvm70.so.4"));
        Map<String, String> without = Outcome.of(host).mounts();
        host.file("/etc/ld.so.conf.d/00-compat.conf", "/opt/compat\n")
                .elf("/opt/compat/libcuda.so.595.45.04", FakeElf.library("libcuda.so.1"))
                .link("/opt/compat/libcuda.so.1", "libcuda.so.595.45.04")
                .elf("/opt/compat/libnvidia-nvvm70.so.4", FakeElf.library("libnvidia-nvvm70.so.4"));

        assertEquals(without, Outcome.of(host).mounts());
    }
}
