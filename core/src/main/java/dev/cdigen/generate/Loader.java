package dev.cdigen.generate;

/** How programs in a container find the driver's libraries. Later releases may add ways. */
public enum Loader {
    /** Each library is mounted by name where every loader looks. No hook runs, and the image's cache is untouched. */
    MOUNTS,
    /** NVIDIA's hooks make links and rebuild the image's cache, so that {@code ldconfig -p} lists the driver. */
    HOOKS,
    /** {@code LD_LIBRARY_PATH}, which replaces the image's own. Reaches images built with Nix, and runs no hook. */
    ENV,
    /**
     * A small hook merges the driver into the image's cache. Works with the most images and starts them fastest, but
     * needs files on the host, which {@code Generated.planWrite} writes.
     */
    MERGE
}
