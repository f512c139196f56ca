package dev.cdigen.cli;

import dev.cdigen.internal.plugin.OfferOptions;
import dev.cdigen.kubelet.MigStrategy;
import java.util.List;

/** The options that say how a node's GPUs become resources. The plugin and the labels must get the same ones. */
final class OfferFlags extends Flags {
    private static final int MAX_REPLICAS = 1000;

    private final Flag<Integer> replicas =
            add(Flag.number("--replicas N", "Let N pods share each GPU, with nothing to keep them apart. Default: 1."));

    private final Flag<MigStrategy> migStrategy = add(Flag.choice(
            "--mig-strategy NAME",
            "mixed (the default) makes a resource of each MIG profile; single offers the one profile as nvidia.com/gpu.",
            List.of(MigStrategy.values())));

    OfferFlags() {
        super("What is offered");
    }

    boolean isAnyGiven() {
        return replicas.isGiven() || migStrategy.isGiven();
    }

    OfferOptions options() {
        int shares = replicas.orElse(OfferOptions.DEFAULTS.replicas());
        if (shares < 1 || shares > MAX_REPLICAS) {
            throw new UsageException("--replicas takes a number from 1 to " + MAX_REPLICAS);
        }
        return new OfferOptions(shares, migStrategy.orElse(OfferOptions.DEFAULTS.migStrategy()));
    }
}
