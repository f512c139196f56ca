package dev.cdigen.internal.doctor;

import dev.cdigen.discover.DiscoverOptions;
import dev.cdigen.finding.CdiException;
import dev.cdigen.finding.Finding;
import dev.cdigen.internal.collect.Lists;
import dev.cdigen.internal.discover.Kind;
import dev.cdigen.internal.discover.Sources;
import dev.cdigen.internal.engine.Engines;
import dev.cdigen.internal.engine.Installation;
import dev.cdigen.internal.finding.Findings;
import dev.cdigen.internal.host.HostPath;
import dev.cdigen.internal.host.VisibleHost;
import dev.cdigen.internal.option.Key;
import dev.cdigen.internal.option.OptionAccess;
import dev.cdigen.internal.option.OptionValues;
import dev.cdigen.internal.state.DefaultsFile;
import dev.cdigen.internal.state.SetupRecord;
import java.io.IOException;
import java.util.List;
import java.util.Optional;

/**
 * What the host holds of its set-up.
 *
 * @param record nothing if it was never set up, or the record cannot be used
 * @param options those that its boot unit writes the spec with
 * @param faults what is wrong with the record and the defaults file
 */
public record RememberedSetup(Optional<SetupRecord> record, OptionValues options, List<Finding> faults) {
    public static final RememberedSetup NONE = new RememberedSetup(Optional.empty(), OptionValues.NONE, List.of());

    public static RememberedSetup read(VisibleHost host) throws IOException {
        if (host.isSnapshot()) {
            return NONE;
        }
        Optional<SetupRecord> record;
        try {
            record = host.attempt(() -> SetupRecord.read(host.tree())).flatMap(found -> found);
        } catch (CdiException damaged) {
            return new RememberedSetup(Optional.empty(), OptionValues.NONE, damaged.findings());
        }
        if (record.isPresent()) {
            DefaultsFile file =
                    host.attempt(() -> DefaultsFile.read(host.tree())).orElse(DefaultsFile.NONE);
            return new RememberedSetup(record, record.get().options(file), file.findings());
        }
        // The boot unit then runs plain generation, which takes a few flags that setup does not.
        DefaultsFile file =
                host.attempt(() -> DefaultsFile.readWithoutSetup(host.tree())).orElse(DefaultsFile.NONE);
        return new RememberedSetup(record, file.options(), Lists.map(file.findings(), Findings::softened));
    }

    /**
     * Returns the host's options with the {@code given} ones on top. Only the boot waits as the host says. Of options for
     * a further spec, only where things are holds for the GPUs' spec too.
     */
    public DiscoverOptions discovery(DiscoverOptions given) {
        boolean forGpus = Sources.kind(given.mode()).equals(Kind.GPU);
        OptionValues onTop = OptionAccess.valuesOf(given).only(key -> forGpus || Key.LOCATIONS.contains(key));
        return OptionAccess.with(
                DiscoverOptions.defaults(),
                options.only(key -> !key.equals(Key.WAIT_TIMEOUT)).with(onTop));
    }

    /** Returns whether a refresh replaces the spec. */
    boolean rewrites(ExaminedSpec spec) {
        boolean isFurther = spec.directory().isPresent()
                && SetupRecord.isFurtherSpec(HostPath.of(spec.file().name()));
        return record.isPresent() && (spec.isMainGpuSpec() || isFurther);
    }

    /** Returns the engines that are found, and those that were named to setup, of which the host may show no trace. */
    public List<Installation> engines(VisibleHost host) throws IOException {
        return Engines.findAnd(
                record.map(known -> known.chosen().get(Key.ENGINES)).orElse(List.of()), host);
    }
}
