package dev.cdigen.internal.installer;

import dev.cdigen.finding.CdiException;
import dev.cdigen.finding.Code;
import dev.cdigen.finding.Finding;
import dev.cdigen.finding.Job;
import dev.cdigen.finding.Option;
import dev.cdigen.finding.Severity;
import dev.cdigen.internal.collect.Lists;
import dev.cdigen.internal.containerd.RuntimeRequest;
import dev.cdigen.internal.edit.Change;
import dev.cdigen.internal.edit.HostFiles;
import dev.cdigen.internal.edit.Write;
import dev.cdigen.internal.engine.Engine;
import dev.cdigen.internal.engine.EngineRequest;
import dev.cdigen.internal.engine.Engines;
import dev.cdigen.internal.engine.Installation;
import dev.cdigen.internal.engine.ProgramPath;
import dev.cdigen.internal.finding.Advice;
import dev.cdigen.internal.finding.Findings;
import dev.cdigen.internal.host.HostPath;
import dev.cdigen.internal.host.Machine;
import dev.cdigen.internal.host.VisibleHost;
import dev.cdigen.internal.runtime.RuntimeProgram;
import dev.cdigen.internal.runtime.RuntimeSettings;
import dev.cdigen.internal.toolkit.NvidiaRuntime;
import java.io.IOException;
import java.util.List;
import java.util.Optional;
import java.util.function.UnaryOperator;

/** Joins the runtime to the edits of one engine's config, for those who configure that without a whole set-up. */
public final class EngineSetup {
    private static final HostPath SETUP_RECORD = HostPath.of("/etc/cdigen/setup.json");

    private EngineSetup() {}

    /** Plans an engine's edits, after the runtime if the host has a spec for it to serve. */
    public static Change configure(Installation engine, HostPath specDirectory, boolean takeOver) throws IOException {
        VisibleHost host = engine.host();
        Optional<HostPath> specs = RuntimeInstaller.findSpecDirectory(host, List.of(specDirectory));
        if (takeOver && specs.isEmpty()) {
            throw new CdiException(List.of(Findings.withSeverity(
                    Severity.ERROR, noSpec(specDirectory, Job.SETUP.with(Option.SETUP_TAKE_OVER)))));
        }
        // The programs are root's, and a snap has its own.
        boolean isApart = engine.user().isPresent() || engine.has(Engine.Trait.CONFINED);
        if (specs.isEmpty() || (isApart && !takeOver)) {
            Optional<HostPath> installed = ProgramPath.USUAL.find(RuntimeProgram.RUNTIME, host);
            boolean isOurs = isApart && ProgramPath.USUAL.findsOurs(RuntimeProgram.RUNTIME, host);
            Change edits =
                    engine.configure(new EngineRequest(specDirectory, installed.filter(unused -> isOurs), isOurs));
            boolean lacksRuntime = !isApart && installed.isEmpty() && engine.has(Engine.Trait.RUNS_NVIDIA_HOOK);
            List<Finding> notes = lacksRuntime
                    ? List.of(Findings.withSeverity(Severity.NOTE, noSpec(specDirectory, Job.SETUP.mention())))
                    : List.of();
            return new Change(edits.transaction(), Lists.concat(edits.findings(), notes), edits.restart());
        }
        RuntimeInstaller installer = takeOver
                ? new RuntimeInstaller(host, withOthers(engine), RuntimeInstaller.Toolkit.TAKE_OVER, List.of())
                : new RuntimeInstaller(host, List.of(engine), RuntimeInstaller.Toolkit.AS_IT_IS, List.of());
        return checked(installer.plan(tableDirectory(specs.get(), host), UnaryOperator.identity()))
                .before(engine.on(installer.after()).configure(installer.request(engine, specDirectory, false)));
    }

    /**
     * Plans containerd's edits, after the runtime if they name a program of NVIDIA's that the host lacks.
     *
     * @param edits plans them on the host as it will then be
     */
    public static Change withRuntime(
            Installation containerd, RuntimeRequest request, Lists.Step<Machine, Change, IOException> edits)
            throws IOException {
        VisibleHost host = containerd.host();
        boolean isWanted =
                request.needsNvidiasRuntime() && NvidiaRuntime.isProgram(request.binary()) && !host.isNixos();
        Optional<HostPath> specs = isWanted ? RuntimeInstaller.findSpecDirectory(host, List.of()) : Optional.empty();
        if (specs.isEmpty()) {
            return edits.apply(host.machine());
        }
        RuntimeInstaller installer = new RuntimeInstaller(
                host, List.of(containerd), RuntimeInstaller.Toolkit.AS_IT_IS, List.of(HostPath.of(request.binary())));
        return checked(installer.plan(tableDirectory(specs.get(), host), UnaryOperator.identity()))
                .before(edits.apply(installer.after().machine()));
    }

    /** Follows the undoing of an engine's edits by that of the runtime, unless it belongs to a set-up. */
    public static Change remove(Installation engine, Change edits) throws IOException {
        VisibleHost host = engine.host();
        if (engine.user().isPresent()
                || new ProgramFiles(host, List.of(engine)).own().isEmpty()) {
            return edits;
        }
        List<Write> undone = edits.transaction().writes();
        if (host.mayHave(SETUP_RECORD)) {
            RuntimeRemoval.requireNamesUnused(host, List.of(engine), undone);
            return edits;
        }
        return RuntimeRemoval.plan(host, withOthers(engine), undone, RuntimeRemoval.Care.KEEP_CONTAINERS)
                .after(edits);
    }

    /** A reboot empties /run. Without a set-up, the unit that writes the spec again may be NVIDIA's, and write no table. */
    private static HostPath tableDirectory(HostPath specDirectory, VisibleHost host) throws IOException {
        boolean isLostAtBoot =
                new HostFiles(host.tree()).realPath(specDirectory).startsWith(HostPath.of("/run"));
        return isLostAtBoot && !host.mayHave(SETUP_RECORD)
                ? RuntimeSettings.DEFAULTS.table().parent()
                : specDirectory;
    }

    private static Finding noSpec(HostPath directory, String job) {
        return Code.SPEC_MISSING.at(
                directory,
                "no spec defines the GPUs, so cdigen's runtime is not installed",
                "set the host up" + Advice.asRoot(job));
    }

    private static List<Installation> withOthers(Installation engine) throws IOException {
        return Lists.concat(
                List.of(engine),
                Lists.filter(Engines.find(engine.host()), other -> !other.name().equals(engine.name())));
    }

    /** Throws for an error. That NVIDIA's toolkit stays is news only for a whole set-up. */
    private static RuntimeChange checked(RuntimeChange change) {
        Findings findings = new Findings();
        findings.addAll(Lists.filter(change.findings(), finding -> !Code.TOOLKIT_IN_USE.matches(finding)));
        findings.requireNoErrors();
        return new RuntimeChange(change.table(), change.programs(), findings.toList(), change.toRestart());
    }
}
