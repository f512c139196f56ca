package dev.cdigen.internal.discover;

/**
 * The facts that decide whether a Jetson can use an image's compat driver. Its {@code libcuda} has no version in its
 * name.
 *
 * @param version the CUDA version of the board's driver, such as {@code 12.6}
 * @param orin whether the GPU is an Orin, for which images have a separate compat directory
 */
public record BoardCuda(String version, boolean orin) {}
