package dev.cdigen.generate;

/** How programs in a container find the driver's libraries. Later releases may add ways. */
public enum Loader {
    /** Each library is mounted by name where every loader looks. No hook runs, and the image's cache is untouched. */
    MOUNTS,
    /** NVIDIA's hooks make links and rebuild the image's cache, so that {@code ldconfig -p} lists the driver. */
    HOOKS,
    /** {@code LD_LIBRARY_PATH}, which replaces the image's own. The only way into most images built with Nix. */
    ENV
}
