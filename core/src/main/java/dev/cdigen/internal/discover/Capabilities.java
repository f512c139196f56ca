package dev.cdigen.internal.discover;

import static dev.cdigen.discover.Capability.COMPUTE;
import static dev.cdigen.discover.Capability.DISPLAY;
import static dev.cdigen.discover.Capability.GRAPHICS;
import static dev.cdigen.discover.Capability.UTILITY;
import static dev.cdigen.discover.Capability.VIDEO;

import dev.cdigen.discover.Capability;
import dev.cdigen.internal.collect.Lists;
import dev.cdigen.internal.host.AbsolutePath;
import dev.cdigen.internal.host.GlobSet;
import java.util.Collections;
import java.util.EnumSet;
import java.util.List;
import java.util.Set;

/**
 * Maps the driver's files and nodes to capabilities. A path that no rule matches is kept for every capability.
 *
 * <p>The names are those of NVIDIA's toolkit 1.20.0 ({@code internal/config/image/capabilities.go}). The rules extend
 * the desktop library lists in libnvidia-container's {@code src/nvc_info.c} with nodes, manifests and Jetson files.
 */
final class Capabilities {
    private record Rule(Set<Capability> capabilities, GlobSet patterns) {}

    /** The first rule with a pattern that fits the file's name, or one of its directories' names, decides. */
    private static final List<Rule> RULES = List.of(
            rule(
                    EnumSet.of(DISPLAY),
                    "weston* xorg xorg.conf.d nvidia_drv.so libglxserver_* fb[0-9]* libnvidia-kms.* libnvdc.* libtegrawfd.*"),
            rule(EnumSet.of(GRAPHICS, DISPLAY, VIDEO), "dri"),
            rule(
                    EnumSet.of(GRAPHICS, DISPLAY),
                    "libd3d12* nvidia-modeset gbm egl glvnd tegra-egl vulkan vulkansc nvidia_icd* nvidia_layers* nvoptix.bin libEGL* libGL* libVk* libvulkan* libnvoptix.* libnvidia-egl* libnvidia-gl* libnvidia-tls.* libnvidia-rtcore.* libnvidia-fbc.* libnvidia-ifr.* libnvidia-ngx.* libnvidia-present.* libnvidia-vksc* libnvidia-vulkan* libnvidia-wayland* libnvidia-gtk* libnvidia-cbl.*"),
            rule(
                    EnumSet.of(VIDEO),
                    "gstreamer-1.0 libgst* libv4l* v4l2-* libvdpau* libnvcuvid* libnvidia-encode.* libnvidia-opticalflow.* libnvargus* libnvcam* libnvmm* libnvomx* libnvtvmr* libnvv4l* libnvvideo* libtegrav4l2.*"),
            rule(
                    EnumSet.of(COMPUTE, VIDEO, GRAPHICS),
                    "nvidia-uvm* libnvidia-nvvm* libnvidia-ptxjitcompiler.* libnvidia-gpucomp.*"),
            rule(EnumSet.of(COMPUTE, GRAPHICS, DISPLAY), "libnvidia-allocator.*"),
            rule(
                    EnumSet.of(COMPUTE),
                    "OpenCL nvidia-mps nvidia-cuda-mps-* nvidia-imex* libcudadebugger.* libnvidia-opencl.* libnvidia-compiler.* libnvidia-pkcs11* libnvidia-tileiras.*"),
            rule(
                    EnumSet.of(UTILITY),
                    "nvidia-smi nvidia-debugdump nvidia-persistenced nvidia-fabricmanager libnvidia-ml.* libnvidia-cfg.* libnvidia-nscq.*"));

    private Capabilities() {}

    private static Rule rule(Set<Capability> capabilities, String patterns) {
        return new Rule(capabilities, GlobSet.of(patterns.split(" ", -1)));
    }

    static boolean serves(AbsolutePath<?> path, Set<Capability> wanted) {
        List<String> names = AbsolutePath.names(path.toString());
        return Lists.first(RULES, rule -> Lists.any(names, rule.patterns()::matches))
                .map(rule -> !Collections.disjoint(rule.capabilities(), wanted))
                .orElse(true);
    }
}
