package dev.cdigen.internal.elf;

import dev.cdigen.internal.host.GlobSet;

/** What a library's file name or SONAME says about whose it is. */
public final class LibraryNames {
    /** The names that every NVIDIA driver uses, on a desktop or a Jetson, and those by which it reaches Windows under WSL. */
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

    /** The further names of a Jetson's driver. */
    private static final GlobSet TEGRA = GlobSet.of(
            "libnv*", "libcuda_*", "libtegra*", "libgstnv*", "libjetsonpower.so*", "libv4l2_nv*", "libsensors*.nvs.so");

    /** Names that fit the patterns above, but that an image may ship: the CUDA toolkit's, TensorRT's and strangers'. */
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

    /** Returns whether only NVIDIA's driver has a library called {@code name}. No other is mounted by name. */
    public static boolean isDriverOwn(String name) {
        return isLibrary(name) && (TEGRA.matches(name) || DRIVER.matches(name)) && !NOT_DRIVER.matches(name);
    }

    /** Returns whether an image may hold a leftover called {@code name}, from a container that had a desktop driver. */
    public static boolean isDesktopDriver(String name) {
        return DRIVER.matches(name);
    }

    /** Returns whether {@code name} is a C library or its loader. */
    public static boolean isLibc(String name) {
        return LIBC.matches(name);
    }
}
