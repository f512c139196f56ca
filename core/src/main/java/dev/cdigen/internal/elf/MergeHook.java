package dev.cdigen.internal.elf;

import dev.cdigen.spec.Hook;
import java.util.List;

/** The merge hook's program name and flags. {@code hook/options.c} explains them. */
public final class MergeHook {
    public static final String PROGRAM = "cdigen-hook";
    public static final String REQUIRED = "--required";
    public static final String DIRECTORY = "--directory";
    public static final String LIBRARIES = "--libraries";
    public static final String LIBRARIES_32 = "--libraries32";
    public static final String LINK = "--link";
    public static final String COMPAT = "--compat";
    public static final String DRIVER_VERSION = "--driver-version";
    public static final String CUDA_VERSION = "--cuda-version";
    public static final String LIMIT_GPUS = "--limit-gpus";
    public static final String KEEP_DEVICE_NODES = "--keep-device-nodes";

    /** The subdirectory of the libraries' whose content the hook shows at the container's root. */
    public static final String TREE = "files";

    private MergeHook() {}

    /** Returns the merge hook such that it lets a container start without the driver, and any other hook as it is. */
    public static Hook neverFailing(Hook hook) {
        if (!isCalledBy(hook)) {
            return hook;
        }
        List<String> args =
                hook.args().stream().filter(word -> !word.equals(REQUIRED)).toList();
        Hook lenient = Hook.of(hook.hookName(), hook.path(), args, hook.env());
        return hook.timeout().isPresent() ? lenient.withTimeout(hook.timeout().getAsLong()) : lenient;
    }

    public static boolean isCalledBy(Hook hook) {
        return hook.path().endsWith("/" + PROGRAM);
    }
}
