package dev.cdigen.internal.setup;

import dev.cdigen.generate.GenerateOptions;
import dev.cdigen.internal.edit.Transaction;
import dev.cdigen.internal.finding.Findings;
import dev.cdigen.internal.generate.HostSpec;
import dev.cdigen.internal.gpu.PciGpus;
import dev.cdigen.internal.host.HostPath;
import dev.cdigen.internal.host.Machine;
import dev.cdigen.internal.host.VisibleHost;
import dev.cdigen.internal.oci.Conflicts;
import java.io.IOException;
import java.util.List;
import java.util.Optional;

/** Plans to write the specs again, and nothing else. On a host with no record, it picks as setup would. */
public final class RefreshPlanner {
    private RefreshPlanner() {}

    public static SetupChange plan(Machine local, SetupRequest request) throws IOException {
        VisibleHost host = new VisibleHost(local);
        Entries entries = new Entries(host.tree());
        Findings findings = new Findings();
        Optional<SetupRecord> record = SetupRecord.read(host.tree());
        SetupChoices choices = request.over(record);
        SpecChoices picked;
        HostPath directory;
        if (record.isPresent()) {
            picked = record.get().picked();
            directory = record.get().specDirectory();
        } else {
            EngineNeeds needs =
                    new EngineNeeds(host, HostEngines.of(host, choices).all());
            picked = needs.pick(choices.spec(), findings);
            directory = entries.files().realPath(needs.directory(true));
        }

        GenerateOptions options = picked.then(choices.spec()).toOptions();
        Machine machine = request.reading(local, choices);
        HostSpec made = HostSpec.make(machine, options);
        SpecFiles specs = new SpecFiles(entries, directory);
        findings.addAll(made.findings());
        findings.addAll(Conflicts.check(entries.files().localEntry(specs.main()), made.spec()));
        // The GPUs that are left are better than none.
        int present = PciGpus.read(host).healthyCount(made.inventory().gpus().size());
        record.flatMap(known -> known.shortfall(present))
                .map(Findings::softened)
                .ifPresent(findings::add);
        findings.requireNoErrors();

        Transaction all =
                specs.writeMain(made).then(SetupPlanner.writing(specs.writeOthers(machine, options, findings)));
        return new SetupChange(
                all,
                findings.toList(),
                List.of(),
                Optional.of(new SetupChange.Placed(made.spec(), specs.main())),
                ServiceSteps.NONE,
                EngineRestarter.WayBack.NONE);
    }
}
