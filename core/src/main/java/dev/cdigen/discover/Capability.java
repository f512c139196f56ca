package dev.cdigen.discover;

/** A use of the GPU, for which some of the driver's files and nodes are needed. */
public enum Capability {
    /** CUDA and OpenCL. */
    COMPUTE,
    /** {@code nvidia-smi} and NVML. */
    UTILITY,
    /** Encoding, decoding and cameras. */
    VIDEO,
    /** OpenGL, EGL, Vulkan and OptiX. */
    GRAPHICS,
    /** Driving a screen. */
    DISPLAY
}
