package dev.cdigen.containerd;

import dev.cdigen.finding.Finding;
import java.util.List;

/**
 * containerd settings as text, for a system that generates the config.
 *
 * @param text what to paste or save
 * @param findings notes on using it
 */
public record Snippet(String text, List<Finding> findings) {
    /** The forms of the text. Later releases may add more. */
    public enum Format {
        /** A config file with our keys alone. */
        TOML,
        /** A NixOS module, whose runtime is in CDI mode. */
        NIX,
        /** {@code containerdConfigPatches}, for a kind cluster's config. */
        KIND,
        /** A config template for k3s or RKE2. */
        K3S
    }

    public Snippet {
        findings = List.copyOf(findings);
    }
}
