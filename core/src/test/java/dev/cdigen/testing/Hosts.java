package dev.cdigen.testing;

import dev.cdigen.internal.host.Elf;
import dev.cdigen.internal.host.FileStatus;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;

/** Imitation hosts of each kind, for a test to use as they are or to change. */
public final class Hosts {
    public static final String VERSION = "580.178.04";
    public static final String LISTS = "/etc/nvidia-container-runtime/host-files-for-container.d";
    public static final String ARM_LIB = "/usr/lib/aarch64-linux-gnu";
    public static final String X86_LIB = "/usr/lib/x86_64-linux-gnu";
    public static final String NIX_DRIVER = "/nix/store/dddddddddddddddddddddddddddddddd-nvidia-x11-" + VERSION;
    public static final String NIX_PROGRAMS =
            "/nix/store/bbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbb-nvidia-x11-" + VERSION + "-bin";
    public static final String NIX_GLIBC = "/nix/store/gggggggggggggggggggggggggggggggg-glibc-2.40";
    public static final String NIX_X11 = "/nix/store/xxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxx-libx11-1.8";
    public static final String NIX_FARM = "/nix/store/ffffffffffffffffffffffffffffffff-graphics-drivers";

    public static final String WSL_LIB = "/usr/lib/wsl/lib";
    public static final String WSL_STORE = "/usr/lib/wsl/drivers/nv_dispi.inf_amd64_2222";
    public static final String WSL_OLD_STORE = "/usr/lib/wsl/drivers/nv_dispi.inf_amd64_1111";

    private static final int VIDEO = 44;
    private static final int RENDER = 104;

    /** Each line is a SONAME and what it needs; V stands for the version. */
    private static final String DESKTOP_LIBRARIES = """
            libcuda.so.1 libm.so.6 libc.so.6
            libnvidia-ml.so.1 libc.so.6
            libnvidia-ptxjitcompiler.so.1 libc.so.6
            libnvidia-opencl.so.1 libc.so.6
            libnvidia-allocator.so.1 libc.so.6
            libnvcuvid.so.1 libc.so.6
            libnvidia-encode.so.1 libnvcuvid.so.1 libc.so.6
            libGLX_nvidia.so.0 libnvidia-glsi.so.V libX11.so.6 libc.so.6
            libEGL_nvidia.so.0 libnvidia-glsi.so.V libc.so.6
            libnvidia-glsi.so.V libc.so.6
            """;

    private Hosts() {}

    public static String uuid(int number) {
        return "GPU-%08x-2222-3333-4444-555555555555".formatted(number);
    }

    public static String manifest(String library) {
        return "{\"file_format_version\": \"1.0.0\", \"ICD\": {\"library_path\": \"" + library + "\"}}\n";
    }

    /** The least that is a Jetson: a control node, {@code libcuda}, and a list of those and of {@code moreRows}. */
    public static FakeHost bareJetson(String moreRows) {
        return FakeHost.create()
                .node("/dev/nvhost-ctrl-gpu")
                .elf("/opt/gpu/libcuda.so.1.1", arm("libcuda.so.1"))
                .file(LISTS + "/l4t.csv", "dev, /dev/nvhost-ctrl-gpu\nlib, /opt/gpu/libcuda.so.1.1\n" + moreRows);
    }

    public static FakeElf arm(String soname, String... needed) {
        return FakeElf.library(soname, needed).machine(Elf.AARCH64);
    }

