package dev.cdigen.internal.setup;

import dev.cdigen.finding.Code;
import dev.cdigen.generate.GenerateOptions;
import dev.cdigen.internal.collect.Lists;
import dev.cdigen.internal.discover.GpuNumbers;
import dev.cdigen.internal.edit.Entries;
import dev.cdigen.internal.edit.Transaction;
import dev.cdigen.internal.edit.Write;
import dev.cdigen.internal.engine.EngineConfig.OciRuntime;
import dev.cdigen.internal.engine.Engines;
import dev.cdigen.internal.engine.Installation;
import dev.cdigen.internal.finding.Advice;
import dev.cdigen.internal.finding.Findings;
import dev.cdigen.internal.gpu.PciGpus;
import dev.cdigen.internal.host.HostPath;
import dev.cdigen.internal.host.Machine;
import dev.cdigen.internal.host.VisibleHost;
import dev.cdigen.internal.installer.GpuUsers;
import dev.cdigen.internal.installer.RuntimeChange;
import dev.cdigen.internal.installer.RuntimeInstaller;
import dev.cdigen.internal.option.Key;
import dev.cdigen.internal.option.OptionValues;
import dev.cdigen.internal.runtime.PodPolicy;
import dev.cdigen.internal.state.SetupRecord;
import dev.cdigen.internal.state.SetupRecordJson;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.Optional;

/**
 * Plans a whole set-up as one transaction. The order is such that the host works after every write, and after a reboot
 * at that point: the backups, the records, the units, the spec, the runtime, and only then the engines.
 */
public final class SetupPlanner {
    /** How long the boot unit waits for the driver, unless the operator says otherwise. */
    private static final Duration BOOT_TIMEOUT = Duration.ofSeconds(30);

    private final VisibleHost host;
    private final Entries entries;
    private final OptionValues request;
    private final Findings findings = new Findings();
    private final SetupHistory history;
    private final Optional<SetupRecord> previous;
    private final SetupChoices choices;

    private SetupPlanner(Machine machine, OptionValues request) throws IOException {
        this.host = new VisibleHost(machine);
        this.entries = new Entries(host.tree());
        this.request = request;
        this.history = SetupHistory.read(entries, request.get(Key.RESET));
        this.previous = history.merged();
        this.choices = SetupChoices.of(request, previous, host.tree(), findings);
    }

    public static SetupChange plan(Machine machine, OptionValues request) throws IOException {
        return new SetupPlanner(machine, request).plan();
    }

    private SetupChange plan() throws IOException {
        requireSupported();
        HostEngines engines = HostEngines.of(host, choices);
        BootUnits boot = new BootUnits(host, request.find(Key.LAUNCHER));
        EngineNeeds needs = new EngineNeeds(host, engines.all());
        HostPath directory = needs.directory(boot.canRun());
        OwnSpecs ownSpecs = new OwnSpecs(entries, previous.map(SetupRecord::specDirectory));
        DeviceNames names = new DeviceNames(host.machine(), ownSpecs);
        Optional<OptionValues> earlier =
                previous.filter(unused -> !request.get(Key.RESET)).map(SetupRecord::picked);
        OptionValues picked = needs.pick(choices.inForce(), findings)
                .with(names.pickNaming(earlier))
                .with(keptGpuOrder(earlier));
        GenerateOptions options = choices.generateOptions(picked);
        HostPath realDirectory = entries.files().realPath(directory);
        SpecFiles specs =
                new SpecFiles(entries, realDirectory, choices.withNvidiaSmi(host.machine()), options, findings);

        OwnFiles own = new OwnFiles(entries);
        RuntimeInstaller installer = new RuntimeInstaller(host, engines.all(), toolkit(), List.of());
        RuntimeChange runtime = installer.plan(realDirectory, this::podPolicy);
        findings.addAll(runtime.findings());
        if (choices.inForce().get(Key.CSV_FILES).isEmpty()) {
            installer.lostCudaList().ifPresent(findings::add);
        }
        GpuUsers.ofLegacyHook(host).ifPresent(findings::add);
        EngineEdits edits =
                new EngineEdits(engines.edited(), installer, choices.kubernetes(), previous, unwantedEdits(directory));
        SetupRecord record = new SetupRecord(
                choices.toRemember(),
                picked.with(gpuOrder(options)).with(Key.WAIT_TIMEOUT, BOOT_TIMEOUT),
                realDirectory,
                expectedGpus(specs),
                edits.editedEngines());
        own.put(SetupRecord.PATH, SetupRecordJson.write(record));
        List<String> wantedUnits = boot.install(own, specs.main(), choices.kubernetes(), findings);
        List<String> unwantedUnits = disablePlugin(own);

        ConflictingSpecs others = new ConflictingSpecs(entries, ownSpecs, findings);
        ConflictingSpecs.BackupWrites conflicts = others.planBackup(specs);
        findings.addAll(names.lost(others.replacedBy(specs), specs.all()));
        findings.addAll(own.findings());
        Transaction engineWrites = edits.transaction(own, findings);
        findings.addAll(engines.check(choices));
        findings.requireNoErrors();

        List<? extends Write> moved = ownSpecs.planRemovalOutside(realDirectory);
        Transaction all = writing(conflicts.backups())
                .then(own.recorded())
                .then(specs.planWrites(ownSpecs, conflicts, true, runtime))
                .then(writing(moved))
                .then(writing(moved.isEmpty() ? List.of() : runtime.tableAgain()))
                .then(engineWrites)
                .then(writing(unwantedUnits.isEmpty() ? List.of() : BootUnits.planMonitorCleanup(entries)));
        return new SetupChange(
                all,
                findings.toList(),
                Optional.of(new SetupChange.Offer(specs.spec(), specs.main(), engines.all(), choices.kubernetes())),
                ServiceSteps.plan(
                        host, unwantedUnits, wantedUnits, Restarts.after(toRestart(engines, edits, runtime), host)),
                engine -> rollBack(engine, edits));
    }

