package dev.cdigen.internal.plugin;

import dev.cdigen.internal.gpu.GpuResource;
import dev.cdigen.internal.host.GpuReport;
import dev.cdigen.kubelet.MigStrategy;
import java.util.List;
import java.util.Optional;

/**
 * How a node's GPUs become resources. The offer and the labels both follow it. The rules are those of
 * NVIDIA/k8s-device-plugin 0.20.0, in {@code internal/rm/device_map.go} and {@code internal/rm/rm.go}.
 *
 * @param replicas how many pods may share each GPU or MIG device
 */
public record OfferOptions(int replicas, MigStrategy migStrategy) {
    public static final OfferOptions DEFAULTS = new OfferOptions(1, MigStrategy.MIXED);

    public OfferOptions {
        if (replicas < 1) {
            throw new IllegalArgumentException("replicas must be 1 or more: " + replicas);
        }
    }

    /** Returns a MIG device's profile as resources and labels spell it: {@code 1g.10gb+me} is {@code 1g.10gb.me}. */
    static String profileName(GpuReport.Instance instance) {
        return instance.profile().replaceAll("[+,]", ".");
    }

    String resourceOf(GpuReport.Instance instance) {
        return migStrategy == MigStrategy.SINGLE ? GpuResource.NAME : GpuResource.MIG_PREFIX + profileName(instance);
    }

    /** Returns why the strategy would make one resource of devices that differ, if it would. */
    Optional<String> violation(List<GpuReport.Card> cards) {
        if (migStrategy == MigStrategy.MIXED || cards.stream().noneMatch(GpuReport.Card::migEnabled)) {
            return Optional.empty();
        }
        if (cards.stream().anyMatch(card -> card.instances().isEmpty())) {
            return Optional.of("not every GPU is divided");
        }
        List<String> profiles = cards.stream()
                .flatMap(card -> card.instances().stream())
                .map(GpuReport.Instance::profile)
                .distinct()
                .toList();
        return profiles.size() > 1
                ? Optional.of("the MIG devices have the profiles " + String.join(", ", profiles))
                : Optional.empty();
    }
}