    /** An Orin laid out as JetPack 6 is, with a few of each kind of row. */
    public static FakeHost jetsonOrin(FakeHost host) {
        String nvidia = ARM_LIB + "/nvidia/";
        List<String> nodes = List.of(
                "nvmap",
                "nvhost-ctrl-gpu",
                "nvhost-gpu",
                "nvhost-as-gpu",
                "nvgpu/igpu0/ctrl",
                "nvgpu/igpu0/as",
                "nvidia0",
                "nvidiactl",
                "nvidia-modeset",
                "v4l2-nvdec",
                "fb0",
                "dri/card0");
        nodes.forEach(node -> host.node("/dev/" + node, 0660, VIDEO));
        for (String name : List.of(
                "libnvrm_mem.so", "libnvos.so", "libnvmm.so", "libnvidia-ml.so.1", "libnvidia-glsi.so.540.4.0")) {
            host.elf(nvidia + name, arm(name, "libc.so.6"));
        }
        return host.node("/dev/dri/renderD128", 0660, RENDER)
                .file(
                        "/etc/nv_tegra_release",
                        "# R36 (release), REVISION: 4.0, GCID: 0, BOARD: generic, EABI: aarch64\n")
                .elf(nvidia + "libcuda.so.1.1", arm("libcuda.so.1", "libnvrm_gpu.so", "libnvrm_mem.so", "libc.so.6"))
                .link(nvidia + "libcuda.so.1", "libcuda.so.1.1")
                .link(nvidia + "libcuda.so", "libcuda.so.1")
                .link(ARM_LIB + "/libcuda.so", "nvidia/libcuda.so")
                .elf(nvidia + "libnvrm_gpu.so", arm("libnvrm_gpu.so", "libnvos.so", "libc.so.6"))
                .elf(nvidia + "libnvidia-ptxjitcompiler.so.540.4.0", arm("libnvidia-ptxjitcompiler.so.1"))
                .link(nvidia + "libnvidia-ptxjitcompiler.so.1", "libnvidia-ptxjitcompiler.so.540.4.0")
                .elf(nvidia + "libnvbufsurface.so.1.0.0", arm("libnvbufsurface.so.1.0.0", "libnvrm_mem.so"))
                .link(nvidia + "libnvbufsurface.so", "libnvbufsurface.so.1.0.0")
                .elf(nvidia + "libnvv4l2.so", arm("libv4l2.so.0"))
                .link(ARM_LIB + "/libv4l2.so.0.0.999999", "nvidia/libnvv4l2.so")
                .link(ARM_LIB + "/libv4l2.so.0", "libv4l2.so.0.0.999999")
                .elf(
                        nvidia + "libGLX_nvidia.so.0",
                        arm("libGLX_nvidia.so.0", "libnvidia-glsi.so.540.4.0", "libX11.so.6"))
                .file(nvidia + "nvidia_icd.json", manifest("libGLX_nvidia.so.0"))
                .link("/etc/vulkan/icd.d/nvidia_icd.json", nvidia + "nvidia_icd.json")
                .link(ARM_LIB + "/tegra", "nvidia")
                .elf(
                        ARM_LIB + "/gstreamer-1.0/libgstnvvidconv.so",
                        arm("libgstnvvidconv.so", "libnvbufsurface.so.1.0.0"))
                .elf(
                        "/usr/sbin/nvidia-smi",
                        FakeElf.program("/lib/ld-linux-aarch64.so.1", "libc.so.6")
                                .machine(Elf.AARCH64))
                .file("/lib/firmware/tegra23x/nvhost_nvdec050_desc_prod.bin", "firmware")
                .file(LISTS + "/devices.csv", """
                        dev, /dev/nvmap
                        dev, /dev/nvhost-*gpu
                        dev, /dev/nvgpu/igpu0/*
                        dev, /dev/nvidia0
                        dev, /dev/nvidiactl
                        dev, /dev/nvidia-modeset
                        dev, /dev/v4l2-nvdec
                        dev, /dev/dri/card*
                        dev, /dev/dri/renderD*
                        dev, /dev/fb0
                        dev, /dev/fb1
                        """)
                .file(LISTS + "/drivers.csv", """
                        lib, @/nvidia/libcuda.so.1.1
                        sym, @/nvidia/libcuda.so.1
                        sym, @/nvidia/libcuda.so
                        sym, @/libcuda.so
                        lib, @/nvidia/libnvrm_*.so
                        lib, @/nvidia/libnvos.so
                        lib, @/nvidia/libnvmm.so
                        lib, @/nvidia/libnvidia-ml.so.1
                        lib, @/nvidia/libnvidia-ptxjitcompiler.so.540.4.0
                        sym, @/nvidia/libnvidia-ptxjitcompiler.so.1
                        lib, @/nvidia/libnvbufsurface.so.1.0.0
                        sym, @/nvidia/libnvbufsurface.so
                        lib, @/gstreamer-1.0/libgstnvvidconv.so
                        lib, @/nvidia/libnvv4l2.so
                        sym, @/libv4l2.so.0.0.999999
                        lib, @/libv4l2.so.0
                        lib, @/nvidia/libGLX_nvidia.so.0
                        lib, @/nvidia/libnvidia-glsi.so.540.4.0
                        sym, /etc/vulkan/icd.d/nvidia_icd.json
                        sym, @/tegra
                        lib, /usr/sbin/nvidia-smi
                        dir, /lib/firmware/tegra23x
                        """.replace("@", ARM_LIB));
    }

