package dev.cdigen.linker;

import dev.cdigen.internal.host.Elf;
import dev.cdigen.internal.host.HostPath;
import dev.cdigen.testing.FakeElf;
import dev.cdigen.testing.FakeHost;
import dev.cdigen.testing.Hosts;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;
import net.jqwik.api.Arbitraries;
import net.jqwik.api.Arbitrary;
import net.jqwik.api.Combinators;

/**
 * A generated host. Beside the driver it has the common libraries that the driver needs, none of which may reach an
 * image.
 *
 * @param extras the SONAMEs of the driver's libraries besides {@code libcuda} and what that needs
 * @param copied whether links have become regular files, as they do in a careless copy
 * @param reachesGlibc whether, on NixOS, the driver's run path names the store's glibc
 */
record HostPlan(Layout layout, boolean arm, Set<String> extras, boolean copied, boolean reachesGlibc) {
    static final String GLIBC = "/nix/store/gggggggggggggggggggggggggggggggg-glibc-2.40";
    static final String LDCONFIG = "/nix/store/llllllllllllllllllllllllllllllll-glibc-2.40-bin/bin/ldconfig";
    static final String LIST = Hosts.LISTS + "/drivers.csv";

    /** The one common name that the Jetson's list puts in a system directory. */
    static final String LISTED_COMMON = "libv4l2.so";

    static final List<String> CUDA = List.of("libcuda.so.1", "libnvidia-ptxjitcompiler.so.1", "libnvidia-nvvm.so.4");
    static final List<String> COMMON = List.of("libX11.so.6", "libdrm.so.2", "libvulkan.so.1", "libstdc++.so.6");

    private static final String STORE_DRIVER = "/nix/store/dddddddddddddddddddddddddddddddd-nvidia-x11";
    private static final String STORE_COMMON = "/nix/store/cccccccccccccccccccccccccccccccc-common/lib";

    enum Layout {
        DEBIAN,
        RED_HAT,
        JETSON,
        NIXOS
    }

    static Arbitrary<HostPlan> any(Layout... layouts) {
        Arbitrary<Boolean> either = Arbitraries.of(false, true);
        Arbitrary<String> extras = Arbitraries.of(
                "libnvidia-ml.so.1",
                "libGLX_nvidia.so.0",
                "libEGL_nvidia.so.0",
                "libnvcuvid.so.1",
                "libnvidia-encode.so.1");
        return Combinators.combine(Arbitraries.of(layouts), either, extras.set(), either, either)
                .as(HostPlan::new);
    }

    String triplet() {
        return arm ? "aarch64-linux-gnu" : "x86_64-linux-gnu";
    }

    String loader() {
        return arm ? "/lib/ld-linux-aarch64.so.1" : Roots.LOADER;
    }

    FakeElf elf(FakeElf elf) {
        return elf.machine(arm ? Elf.AARCH64 : Elf.X86_64);
    }

    FakeHost build() {
        FakeHost host =
                FakeHost.create().script(LiveHost.HOOK, "zz-nvcr-*.conf").script("/sbin/ldconfig", "");
        String system = switch (layout) {
            case DEBIAN, JETSON -> "/usr/lib/" + triplet();
            case RED_HAT -> "/usr/lib64";
            case NIXOS -> STORE_COMMON;
        };
        String directory = switch (layout) {
            case JETSON -> system + "/nvidia";
            case NIXOS -> STORE_DRIVER + "/lib";
            default -> system;
        };
        COMMON.forEach(name -> host.elf(system + "/" + name, elf(FakeElf.library(name, "libc.so.6"))));
        host.elf(
                (layout == Layout.NIXOS ? GLIBC + "/lib" : system) + "/libc.so.6",
                elf(FakeElf.library("libc.so.6").rpath("/host")));
        List<String> rows = driver(host, directory);
        if (layout == Layout.JETSON) {
            return jetson(host, system, rows);
        }
        if (layout == Layout.NIXOS) {
            nixos(host, rows);
        }
        return Hosts.gpu(Hosts.kernelDriver(host), "NVIDIA L4", "0000:01:00.0", 0);
    }

