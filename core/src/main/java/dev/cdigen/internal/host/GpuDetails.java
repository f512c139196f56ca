package dev.cdigen.internal.host;

import java.util.List;
import java.util.Map;
import java.util.Optional;

/**
 * All that {@code nvidia-smi} says of one GPU. A spec needs only the {@code card}, so a snapshot records no more.
 *
 * @param fields the text of each element of {@code nvidia-smi -q -x}, by its path below {@code <gpu>}
 * @param computeCapability such as {@code 9.0}; empty if unknown
 * @param nvLinks how many NVLinks lead to each GPU, in the order of their indices; empty if unknown
 */
public record GpuDetails(
        GpuReport.Card card, Map<String, String> fields, String computeCapability, List<Integer> nvLinks) {
    private static final String MIG_MODE = "mig_mode/current_mig";
    private static final String RECOVERY_ACTION = "gpu_recovery_action";
    private static final String RESET_REQUIRED = "gpu_reset_status/reset_required";

    /** Returns the details of a GPU about which {@code nvidia-smi} was not asked. */
    public static GpuDetails unknown(GpuReport.Card card) {
        return new GpuDetails(card, Map.of(), "", List.of());
    }

    /** Returns the key in {@link #fields} of an element below a {@code <mig_device>}. */
    static String migField(int index, String path) {
        return "mig_devices/" + index + "/" + path;
    }

    /** Returns whether the GPU can be divided; nothing if that is unknown. */
    public Optional<Boolean> migCapable() {
        return fields.isEmpty() ? Optional.empty() : Optional.of(field(MIG_MODE).matches("Enabled|Disabled"));
    }

    /** Returns whether the answers are error texts, as they are for a GPU that is lost or waits for a reset. */
    public boolean isGarbled() {
        return !field(MIG_MODE).matches("Enabled|Disabled|N/A|");
    }

    /** Returns the size of the GPU's memory in MiB, or -1. */
    public int memory() {
        return quantity("fb_memory_usage/total");
    }

    /** Returns the number in an element below an instance's {@code <mig_device>}, without its unit, or -1. */
    public int quantity(GpuReport.Instance instance, String path) {
        return quantity(migField(instance.index(), path));
    }

    public boolean isVirtual() {
        return field("gpu_virtualization_mode/virtualization_mode").equals("VGPU");
    }

    /**
     * Returns the GPU's place in an NVLink fabric, as {@code CLUSTER-UUID.CLIQUE-ID}. The conditions are those of
     * {@code IsFabricAttached} in the go-nvlib of NVIDIA/k8s-device-plugin 0.20.0.
     */
    public Optional<String> clique() {
        String cluster = field("fabric/clusterUuid");
        boolean attached = field("fabric/state").equals("Completed")
                && field("fabric/status").equals("Success")
                && !cluster.matches("[-0]*|N/A");
        return attached ? Optional.of(cluster + "." + field("fabric/cliqueId")) : Optional.empty();
    }

    /** Returns what the driver wants done before the GPU is used again, such as {@code Reset}. */
    public Optional<String> recoveryAction() {
        if (field(RECOVERY_ACTION).matches("(?i).*(reset|reboot|drain|recover).*")) {
            return Optional.of(field(RECOVERY_ACTION));
        }
        boolean resetRequired = field(RESET_REQUIRED).equals("Yes")
                || field("gpu_reset_status/drain_and_reset_recommended").equals("Yes")
                || field("remapped_rows/remapped_row_pending").equals("Yes");
        return resetRequired ? Optional.of("Reset") : Optional.empty();
    }

    /** Returns whether the driver says that no recovery of any kind is needed. Driver 570 can; 535 cannot. */
    public boolean needsNoRecovery() {
        return field(RECOVERY_ACTION).equals("None") && recoveryAction().isEmpty();
    }

    /** Returns whether the driver says at least that no reset is needed, as older ones do for memory errors. */
    public boolean needsNoReset() {
        return needsNoRecovery()
                || (field(RESET_REQUIRED).equals("No") && recoveryAction().isEmpty());
    }

    private int quantity(String path) {
        return GpuReport.number(field(path).split(" ", -1)[0]);
    }

    private String field(String path) {
        return fields.getOrDefault(path, "");
    }
}
