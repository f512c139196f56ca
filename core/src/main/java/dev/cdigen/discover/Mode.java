package dev.cdigen.discover;

/** How the driver's files are found. Later releases may add modes. */
public enum Mode {
    /** {@link #CSV} on a Jetson or when lists are named, otherwise {@link #NVML}. */
    AUTO,
    /** From the Tegra CSV lists. */
    CSV,
    /** From {@code /proc/driver/nvidia} and the host's library directories. */
    NVML
}
