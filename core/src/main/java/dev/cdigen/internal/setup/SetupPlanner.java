package dev.cdigen.internal.setup;

import dev.cdigen.discover.DiscoverOptions;
import dev.cdigen.finding.CdiException;
import dev.cdigen.finding.Code;
import dev.cdigen.generate.GenerateOptions;
import dev.cdigen.internal.edit.Transaction;
import dev.cdigen.internal.edit.Write;
import dev.cdigen.internal.finding.Findings;
import dev.cdigen.internal.generate.HostSpec;
import dev.cdigen.internal.gpu.PciGpus;
import dev.cdigen.internal.host.HostPath;
import dev.cdigen.internal.host.Machine;
import dev.cdigen.internal.host.VisibleHost;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Set;

/**
 * Plans a whole set-up as one transaction. The order is such that the host works after every write, and after a reboot
 * at that point: what is kept for the undo, the record, the units, the spec, and only then the engines.
 */
public final class SetupPlanner {
    /** How long the boot unit waits for the driver, unless the operator says otherwise. */
    private static final SpecChoices BOOT_PATIENCE = SpecChoices.of(
            GenerateOptions.defaults().withDiscovery(DiscoverOptions.defaults().withPatience(Duration.ofSeconds(30))),
            Set.of());

    private final VisibleHost host;
    private final Entries entries;
    private final SetupRequest request;
    private final Findings findings = new Findings();
    private final Optional<SetupRecord> previous;
    private final SetupChoices choices;

    private SetupPlanner(Machine machine, SetupRequest request) throws IOException {
        this.host = new VisibleHost(machine);
        this.entries = new Entries(host.tree());
        this.request = request;
        this.previous = readPrevious(entries, request);
        this.choices = request.over(previous);
    }

    public static SetupChange plan(Machine machine, SetupRequest request) throws IOException {
        return new SetupPlanner(machine, request).plan();
    }

    private static Optional<SetupRecord> readPrevious(Entries entries, SetupRequest request) throws IOException {
        try {
            return SetupRecord.read(entries.files().tree());
        } catch (CdiException damaged) {
            if (request.reset()) {
                return readLastWritten(entries);
            }
            throw damaged;
        }
    }

    /** The undo record has a copy, which still knows what was edited and started. */
    private static Optional<SetupRecord> readLastWritten(Entries entries) throws IOException {
        Optional<String> copy = new OwnFiles(entries).lastWritten(SetupRecord.PATH);
        try {
            return copy.map(SetupRecordJson::read);
        } catch (CdiException laterRelease) {
            return Optional.empty();
        }
    }

    private SetupChange plan() throws IOException {
        requireSupported();
        HostEngines engines = HostEngines.of(host, choices);
        BootUnits boot = new BootUnits(host, request.program());
        EngineNeeds needs = new EngineNeeds(host, engines.all());
        HostPath directory = needs.directory(boot.canRun());
        SpecChoices picked = needs.pick(choices.spec(), findings);
        GenerateOptions options = picked.then(choices.spec()).toOptions();
        Machine machine = request.reading(host.machine(), choices);
        HostSpec made = HostSpec.make(machine, options);
        findings.addAll(made.findings());

        OwnFiles own = new OwnFiles(entries);
        EngineEdits edits = new EngineEdits(engines.edited(), directory, choices, previous);
        SpecFiles specs = new SpecFiles(entries, entries.files().realPath(directory));
        SetupRecord record = new SetupRecord(
                choices, picked.then(BOOT_PATIENCE), specs.directory(), expectedGpus(made), edits.editedEngines());
        own.put(SetupRecord.PATH, SetupRecordJson.write(record));
        List<String> running = boot.install(own, specs.main(), choices.kubernetes(), findings);
        List<String> retired = retirePlugin(own);
        RivalSpecs.Takeover rivals =
                new RivalSpecs(entries).makeWay(made.spec(), specs.main(), formerSpec(specs), findings);
        Transaction engineWrites = edits.transaction(own, findings);
        findings.addAll(engines.remarks(choices));
        findings.requireNoErrors();

        Transaction all = writing(rivals.keeping())
                .then(own.recorded())
                .then(writing(rivals.beforeSpec()))
                .then(specs.writeMain(made))
                .then(writing(rivals.afterSpec()))
                .then(writing(specs.writeOthers(machine, options, findings)))
                .then(writing(leaveFormerDirectory(specs)))
                .then(engineWrites);
        return new SetupChange(
                all,
                findings.toList(),
                engines.names(),
                Optional.of(new SetupChange.Placed(made.spec(), specs.main())),
                ServiceSteps.plan(host, retired, running, Restarts.after(edits.changed(), host)),
                engine -> stepBack(engine, edits));
    }

    /** A host that was set up before may have containers which rely on that, so only the one engine goes back. */
    private String stepBack(String engine, EngineEdits edits) throws IOException {
        Machine machine = host.machine();
        if (previous.isEmpty()) {
            UndoPlanner.plan(machine).apply(machine, () -> UndoPlanner.plan(machine));
            return ", so the whole set-up was undone";
        }
        Transaction back = edits.takingBack(HostEngines.named(engine, new VisibleHost(machine)));
        back.apply();
        return back.isNeeded() ? ", so its config was put back" : "";
    }

    private void requireSupported() throws IOException {
        if (host.isNixos()) {
            throw Code.UNSUPPORTED.refusal(
                    "/etc/NIXOS", "Nix generates this host's units and configs", "use cdigen's NixOS module");
        }
        choices.spec().requireWholePaths();
    }

    /** Even a damaged record shows that the spec in the usual place is setup's own. */
    private Optional<HostPath> formerSpec(SpecFiles specs) throws IOException {
        return entries.exists(SetupRecord.PATH)
                ? Optional.of(previous.map(SetupRecord::specFile).orElse(specs.main()))
                : Optional.empty();
    }

    /** The number never falls by itself, or a nightly run would silence the alarm for a GPU that has failed. */
    private int expectedGpus(HostSpec made) throws IOException {
        int before = previous.map(SetupRecord::gpus).orElse(0);
        return request.gpus()
                .orElse(Math.max(
                        before,
                        PciGpus.read(host)
                                .installedCount(made.inventory().gpus().size())));
    }

    private List<String> retirePlugin(OwnFiles own) throws IOException {
        if (choices.kubernetes()
                || previous.filter(record -> record.choices().kubernetes()).isEmpty()) {
            return List.of();
        }
        own.unlink(BootUnits.enabler(BootUnits.PLUGIN));
        return List.of(BootUnits.PLUGIN);
    }

    private List<Write> leaveFormerDirectory(SpecFiles now) throws IOException {
        Optional<SpecFiles> former = previous.map(record -> new SpecFiles(entries, record.specDirectory()))
                .filter(files -> !files.directory().equals(now.directory()));
        if (former.isEmpty()) {
            return List.of();
        }
        List<Write> writes = new ArrayList<>(former.get().removeOthers());
        writes.add(entries.removal(former.get().main()));
        return writes;
    }

    static Transaction writing(List<? extends Write> writes) throws IOException {
        return Transaction.of(SetupRecord.PATH.toString(), writes);
    }
}
