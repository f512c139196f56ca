package dev.cdigen.internal.setup;

import dev.cdigen.internal.edit.Change;
import dev.cdigen.internal.edit.Transaction;
import dev.cdigen.internal.edit.Write;
import dev.cdigen.internal.engine.Installation;
import dev.cdigen.internal.finding.Findings;
import dev.cdigen.internal.generate.PreparedStore;
import dev.cdigen.internal.host.HostPath;
import dev.cdigen.internal.host.Machine;
import dev.cdigen.internal.host.VisibleHost;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/** Plans to take a set-up back, in the reverse of its order. Whatever a kill leaves, planning again finishes. */
public final class UndoPlanner {
    private final VisibleHost host;
    private final Entries entries;
    private final OwnFiles own;
    private final Optional<SetupRecord> record;
    private final Findings findings = new Findings();

    private UndoPlanner(Machine machine) throws IOException {
        this.host = new VisibleHost(machine);
        this.entries = new Entries(host.tree());
        this.own = new OwnFiles(entries);
        this.record = SetupRecord.read(host.tree());
    }

    public static SetupChange plan(Machine machine) throws IOException {
        return new UndoPlanner(machine).plan();
    }

    private SetupChange plan() throws IOException {
        Transaction all = SetupPlanner.writing(List.of());
        List<Installation> edited = new ArrayList<>();
        for (String name : record.map(SetupRecord::editedEngines).orElse(List.of())) {
            Installation engine = HostEngines.named(name, host);
            Change removal = engine.remove();
            findings.addAll(removal.findings());
            all = all.then(removal.transaction());
            if (removal.transaction().isNeeded()) {
                edited.add(engine);
            }
        }
        for (String name : own.editedEngines()) {
            edited.add(HostEngines.named(name, host));
        }

        RivalSpecs rivals = new RivalSpecs(entries);
        Optional<String> store =
                record.flatMap(known -> known.options().toOptions().preparedDirectory());
        all = all.then(rivals.giveWay(record.map(SetupRecord::specFile), new PreparedStore(host.machine(), store)));
        if (record.isPresent()) {
            all = all.then(
                    SetupPlanner.writing(new SpecFiles(entries, record.get().specDirectory()).removeOthers()));
        }
        List<Write> last = new ArrayList<>(own.reversals(findings));
        last.add(entries.removal(SetupRecord.PATH));
        return new SetupChange(
                all.then(own.forgetting(last)).then(SetupPlanner.writing(rivals.forget())),
                findings.toList(),
                List.of(),
                Optional.empty(),
                services(edited),
                EngineRestarter.WayBack.NONE);
    }

    /** Stops the units that setup enabled, and runs whichever wrote the spec before, as a boot may have deleted that. One that is masked stays at rest. */
    private ServiceSteps services(List<Installation> edited) throws IOException {
        List<HostPath> written = own.written();
        List<String> ours = Stream.of(BootUnits.WATCHER, BootUnits.SERVICE, BootUnits.PLUGIN)
                .filter(unit -> written.contains(BootUnits.enabler(unit)))
                .toList();
        Optional<Systemd> systemd = Systemd.of(host);
        List<String> successors = new ArrayList<>();
        for (String unit : List.of(BootUnits.SERVICE, BootUnits.NVIDIAS)) {
            if (!written.isEmpty()
                    && !ours.contains(unit)
                    && host.peek(BootUnits.enabler(unit)).isPresent()
                    && systemd.isPresent()
                    && systemd.get().knows(unit)) {
                successors.add(unit);
            }
        }
        return ServiceSteps.plan(host, ours, successors, Restarts.after(edited, host));
    }
}