    /** Only the installed runtime remembers whether pods are trusted. */
    private PodPolicy podPolicy(PodPolicy installed) {
        boolean trusts = request.find(Key.TRUST_PODS).orElse(installed.trusted() && !request.get(Key.RESET));
        return new PodPolicy(choices.kubernetes(), trusts);
    }

    /** Kubernetes that is given as false counts as turned off, so that a handler that had to stay can go later. */
    private UnwantedEdits unwantedEdits(HostPath directory) {
        boolean had = history.hadKubernetes() || request.find(Key.KUBERNETES).isPresent();
        return new UnwantedEdits(directory, had && !choices.kubernetes(), findings);
    }

    private RuntimeInstaller.Toolkit toolkit() {
        if (request.get(Key.FORGET_TOOLKIT)) {
            return RuntimeInstaller.Toolkit.FORGET;
        }
        if (choices.takeOver()) {
            return RuntimeInstaller.Toolkit.TAKE_OVER;
        }
        return history.hadTakeOver() || request.isSet(Key.TAKE_OVER)
                ? RuntimeInstaller.Toolkit.GIVE_BACK
                : RuntimeInstaller.Toolkit.AS_IT_IS;
    }

    /** k3s needs no edit for its handler, only a start at which it finds the program. */
    private List<Installation> toRestart(HostEngines engines, EngineEdits edits, RuntimeChange runtime)
            throws IOException {
        List<Installation> changed = Lists.concat(edits.changed(), runtime.toRestart());
        return Lists.filter(
                engines.edited(),
                engine -> changed.contains(engine)
                        || (choices.kubernetes()
                                && Engines.findsRuntimeItself(engine)
                                && !runtime.programs().isEmpty()
                                && engine.runtimes().stream().noneMatch(OciRuntime::isNvidias)));
    }

    /** Undoes a first set-up. After a later one only the engine's config is restored, as containers may need the rest. */
    private Rollback.Outcome rollBack(String engine, EngineEdits edits) throws IOException {
        Machine machine = host.machine();
        if (previous.isEmpty()) {
            UndoPlanner.planRollback(machine).apply(machine, () -> UndoPlanner.planRollback(machine));
            return Rollback.Outcome.SETUP_UNDONE;
        }
        Transaction restore = edits.planRollback(HostEngines.named(engine, new VisibleHost(machine)));
        restore.apply();
        return restore.isNeeded() ? Rollback.Outcome.CONFIG_RESTORED : Rollback.Outcome.NOTHING_CHANGED;
    }

    private void requireSupported() throws IOException {
        if (host.isNixos()) {
            throw Code.UNSUPPORTED.refusal(
                    "/etc/NIXOS",
                    "Nix generates this host's units and configs",
                    "import cdigen's NixOS module, and turn it on" + Advice.paste("services.cdigen.enable = true;"));
        }
        choices.requireSameAtBoot();
    }

    /**
     * Returns the indices that the GPUs had so far, unless the operator has looked at the GPUs anew: by choosing others, or
     * by giving their count where none is kept back.
     */
    private OptionValues keptGpuOrder(Optional<OptionValues> earlier) {
        Optional<List<String>> chosen = request.find(Key.DEVICE_IDS);
        boolean anew =
                (chosen.isPresent() && !chosen.equals(choices.remembered().find(Key.DEVICE_IDS)))
                        || (request.isSet(Key.EXPECTED_GPUS)
                                && choices.inForce().get(Key.DEVICE_IDS).isEmpty());
        return earlier.filter(unused -> !anew).orElse(OptionValues.NONE).only(Key.GPU_ORDER::equals);
    }

    /** Returns the indices to record. One GPU that is not chosen by its ID cannot be taken for another. */
    private OptionValues gpuOrder(GenerateOptions options) throws IOException {
        List<String> order = GpuNumbers.toRecord(choices.withNvidiaSmi(host.machine()), options.discovery());
        boolean matters = order.size() > (options.discovery().deviceIds().isEmpty() ? 1 : 0);
        return matters ? OptionValues.NONE.with(Key.GPU_ORDER, order) : OptionValues.NONE;
    }

    /** Returns how many GPUs to expect. That never falls by itself, or a nightly run would hide a failed GPU. */
    private int expectedGpus(SpecFiles specs) throws IOException {
        int before = previous.map(SetupRecord::gpus).orElse(0);
        return request.find(Key.EXPECTED_GPUS)
                .orElse(Math.max(before, PciGpus.read(host).installedCount(specs.discoveredGpus())));
    }

    /** Disables the device plugin if it is no longer wanted, and returns the units to stop. */
    private List<String> disablePlugin(OwnFiles own) throws IOException {
        if (choices.kubernetes() || !history.hadKubernetes()) {
            return List.of();
        }
        own.unlink(BootUnits.enabler(BootUnits.PLUGIN));
        return List.of(BootUnits.PLUGIN, BootUnits.MONITOR);
    }

    static Transaction writing(List<? extends Write> writes) throws IOException {
        return Transaction.of(SetupRecord.PATH.toString(), writes);
    }
}
