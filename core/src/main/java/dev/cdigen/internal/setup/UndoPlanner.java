package dev.cdigen.internal.setup;

import dev.cdigen.finding.Code;
import dev.cdigen.finding.Job;
import dev.cdigen.internal.collect.Lists;
import dev.cdigen.internal.edit.Entries;
import dev.cdigen.internal.edit.Transaction;
import dev.cdigen.internal.edit.UndoJournal;
import dev.cdigen.internal.edit.Write;
import dev.cdigen.internal.engine.Engines;
import dev.cdigen.internal.finding.Advice;
import dev.cdigen.internal.finding.Findings;
import dev.cdigen.internal.generate.PreparedStore;
import dev.cdigen.internal.host.HostPath;
import dev.cdigen.internal.host.Machine;
import dev.cdigen.internal.host.VisibleHost;
import dev.cdigen.internal.installer.RuntimeChange;
import dev.cdigen.internal.installer.RuntimeRemoval;
import dev.cdigen.internal.option.Key;
import dev.cdigen.internal.state.DefaultsFile;
import dev.cdigen.internal.state.SetupRecord;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

/**
 * Plans to undo a set-up, in the reverse of its order. Planning again finishes whatever a kill leaves. If a record is
 * lost, the plan undoes what it can, and has an error for each thing that stays.
 */
public final class UndoPlanner {
    private static final HostPath PLUGIN_LINK = BootUnits.enabler(BootUnits.PLUGIN);

    private final VisibleHost host;
    private final Entries entries;
    private final OwnFiles own;
    private final SetupHistory history;
    private final Optional<SetupRecord> record;
    private final Findings findings = new Findings();

    private UndoPlanner(Machine machine) throws IOException {
        this.host = new VisibleHost(machine);
        this.entries = new Entries(host.tree());
        this.own = new OwnFiles(entries);
        // A damaged setup.json is refused only if the undo record has no copy to use in its place.
        SetupHistory usable = SetupHistory.read(entries, true);
        this.history = usable.lastWritten().isPresent() ? usable : SetupHistory.read(entries, false);
        this.record = history.merged();
    }

    public static SetupChange plan(Machine machine) throws IOException {
        UndoPlanner planner = new UndoPlanner(machine);
        return planner.plan(
                planner.history.hadTakeOver() ? RuntimeRemoval.Care.KEEP_GPUS : RuntimeRemoval.Care.KEEP_CONTAINERS);
    }

    /** Plans to undo a first set-up that has just been made. */
    static SetupChange planRollback(Machine machine) throws IOException {
        return new UndoPlanner(machine).plan(RuntimeRemoval.Care.NONE);
    }

    private SetupChange plan(RuntimeRemoval.Care care) throws IOException {
        SpecRestore specs =
                new SpecRestore(entries, new OwnSpecs(entries, record.map(SetupRecord::specDirectory)), findings);
        List<HostPath> written = own.written();
        boolean isSetUp = !written.isEmpty() || record.isPresent() || specs.isNeeded() || BootUnits.hasDropIn(entries);
        boolean undoRecordLost = isSetUp && (written.isEmpty() || history.isUndoRecordStale());
        if (undoRecordLost) {
            findings.add(Code.EDIT_NOT_UNDONE.at(
                    new UndoJournal(entries.files(), SetupRecord.PATH).path(),
                    "this record is missing or out of date, so the undo may be incomplete; cdigen's units are disabled",
                    "check the host" + Advice.asRoot(Job.DOCTOR.mention())));
        }

        EngineUndo engines = new EngineUndo(host, record, own.editedEngines(), findings);
        if (isSetUp) {
            engines.reportOtherEdits(undoRecordLost);
        }
        DefaultsFile defaults = DefaultsFile.read(host.tree());
        PreparedStore store = new PreparedStore(
                host.machine(), record.flatMap(known -> known.options(defaults).find(Key.PREPARED_DIRECTORY)));
        Transaction specWrites = specs.plan(store, undoRecordLost || engines.hasLostRecord());

        List<Write> last = new ArrayList<>();
        if (undoRecordLost) {
            last.addAll(BootUnits.planUnrecordedRemoval(entries, written, findings));
        } else if (isSetUp && entries.exists(PLUGIN_LINK) && !written.contains(PLUGIN_LINK)) {
            findings.add(Findings.softened(Code.EDIT_NOT_UNDONE.at(
                    BootUnits.PLUGIN,
                    "this stays enabled, as setup has no record of enabling it",
                    "disable it if it is not needed" + Advice.asRoot("systemctl disable --now " + BootUnits.PLUGIN))));
        }
        if (undoRecordLost || !entries.exists(PLUGIN_LINK) || written.contains(PLUGIN_LINK)) {
            last.addAll(BootUnits.planMonitorCleanup(entries));
        }
        List<Write> reversals = own.reversals(findings);
        Transaction configs =
                engines.transaction().then(SetupPlanner.writing(Lists.filter(reversals, own::isOfEngine)));
        RuntimeChange runtime = isSetUp
                ? RuntimeRemoval.plan(host, Lists.concat(Engines.find(host), engines.changed()), configs.writes(), care)
                : RuntimeChange.NONE;
        findings.addAll(runtime.findings());

        last.addAll(runtime.tableAgain());
        last.addAll(Lists.filter(reversals, write -> !own.isOfEngine(write)));
        last.add(entries.removal(SetupRecord.PATH));
        if (engines.hasEditsLeft() && written.contains(SetupRecord.PATH)) {
            own.keepCopyOfSetupRecord();
        }
        return new SetupChange(
                configs.then(SetupPlanner.writing(runtime.programs()))
                        .then(specWrites)
                        .then(own.forgetting(last))
                        .then(SetupPlanner.writing(specs.planCleanup())),
                findings.toList(),
                Optional.empty(),
                services(
                        isSetUp,
                        undoRecordLost,
                        Restarts.after(
                                Lists.concat(
                                        engines.changed(),
                                        Lists.filter(
                                                runtime.toRestart(),
                                                engine -> engines.changed().stream()
                                                        .noneMatch(other ->
                                                                other.name().equals(engine.name())))),
                                host)),
                Rollback.NONE);
    }

    /**
     * Plans to stop the units that setup enabled, and to run whichever unit wrote the spec before, since a reboot may
     * have deleted that spec. A masked unit is not started.
     */
    private ServiceSteps services(boolean isSetUp, boolean stopAll, Restarts restarts) throws IOException {
        List<HostPath> written = own.written();
        List<String> ours = Lists.filter(BootUnits.ALL, unit -> stopAll || written.contains(BootUnits.enabler(unit)));
        Optional<Systemd> systemd = Systemd.of(host);
        List<String> successors = new ArrayList<>();
        for (String unit : List.of(BootUnits.SERVICE, BootUnits.NVIDIA_REFRESH)) {
            if (isSetUp
                    && !ours.contains(unit)
                    && host.peek(BootUnits.enabler(unit)).isPresent()
                    && systemd.isPresent()
                    && systemd.get().isLoaded(unit)) {
                successors.add(unit);
            }
        }
        // systemd would stop the monitor too, but not before its files are removed.
        List<String> stopping = ours.contains(BootUnits.PLUGIN) ? Lists.concat(ours, List.of(BootUnits.MONITOR)) : ours;
        return ServiceSteps.plan(host, stopping, successors, restarts);
    }
}
