package dev.cdigen.discover;

/** What a spec is for, and how its files are found. Later releases may add modes. */
public enum Mode {
    /** {@link #CSV} on a Jetson or when lists are named, {@link #WSL} under Windows, and otherwise {@link #NVML}. */
    AUTO,
    /** From the Tegra CSV lists. */
    CSV,
    /** From {@code /proc/driver/nvidia} and the host's library directories. */
    NVML,
    /** From the Windows driver that WSL2 shares. */
    WSL,
    /** Every GPU and the nodes that configure them, as {@code management.nvidia.com/gpu}. */
    MANAGEMENT,
    /** GPUDirect Storage, as {@code nvidia.com/gds}. */
    GDS,
    /** InfiniBand and RDMA, as {@code nvidia.com/mofed}. */
    MOFED,
    /** GDRCopy, as {@code nvidia.com/gdrcopy}. */
    GDRCOPY,
    /** NVSwitches, as {@code nvidia.com/nvswitch}. */
    NVSWITCH,
    /** IMEX channels, each by its number, as {@code nvidia.com/imex-channel}. */
    IMEX
}
