package dev.cdigen.internal.generate;

import dev.cdigen.finding.CdiException;
import dev.cdigen.finding.Finding;
import dev.cdigen.generate.GenerateOptions;
import dev.cdigen.internal.discover.Discovery;
import dev.cdigen.internal.discover.Inventory;
import dev.cdigen.internal.finding.Findings;
import dev.cdigen.internal.host.Machine;
import dev.cdigen.spec.Spec;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.List;
import java.util.Objects;
import java.util.Optional;

/**
 * A generated spec, with its inventory and the files that it needs on the host.
 *
 * @param findings warnings and notes
 * @param store where its {@code hostFiles} belong
 */
public record HostSpec(
        Spec spec,
        Inventory inventory,
        List<Finding> findings,
        PreparedStore store,
        Optional<PreparedDirectory> hostFiles) {

    /**
     * Reads the host, and writes nothing.
     *
     * @throws CdiException if an option or a list is wrong, or the spec would be incomplete
     */
    public static HostSpec make(Machine host, GenerateOptions options) throws IOException {
        OptionChecks.require(options);
        Inventory inventory = Discovery.run(host, options.discovery());
        Findings findings = new Findings();
        findings.addAll(inventory.findings());
        PreparedStore store = new PreparedStore(host, options.preparedDirectory());
        DriverLoader loader;
        try {
            loader = DriverLoader.of(inventory, options, store, findings);
        } catch (UncheckedIOException unreadableDriver) {
            throw Objects.requireNonNull(unreadableDriver.getCause());
        }
        Spec spec = new SpecGenerator(inventory, options, loader, findings).generate();
        return new HostSpec(spec, inventory, findings.toList(), store, loader.hostFiles());
    }
}