    /** Adds a loaded kernel driver and its control nodes, with no GPU yet. */
    public static FakeHost kernelDriver(FakeHost host) {
        return host.file(
                        "/proc/driver/nvidia/version",
                        "NVRM version: NVIDIA UNIX Open Kernel Module for x86_64  " + VERSION + "  Release Build\n")
                .node("/dev/nvidiactl")
                .node("/dev/nvidia-uvm")
                .node("/dev/nvidia-uvm-tools");
    }

    /** Adds a GPU whose UUID is {@link #uuid} of its minor. */
    public static FakeHost gpu(FakeHost host, String model, String bus, int minor) {
        String information =
                "Model: \t\t %s\nGPU UUID: \t %s\nBus Location: \t %s\nDevice Minor: \t %d\nGPU Excluded:\t No\n";
        return host.file(
                        "/proc/driver/nvidia/gpus/" + bus + "/information",
                        information.formatted(model, uuid(minor), bus, minor))
                .node("/dev/nvidia" + minor);
    }

    /** Adds a GPU's DRM nodes and the links to them. */
    public static FakeHost drm(FakeHost host, String bus, int card) {
        String render = "renderD" + (128 + card);
        return host.directory("/sys/bus/pci/devices/" + bus + "/drm/card" + card)
                .directory("/sys/bus/pci/devices/" + bus + "/drm/" + render)
                .node("/dev/dri/card" + card, 0660, VIDEO)
                .node("/dev/dri/" + render, 0660, RENDER)
                .link("/dev/dri/by-path/pci-" + bus + "-card", "../card" + card)
                .link("/dev/dri/by-path/pci-" + bus + "-render", "../" + render);
    }

    /** Adds the desktop driver's libraries with their SONAME links, and returns all the names added. */
    public static List<String> desktopLibraries(FakeHost host, String directory, UnaryOperator<FakeElf> adjust) {
        List<String> names = new ArrayList<>();
        for (String line :
                DESKTOP_LIBRARIES.replace(".so.V", ".so." + VERSION).lines().toList()) {
            String[] words = line.split(" ", -1);
            String file = words[0].substring(0, words[0].indexOf(".so")) + ".so." + VERSION;
            host.elf(
                    directory + "/" + file,
                    adjust.apply(FakeElf.library(words[0], Arrays.copyOfRange(words, 1, words.length))));
            names.add(file);
            if (!words[0].equals(file)) {
                host.link(directory + "/" + words[0], file);
                names.add(words[0]);
            }
        }
        return names;
    }

    /** One GPU, with the driver in Debian's system directory. */
    public static FakeHost debian(FakeHost host) {
        desktopLibraries(gpu(kernelDriver(host), "NVIDIA RTX A4000", "0000:3b:00.0", 0), X86_LIB, elf -> elf);
        return host.link("/lib", "usr/lib")
                .file("/etc/ld.so.conf", "include /etc/ld.so.conf.d/*.conf\n")
                .file("/etc/ld.so.conf.d/x86_64-linux-gnu.conf", "/lib/x86_64-linux-gnu\n" + X86_LIB + "\n")
                .elf(X86_LIB + "/libc.so.6", FakeElf.library("libc.so.6"))
                .elf(X86_LIB + "/libX11.so.6", FakeElf.library("libX11.so.6"))
                .elf("/usr/bin/nvidia-smi", FakeElf.program("/lib64/ld-linux-x86-64.so.2", "libc.so.6"))
                .script("/usr/bin/nvidia-cdi-hook", "#!/bin/sh\n")
                .file("/usr/lib/firmware/nvidia/" + VERSION + "/gsp_ga10x.bin", "firmware")
                .file("/usr/share/vulkan/icd.d/nvidia_icd.json", manifest("libGLX_nvidia.so.0"))
                .file("/usr/share/glvnd/egl_vendor.d/10_nvidia.json", manifest("libEGL_nvidia.so.0"))
                .file("/etc/OpenCL/vendors/nvidia.icd", "libnvidia-opencl.so.1\n");
    }

