package dev.cdigen.linker.internal;

import dev.cdigen.host.internal.Glob;
import java.util.List;

/** What a library's file name or SONAME says about whose it is. */
public final class LibraryNames {
    /** The names that every NVIDIA driver uses, on a desktop or a Jetson. */
    private static final List<String> DRIVER = List.of(
            "libcuda.so*", "libcudadebugger.so*", "libnvidia-*", "lib*_nvidia.so*", "libnvcuvid.so*", "libnvoptix.so*");

    /** The further names of a Jetson's driver. */
    private static final List<String> TEGRA = List.of(
            "libnv*", "libcuda_*", "libtegra*", "libgstnv*", "libjetsonpower.so*", "libv4l2_nv*", "libsensors*.nvs.so");

    /** Names that fit the patterns above, but that an image may ship: the CUDA toolkit's, TensorRT's and strangers'. */
    private static final List<String> NOT_DRIVER = List.of(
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

    private static final List<String> LIBC =
            List.of("libc.so.6", "libc-2.*.so", "libc.musl-*", "ld-linux*.so*", "ld-2.*.so", "ld-musl-*");

    private LibraryNames() {}

    /** Returns whether {@code name} is that of a shared library, by the rule that {@code ldconfig} uses. */
    public static boolean isLibrary(String name) {
        return (name.startsWith("lib") || name.startsWith("ld-")) && (name.endsWith(".so") || name.contains(".so."));
    }

    /** Returns whether only NVIDIA's driver has a library called {@code name}. No other is mounted by name. */
    public static boolean isDriverOwn(String name) {
        return isLibrary(name) && (matches(DRIVER, name) || matches(TEGRA, name)) && !matches(NOT_DRIVER, name);
    }

    /** Returns whether an image may hold a leftover called {@code name}, from a container that had a desktop driver. */
    public static boolean isDesktopDriver(String name) {
        return matches(DRIVER, name);
    }

    /** Returns whether {@code name} is a C library or its loader. */
    public static boolean isLibc(String name) {
        return matches(LIBC, name);
    }

    private static boolean matches(List<String> patterns, String name) {
        for (String pattern : patterns) {
            if (Glob.matches(pattern, name)) {
                return true;
            }
        }
        return false;
    }
}
