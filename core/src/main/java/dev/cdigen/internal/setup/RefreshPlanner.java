package dev.cdigen.internal.setup;

import dev.cdigen.finding.Code;
import dev.cdigen.finding.Job;
import dev.cdigen.generate.GenerateOptions;
import dev.cdigen.internal.edit.Entries;
import dev.cdigen.internal.finding.Findings;
import dev.cdigen.internal.gpu.PciGpus;
import dev.cdigen.internal.host.HostPath;
import dev.cdigen.internal.host.Machine;
import dev.cdigen.internal.host.VisibleHost;
import dev.cdigen.internal.installer.RuntimeRenewal;
import dev.cdigen.internal.oci.Conflicts;
import dev.cdigen.internal.option.OptionValues;
import dev.cdigen.internal.state.SetupRecord;
import java.io.IOException;
import java.util.List;
import java.util.Optional;

/** Plans to write the specs again, with the runtime's table and program. On a host with no record, it picks as setup would. */
public final class RefreshPlanner {
    private RefreshPlanner() {}

    public static SetupChange plan(Machine local, OptionValues request) throws IOException {
        VisibleHost host = new VisibleHost(local);
        Entries entries = new Entries(host.tree());
        Findings findings = new Findings();
        Optional<SetupRecord> record = readRecord(entries);
        SetupChoices choices = SetupChoices.of(request, record, host.tree(), findings);
        OptionValues picked;
        HostPath directory;
        if (record.isPresent()) {
            picked = record.get().picked();
            directory = record.get().specDirectory();
        } else {
            EngineNeeds needs =
                    new EngineNeeds(host, HostEngines.of(host, choices).all());
            picked = needs.pick(choices.inForce(), findings);
            directory = entries.files().realPath(needs.directory(true));
        }

        GenerateOptions options = choices.generateOptions(picked);
        SpecFiles specs =
                SpecFiles.evenWithoutGpus(entries, directory, choices.withNvidiaSmi(local), options, findings);
        findings.addAll(Conflicts.check(entries.files().localEntry(specs.main()), specs.spec()));
        // A missing GPU is only a warning, so that the others are still offered.
        int present = PciGpus.read(host).healthyCount(specs.discoveredGpus());
        record.flatMap(known -> known.shortfall(present))
                .map(Findings::softened)
                .ifPresent(findings::add);
        findings.requireNoErrors();

        OwnSpecs own = new OwnSpecs(entries, Optional.of(directory));
        ConflictingSpecs.BackupWrites overwritten =
                new ConflictingSpecs(entries, own, findings).planBackupOfOverwritten(specs);
        // Checksums show an undo that the host is set up, so a host that never was gets none.
        boolean withChecksums = record.isPresent() || own.hasChecksums(directory);
        return new SetupChange(
                SetupPlanner.writing(overwritten.backups())
                        .then(specs.planWrites(own, overwritten, withChecksums, RuntimeRenewal.plan(host))),
                findings.toList(),
                Optional.of(new SetupChange.Offer(specs.spec(), specs.main(), List.of(), choices.kubernetes())),
                ServiceSteps.NONE,
                Rollback.NONE);
    }

    /** Returns the record or its copy, and refuses if a set-up has lost both. Nothing if there was no set-up. */
    private static Optional<SetupRecord> readRecord(Entries entries) throws IOException {
        Optional<SetupRecord> record = SetupRecord.read(entries.files().tree());
        if (record.isEmpty()) {
            record = SetupHistory.read(entries, false).lastWritten();
        }
        if (record.isEmpty() && BootUnits.hasDropIn(entries)) {
            throw Code.SETUP_RECORD_INVALID.refusal(
                    SetupRecord.PATH,
                    "this is gone and so is its copy, so it is not known which GPUs were kept back",
                    "run " + Job.SETUP.mention() + " with the options that the host should have");
        }
        return record;
    }
}