    /** Three GPUs with minors 0, 2 and 1. The last is divided into two MIG devices, GPU instances 2 and 7. */
    public static FakeHost multiGpuMig(FakeHost host) {
        drm(
                gpu(
                        gpu(debian(host), "NVIDIA RTX A4000", "0000:5e:00.0", 2),
                        "NVIDIA A100-SXM4-80GB",
                        "0000:af:00.0",
                        1),
                "0000:3b:00.0",
                0);
        drm(host, "0000:5e:00.0", 1).node("/dev/nvidia-modeset");
        StringBuilder minors = new StringBuilder("config 1\nmonitor 2\n");
        for (int instance : List.of(2, 7)) {
            int minor = 3 + 135 + 9 * instance;
            minors.append(
                    "gpu1/gi%d/access %d\ngpu1/gi%d/ci0/access %d\n".formatted(instance, minor, instance, minor + 1));
            host.node("/dev/nvidia-caps/nvidia-cap" + minor).node("/dev/nvidia-caps/nvidia-cap" + (minor + 1));
            host.directory("/proc/driver/nvidia/capabilities/gpu1/mig/gi" + instance);
        }
        return host.file("/proc/driver/nvidia-caps/mig-minors", minors.toString())
                .special("/run/nvidia-persistenced/socket", FileStatus.of(FileStatus.Type.SOCKET, 0777))
                .answering(MIG_LIST, MIG_XML);
    }

    /** What {@code nvidia-smi -L} prints on {@link #multiGpuMig}. */
    public static final String MIG_LIST = """
            GPU 0: NVIDIA RTX A4000 (UUID: %s)
            GPU 1: NVIDIA RTX A4000 (UUID: %s)
            GPU 2: NVIDIA A100-SXM4-80GB (UUID: %s)
              MIG 3g.40gb     Device  0: (UUID: MIG-aaaaaaaa-2222-3333-4444-555555555555)
              MIG 1g.10gb     Device  1: (UUID: MIG-bbbbbbbb-2222-3333-4444-555555555555)
            """.formatted(uuid(0), uuid(2), uuid(1));

    /** What {@code nvidia-smi -q -x} prints on {@link #multiGpuMig}, cut down to what is read. */
    public static final String MIG_XML = """
            <?xml version="1.0" ?>
            <!DOCTYPE nvidia_smi_log SYSTEM "nvsmi_device_v13.dtd">
            <nvidia_smi_log>
              <driver_version>%s</driver_version>
              <gpu><product_name>NVIDIA RTX A4000</product_name><uuid>%s</uuid><minor_number>0</minor_number>
                <mig_mode><current_mig>N/A</current_mig></mig_mode><pci><pci_bus_id>00000000:3B:00.0</pci_bus_id></pci></gpu>
              <gpu><product_name>NVIDIA RTX A4000</product_name><uuid>%s</uuid><minor_number>2</minor_number>
                <mig_devices>None</mig_devices><pci><pci_bus_id>00000000:5E:00.0</pci_bus_id></pci></gpu>
              <gpu><product_name>NVIDIA A100-SXM4-80GB</product_name><mig_mode><current_mig>Enabled</current_mig></mig_mode>
                <mig_devices>
                  <mig_device><index>0</index><gpu_instance_id>2</gpu_instance_id><compute_instance_id>0</compute_instance_id></mig_device>
                  <mig_device><index>1</index><gpu_instance_id>7</gpu_instance_id><compute_instance_id>0</compute_instance_id></mig_device>
                </mig_devices>
                <uuid>%s</uuid><minor_number>1</minor_number><pci><pci_bus_id>00000000:AF:00.0</pci_bus_id></pci></gpu>
            </nvidia_smi_log>
            """.formatted(VERSION, uuid(0), uuid(2), uuid(1));