    /** Returns a list row for each path that it adds. */
    private List<String> driver(FakeHost host, String directory) {
        List<String> rows = new ArrayList<>();
        for (String soname :
                Stream.concat(CUDA.stream(), extras.stream().sorted()).toList()) {
            FakeElf library = elf(FakeElf.library(soname, needs(soname).toArray(String[]::new)));
            if (layout == Layout.NIXOS) {
                library.runpath(directory + ":" + STORE_COMMON + (reachesGlibc ? ":" + GLIBC + "/lib" : ""));
            }
            String stem = soname.substring(0, soname.lastIndexOf('.'));
            String file = stem + "." + Hosts.VERSION;
            host.elf(directory + "/" + file, library);
            rows.add("lib, " + directory + "/" + file);
            for (String alias :
                    soname.startsWith("libGLX") ? List.of(soname, "libGLX_indirect.so.0") : List.of(soname, stem)) {
                if (copied) {
                    host.elf(directory + "/" + alias, library);
                } else {
                    host.link(directory + "/" + alias, file);
                }
                rows.add("sym, " + directory + "/" + alias);
            }
        }
        return rows;
    }

    private static List<String> needs(String soname) {
        int next = CUDA.indexOf(soname) + 1;
        return next == 0
                ? COMMON
                : Stream.concat(CUDA.stream().skip(next).limit(1), Stream.of("libc.so.6"))
                        .toList();
    }

    private FakeHost jetson(FakeHost host, String system, List<String> rows) {
        for (String name : List.of("libvulkan.so.1", "libdrm.so.2", LISTED_COMMON + ".0")) {
            host.elf(system + "/nvidia/" + name, elf(FakeElf.library(name)));
            rows.add("lib, " + system + "/nvidia/" + name);
        }
        host.link(system + "/" + LISTED_COMMON + ".0", "nvidia/" + LISTED_COMMON + ".0")
                .link(system + "/libcuda.so", "nvidia/libcuda.so")
                .link(system + "/tegra", "nvidia")
                .file("/lib/firmware/nvidia/gpu.bin", "")
                .file("/etc/nv_tegra_release", "# R36 (release), REVISION: 3.0\n")
                .node("/dev/nvhost-ctrl-gpu");
        Stream.of(LISTED_COMMON + ".0", "libcuda.so", "tegra", "tegra/libcuda.so.1", "nvidia/libnvabsent.so")
                .forEach(name -> rows.add("sym, " + system + "/" + name));
        Collections.addAll(
                rows, "dev, /dev/nvhost-ctrl-gpu", "dir, /lib/firmware/nvidia", "lib, /lib/firmware/nvidia/gpu.bin");
        return host.file(LIST, String.join("\n", rows));
    }

    private void nixos(FakeHost host, List<String> rows) {
        String farm = "/nix/store/ffffffffffffffffffffffffffffffff-graphics-drivers";
        String interpreter = GLIBC + "/lib/" + HostPath.of(loader()).name();
        String smi = STORE_DRIVER + "-bin/bin/nvidia-smi";
        for (String row : rows) {
            HostPath path = HostPath.of(row.substring(row.indexOf('/')));
            host.link(farm + "/lib/" + path.name(), path.toString());
        }
        host.link(farm + "/lib/libvulkan.so.1", STORE_COMMON + "/libvulkan.so.1")
                .link("/run/opengl-driver", farm)
                .script(LDCONFIG, "")
                .elf(interpreter, elf(FakeElf.library(HostPath.of(interpreter).name())))
                .elf(smi, elf(FakeElf.program(interpreter, "libc.so.6")))
                .link("/run/current-system/sw/bin/nvidia-smi", smi);
    }
}
