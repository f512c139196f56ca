package dev.cdigen.internal.discover;

import dev.cdigen.internal.host.AbsolutePath;
import dev.cdigen.internal.host.Glob;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * The driver libraries that are loaded only through a manifest in a known directory.
 *
 * <p>The directories are those of NVIDIA's toolkit 1.20.0, in {@code internal/discover/graphics.go}.
 */
public enum ManifestedLibrary {
    VULKAN("libGLX_nvidia.so.0", "vulkan/icd.d", "nvidia_icd*.json"),
    EGL("libEGL_nvidia.so.0", "glvnd/egl_vendor.d", "*nvidia*.json"),
    EGL_GBM("libnvidia-egl-gbm.so.1", "egl/egl_external_platform.d", "*nvidia_gbm.json"),
    EGL_WAYLAND("libnvidia-egl-wayland.so.1", "egl/egl_external_platform.d", "*nvidia_wayland.json"),
    EGL_WAYLAND2("libnvidia-egl-wayland2.so.1", "egl/egl_external_platform.d", "*nvidia_wayland2.json"),
    EGL_XCB("libnvidia-egl-xcb.so.1", "egl/egl_external_platform.d", "*nvidia_xcb.json"),
    EGL_XLIB("libnvidia-egl-xlib.so.1", "egl/egl_external_platform.d", "*nvidia_xlib.json"),
    OPENCL("libnvidia-opencl.so.1", "OpenCL/vendors", "nvidia.icd");

    private static final Map<String, ManifestedLibrary> BY_SONAME =
            Stream.of(values()).collect(Collectors.toUnmodifiableMap(ManifestedLibrary::soname, library -> library));

    private final String soname;
    private final String directory;
    private final String fileName;

    ManifestedLibrary(String soname, String directory, String fileName) {
        this.soname = soname;
        this.directory = directory;
        this.fileName = fileName;
    }

    public static Optional<ManifestedLibrary> named(String soname) {
        return Optional.ofNullable(BY_SONAME.get(soname));
    }

    public String soname() {
        return soname;
    }

    /** Returns the pattern of its manifest's path, below a directory such as {@code /usr/share}. */
    public String manifest() {
        return directory + "/" + fileName;
    }

    /** Returns whether {@code path} is where a loader would look for this library's manifest. */
    public boolean isLoadedBy(AbsolutePath<?> path) {
        return path.parent().toString().endsWith("/" + directory) && Glob.matches(fileName, path.name());
    }
}
