package dev.cdigen.internal.elf;

import dev.cdigen.spec.Hook;

/** The merge hook's program name and flags. {@code docs/merge-hook.md} explains them. */
public final class MergeHook {
    public static final String PROGRAM = "cdigen-hook";
    public static final String LIBRARIES = "--libraries";
    public static final String LIBRARIES_32 = "--libraries32";
    public static final String LINK = "--link";
    public static final String COMPAT = "--compat";
    public static final String DRIVER_VERSION = "--driver-version";
    public static final String CUDA_VERSION = "--cuda-version";
    public static final String LIMIT_GPUS = "--limit-gpus";
    public static final String KEEP_DEVICE_NODES = "--keep-device-nodes";

    private MergeHook() {}

    public static boolean isCalledBy(Hook hook) {
        return hook.path().endsWith("/" + PROGRAM);
    }
}
