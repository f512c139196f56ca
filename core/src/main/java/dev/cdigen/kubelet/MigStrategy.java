package dev.cdigen.kubelet;

/** The resource names under which pods ask for MIG devices. NVIDIA's device plugin has the same strategies. */
public enum MigStrategy {
    /** Undivided GPUs are {@code nvidia.com/gpu}, and each profile has a name such as {@code nvidia.com/mig-1g.10gb}. */
    MIXED,

    /** MIG devices are {@code nvidia.com/gpu}. If any GPU is in MIG mode, all must be divided, into one profile. */
    SINGLE
}
