package dev.cdigen.internal.elf;

import dev.cdigen.internal.host.GlobSet;

/**
 * Classifies libraries by file name or SONAME: the driver's, a C library, or neither.
 *
 * <p>NVIDIA publishes no list of the driver's names. Its toolkit 1.20.0 takes every {@code *.so.VERSION}
 * ({@code pkg/nvcdi/driver-nvml.go}), and on a Jetson whatever the CSV lists name. The patterns here cover both, and
 * the lists of Jetson Linux 32.1 to 39.2.
 */
public final class LibraryNames {
    /** The libraries of every NVIDIA driver, and WSL's DirectX libraries. */
    private static final GlobSet DRIVER = GlobSet.of(
            "libcuda.so*",
            "libcudadebugger.so*",
            "libnvidia-*",
            "lib*_nvidia.so*",
            "libnvcuvid.so*",
            "libnvoptix.so*",
            "libdxcore.so",
            "libd3d12.so",
            "libd3d12core.so");

    /** The libraries that only a Jetson's driver has. */
    private static final GlobSet TEGRA = GlobSet.of(
            "libnv*", "libcuda_*", "libtegra*", "libgstnv*", "libjetsonpower.so*", "libv4l2_nv*", "libsensors*.nvs.so");

    /** Libraries that match the patterns above but are not the driver's: CUDA toolkit, TensorRT and unrelated ones. */
    private static final GlobSet NOT_DRIVER = GlobSet.of(
            "libnvidia-container*",
            "libnvblas*",
            "libnvcaffe*",
            "libnvcomp.*",
            "libnvcomp_*",
            "libnvds_*",
            "libnvfatbin*",
            "libnvgraph*",
            "libnvimgcodec*",
            "libnvinfer*",
            "libnvJitLink*",
            "libnvjpeg.so.*",
            "libnvjpeg2k*",
            "libnvme.*",
            "libnvme-*",
            "libnvonnxparser*",
            "libnvpair*",
            "libnvparsers*",
            "libnvperf*",
            "libnvpl_*",
            "libnvptxcompiler*",
            "libnvrtc*",
            "libnvshmem*",
            "libnvtiff*",
            "libnvToolsExt*",
            "libnvtx*",
            "libnvvm.*",
            "libnvvpi*",
            "libnvcore.*",
            "libnvimage.*",
            "libnvmath.*",
            "libnvtt.*");

    private static final GlobSet LIBC =
            GlobSet.of("libc.so.6", "libc-2.*.so", "libc.musl-*", "ld-linux*.so*", "ld-2.*.so", "ld-musl-*");

    private LibraryNames() {}

    /** Returns whether {@code name} is that of a shared library, by the rule that {@code ldconfig} uses. */
    public static boolean isLibrary(String name) {
        return (name.startsWith("lib") || name.startsWith("ld-")) && (name.endsWith(".so") || name.contains(".so."));
    }

    /** Returns whether {@code name} belongs to NVIDIA's driver. Only such libraries are mounted by name. */
    public static boolean isDriverOwn(String name) {
        return isLibrary(name) && (TEGRA.matches(name) || DRIVER.matches(name)) && !NOT_DRIVER.matches(name);
    }

    /** Returns whether {@code name} is the desktop driver's. Committed images may hold stale copies. */
    public static boolean isDesktopDriver(String name) {
        return DRIVER.matches(name);
    }

    /** Returns whether {@code name} is a C library or its loader. */
    public static boolean isLibc(String name) {
        return LIBC.matches(name);
    }
}
