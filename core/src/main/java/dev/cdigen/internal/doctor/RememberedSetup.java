package dev.cdigen.internal.doctor;

import dev.cdigen.discover.DiscoverOptions;
import dev.cdigen.finding.CdiException;
import dev.cdigen.finding.Finding;
import dev.cdigen.finding.Option;
import dev.cdigen.generate.GenerateOptions;
import dev.cdigen.internal.engine.Installation;
import dev.cdigen.internal.host.HostPath;
import dev.cdigen.internal.host.VisibleHost;
import dev.cdigen.internal.setup.HostEngines;
import dev.cdigen.internal.setup.SetupRecord;
import dev.cdigen.internal.setup.SpecChoices;
import java.io.IOException;
import java.util.List;
import java.util.Optional;
import java.util.Set;

/**
 * What the host remembers of its set-up.
 *
 * @param record nothing if it was never set up, or the record cannot be used
 * @param faults why it cannot
 */
public record RememberedSetup(Optional<SetupRecord> record, List<Finding> faults) {
    public static final RememberedSetup NONE = new RememberedSetup(Optional.empty(), List.of());

    public static RememberedSetup read(VisibleHost host) throws IOException {
        try {
            return host.isSnapshot()
                    ? NONE
                    : new RememberedSetup(
                            host.attempt(() -> SetupRecord.read(host.tree())).flatMap(found -> found), List.of());
        } catch (CdiException damaged) {
            return new RememberedSetup(Optional.empty(), damaged.findings());
        }
    }

    /** Returns the remembered options with the {@code given} ones on top. Only the boot waits as was remembered. */
    public DiscoverOptions discovery(DiscoverOptions given) {
        SpecChoices onTop = SpecChoices.of(GenerateOptions.defaults().withDiscovery(given), Set.of(Option.PATIENCE));
        return record.map(known -> known.options().then(onTop).toOptions().discovery())
                .orElse(given);
    }

    /** Returns whether a refresh replaces the spec. */
    boolean rewrites(ExaminedSpec spec) {
        boolean isFurther = spec.directory().isPresent()
                && SetupRecord.isFurtherSpec(HostPath.of(spec.file().name()));
        return record.isPresent() && (spec.isMainGpuSpec() || isFurther);
    }

    /** Returns the engines that are found, and those that were named to setup, of which the host may show no trace. */
    public List<Installation> engines(VisibleHost host) throws IOException {
        return HostEngines.foundAnd(
                record.map(known -> known.choices().engines()).orElse(List.of()), host);
    }
}