    /** One GPU, with the driver behind {@code /run/opengl-driver} and programs that need the store's glibc. */
    public static FakeHost nixos(FakeHost host) {
        gpu(kernelDriver(host), "NVIDIA RTX A4000", "0000:3b:00.0", 0);
        for (String name : desktopLibraries(
                host, NIX_DRIVER + "/lib", elf -> elf.runpath(NIX_DRIVER + "/lib:" + NIX_X11 + "/lib"))) {
            host.link(NIX_FARM + "/lib/" + name, NIX_DRIVER + "/lib/" + name);
        }
        String vulkan = "/share/vulkan/icd.d/nvidia_icd.x86_64.json";
        String mesa = "/nix/store/mmmmmmmmmmmmmmmmmmmmmmmmmmmmmmmm-mesa-25.0/lib/libGLX_mesa.so.0";
        String system = "/nix/store/ssssssssssssssssssssssssssssssss-nixos-system";
        return host.link("/run/opengl-driver", NIX_FARM)
                .file(NIX_DRIVER + vulkan, manifest(NIX_DRIVER + "/lib/libGLX_nvidia.so.0"))
                .link(NIX_FARM + vulkan, NIX_DRIVER + vulkan)
                .elf(mesa, FakeElf.library("libGLX_mesa.so.0"))
                .link(NIX_FARM + "/lib/libGLX_mesa.so.0", mesa)
                .elf(NIX_X11 + "/lib/libX11.so.6", FakeElf.library("libX11.so.6"))
                .elf(NIX_GLIBC + "/lib/libc.so.6", FakeElf.library("libc.so.6"))
                .elf(NIX_GLIBC + "/lib/libm.so.6", FakeElf.library("libm.so.6"))
                .elf(NIX_GLIBC + "/lib/ld-linux-x86-64.so.2", FakeElf.library("ld-linux-x86-64.so.2"))
                .link(NIX_GLIBC + "/lib64", "lib")
                .elf(
                        NIX_PROGRAMS + "/bin/nvidia-smi",
                        FakeElf.program(NIX_GLIBC + "/lib/ld-linux-x86-64.so.2", "libc.so.6")
                                .runpath(NIX_DRIVER + "/lib"))
                .link("/run/current-system", system)
                .link(system + "/sw/bin/nvidia-smi", NIX_PROGRAMS + "/bin/nvidia-smi");
    }

    /** WSL2 after a driver update: Windows has kept the earlier store, beside {@link #WSL_STORE} and another vendor's. */
    public static FakeHost wsl(FakeHost host) {
        FakeElf shim = FakeElf.library("libcuda.so.1", "libc.so.6");
        for (String store : List.of(WSL_OLD_STORE, WSL_STORE)) {
            host.elf(store + "/libcuda.so.1.1", FakeElf.library("libcuda.so.1", "libm.so.6"))
                    .elf(store + "/libcuda_loader.so", store.equals(WSL_STORE) ? shim : FakeElf.library("libcuda.so.1"))
                    .elf(store + "/nvidia-smi", FakeElf.program("/lib64/ld-linux-x86-64.so.2", "libc.so.6"))
                    .file(store + "/nvcubins.bin", "code");
        }
        for (String name : List.of("libdxcore.so", "libd3d12.so", "libnvcuvid.so.1", "libnvidia-ml.so.1")) {
            host.elf(WSL_LIB + "/" + name, FakeElf.library(name, "libc.so.6"));
        }
        List.of("libcuda.so", "libcuda.so.1", "libcuda.so.1.1").forEach(name -> host.elf(WSL_LIB + "/" + name, shim));
        return host.node("/dev/dxg")
                .file("/usr/lib/wsl/drivers/iigd_dch.inf_amd64_3333/igd.dll", "code")
                .file("/etc/ld.so.conf", WSL_LIB + "\n");
    }

    /** {@link #debian}, with switches, InfiniBand, GPUDirect Storage, GDRCopy and IMEX channels 0, 2 and 10. */
    public static FakeHost hgx(FakeHost host) {
        String nodes = "nvidia-nvswitchctl nvidia-nvswitch0 nvidia-nvswitch1 nvidia-nvlink nvidia-fs0 nvidia-fs1 gdrdrv"
                + " infiniband/uverbs0 infiniband/uverbs1 infiniband/rdma_cm infiniband/umad0"
                + " nvidia-caps/nvidia-cap1 nvidia-caps/nvidia-cap2 nvidia-caps-imex-channels/channel0"
                + " nvidia-caps-imex-channels/channel2 nvidia-caps-imex-channels/channel10";
        Stream.of(nodes.split(" ", -1)).forEach(node -> host.node("/dev/" + node));
        return debian(host).file("/etc/cufile.json", "{}\n").directory("/run/udev");
    }
}
