package dev.cdigen.generate;

/** A way to name devices. */
public enum DeviceNaming {
    /** {@code 0}, and {@code 2:1} for a MIG device. */
    INDEX,
    /** {@code gpu0}, and {@code mig2:1} for a MIG device. */
    TYPE_INDEX,
    /** {@code GPU-...} and {@code MIG-...}. */
    UUID
}
