package dev.cdigen;

import static java.util.Objects.requireNonNull;

import dev.cdigen.discover.DiscoverOptions;
import dev.cdigen.discover.internal.Discovery;
import dev.cdigen.discover.internal.Inventory;
import dev.cdigen.discover.internal.SnapshotMaker;
import dev.cdigen.finding.CdiException;
import dev.cdigen.finding.Finding;
import dev.cdigen.finding.internal.Findings;
import dev.cdigen.generate.GenerateOptions;
import dev.cdigen.generate.internal.OptionChecks;
import dev.cdigen.generate.internal.SpecGenerator;
import dev.cdigen.generate.internal.loader.DriverLoader;
import dev.cdigen.host.Host;
import dev.cdigen.host.internal.Machine;
import dev.cdigen.prepared.internal.PreparedStore;
import dev.cdigen.spec.Spec;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.List;

/**
 * The way in.
 *
 * <pre>{@code
 * Generated result = Cdi.generate(Host.local(), GenerateOptions.defaults());
 * result.planWrite(Path.of("/etc/cdi/nvidia.json")).apply();
 * }</pre>
 *
 * <p>The other jobs start the same way, from a {@link Host}:
 *
 * <ul>
 *   <li>{@link dev.cdigen.containerd.Containerd} edits, restores and explains containerd's config.
 *   <li>{@link dev.cdigen.doctor.Doctor} says why a container does not get its GPU.
 *   <li>{@link dev.cdigen.registry.Registry} reads spec directories, and applies devices to an OCI config.
 *   <li>{@link dev.cdigen.linker.Linker} predicts what a spec does to an image's libraries.
 *   <li>{@link dev.cdigen.kubernetes.NodeBundle} packs the driver for a kind node.
 * </ul>
 *
 * <p>Nothing in the library prints, exits or reads the environment, and all of its values but builders can be shared
 * between threads. Bad input throws {@link CdiException}, whose findings say where, what, and what to do.
 */
public final class Cdi {
    private Cdi() {}

    /**
     * Makes a spec for {@code host}. The same host and options give the same spec.
     *
     * @throws CdiException if an option or a list is wrong, or the spec would be incomplete;
     *     {@link CdiException#isTemporary} says whether the driver is only not ready yet
     */
    public static Generated generate(Host host, GenerateOptions options) throws IOException {
        OptionChecks.require(options);
        Inventory inventory = Discovery.run(host, options.discovery());
        Findings findings = new Findings();
        findings.addAll(inventory.findings());
        PreparedStore store = new PreparedStore(Machine.of(host), options.preparedDirectory());
        DriverLoader loader;
        try {
            loader = DriverLoader.of(inventory, options, store, findings);
        } catch (UncheckedIOException unreadableDriver) {
            throw requireNonNull(unreadableDriver.getCause());
        }
        Spec spec = SpecGenerator.generate(inventory, options, loader, findings);
        return new Generated(spec, findings.toList(), store, loader.hostFiles());
    }

    /**
     * Records what {@link #generate} reads from {@code host}, so that it can run elsewhere with no GPU and no root.
     *
     * @throws CdiException if the driver is absent or not ready, or a list is wrong, so that no snapshot is half-made
     */
    public static Scanned scan(Host host, DiscoverOptions options) throws IOException {
        SnapshotMaker maker = new SnapshotMaker(host, options);
        List<Finding> findings = maker.scan();
        return new Scanned(maker.text(), findings);
    }
}
