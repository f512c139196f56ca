package dev.cdigen.linker;

import dev.cdigen.Cdi;
import dev.cdigen.Generated;
import dev.cdigen.generate.GenerateOptions;
import dev.cdigen.generate.Loader;
import dev.cdigen.internal.host.HostPath;
import dev.cdigen.spec.Spec;
import dev.cdigen.testing.FakeHost;
import dev.cdigen.testing.Installed;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;

/** The host layouts of the live tests, with a driver that can be loaded. The Jetson's is built for x86-64 like the rest. */
enum LiveHost {
    DEBIAN,
    JETSON,
    NIXOS;

    static final String HOOK = "/usr/bin/nvidia-cdi-hook";
    static final String NODE = "/dev/nvidia0";
    static final String DEPENDENCY = "libnvidia-ptxjitcompiler.so.1";
    static final String NIX_GLIBC = "/nix/store/hhhh-glibc";
    static final String NIX_DRIVER = "/nix/store/dddd-nvidia-x11-550.54.14";

    private static final String VERSION = "550.54.14";
    private static final String TRIPLET = "/usr/lib/x86_64-linux-gnu";
    private static final String EXECUTABLE = "rwxr-xr-x";

    String ldconfig() {
        return this == NIXOS ? NIX_GLIBC + "/bin/ldconfig" : "/sbin/ldconfig";
    }

    Spec generate(FakeHost host, Loader loader) throws IOException {
        GenerateOptions options = GenerateOptions.defaults().withLoader(loader);
        Generated generated =
                Cdi.generate(host, loader == Loader.HOOKS ? options.withLdconfigPath(ldconfig()) : options);
        return Installed.spec(generated, host);
    }

    FakeHost build(Path root, Workshop workshop, byte[] hook) throws IOException {
        FakeHost host = FakeHost.in(Files.createDirectories(root)).file(HOOK, hook, EXECUTABLE);
        host.node(NODE).node("/dev/nvidiactl");
        if (this == NIXOS) {
            nixos(host, workshop);
        } else {
            host.file(ldconfig(), Files.readAllBytes(Glibc.DEBIAN.ldconfig()), EXECUTABLE)
                    .file("/etc/debian_version", "12\n");
        }
        if (this == JETSON) {
            jetson(host, workshop);
        } else {
            discreteGpu(host);
        }
        if (this == DEBIAN) {
            driver(host, workshop, TRIPLET, VERSION);
            host.file(
                            TRIPLET + "/libGLX_nvidia.so." + VERSION,
                            workshop.library("libGLX_nvidia.so.0", "glx", ""),
                            EXECUTABLE)
                    .link(TRIPLET + "/libGLX_nvidia.so.0", "libGLX_nvidia.so." + VERSION)
                    .link(TRIPLET + "/libGLX_indirect.so.0", "libGLX_nvidia.so." + VERSION)
                    .file("/usr/bin/nvidia-smi", workshop.probe(), EXECUTABLE);
        }
        return host;
    }

    private static void discreteGpu(FakeHost host) {
        host.node("/dev/nvidia-uvm")
                .node("/dev/nvidia-uvm-tools")
                .file(
                        "/proc/driver/nvidia/version",
                        "NVRM version: NVIDIA UNIX x86_64 Kernel Module  " + VERSION + "  Thu\n")
                .file("/proc/driver/nvidia/gpus/0000:01:00.0/information", """
                        Model: \t\t NVIDIA L4
                        GPU UUID: \t GPU-00000000-0000-4000-8000-000000000001
                        Bus Location: \t 0000:01:00.0
                        Device Minor: \t 0
                        """);
    }

    private static void jetson(FakeHost host, Workshop workshop) throws IOException {
        driver(host, workshop, TRIPLET + "/nvidia", "1.1");
        host.node("/dev/nvhost-ctrl-gpu")
                .node("/dev/nvgpu/igpu0/ctrl")
                .node("/dev/nvmap")
                .link(TRIPLET + "/libcuda.so", "nvidia/libcuda.so")
                .file("/etc/nv_tegra_release", "# R36 (release), REVISION: 3.0\n")
                .file("/etc/nvidia-container-runtime/host-files-for-container.d/drivers.csv", """
                        dev, /dev/nvidia0
                        dev, /dev/nvidiactl
                        dev, /dev/nvhost-ctrl-gpu
                        dev, /dev/nvgpu/igpu0/ctrl
                        dev, /dev/nvmap
                        lib, LIB/nvidia/libcuda.so.1.1
                        lib, LIB/nvidia/libnvidia-ml.so.1.1
                        lib, LIB/nvidia/libnvidia-ptxjitcompiler.so.1.1
                        sym, LIB/nvidia/libcuda.so
                        sym, LIB/libcuda.so
                        """.replace(
                                "LIB", TRIPLET));
    }

    private static void nixos(FakeHost host, Workshop workshop) throws IOException {
        String libraries = NIX_DRIVER + "/lib";
        String drivers = "/nix/store/gggg-graphics-drivers";
        String smi = "/nix/store/bbbb-nvidia-x11-" + VERSION + "-bin/bin/nvidia-smi";
        Glibc.installAsNix(host, NIX_GLIBC);
        driver(host, workshop, libraries, VERSION, "-Wl,--enable-new-dtags,-rpath," + libraries);
        for (String name : host.list(HostPath.of(libraries))) {
            host.link(drivers + "/lib/" + name, libraries + "/" + name);
        }
        byte[] program = workshop.probe(
                "-Wl,--dynamic-linker=" + NIX_GLIBC + "/lib/" + Glibc.LOADER,
                "-Wl,--enable-new-dtags,-rpath," + libraries);
        host.link("/run/opengl-driver", drivers)
                .file(smi, program, EXECUTABLE)
                .link("/run/current-system/sw/bin/nvidia-smi", smi);
    }

    private static void driver(FakeHost host, Workshop workshop, String directory, String version, String... options)
            throws IOException {
        byte[] dependency = workshop.library(DEPENDENCY, "answer", "the host's");
        Map<String, byte[]> libraries = Map.of(
                "libcuda.so", workshop.libcuda(dependency, options),
                "libnvidia-ptxjitcompiler.so", dependency,
                "libnvidia-ml.so", workshop.library("libnvidia-ml.so.1", "nvml", ""));
        libraries.forEach((stem, content) -> host.file(directory + "/" + stem + "." + version, content, EXECUTABLE)
                .link(directory + "/" + stem + ".1", stem + "." + version));
        host.link(directory + "/libcuda.so", "libcuda.so.1");
    }
}
