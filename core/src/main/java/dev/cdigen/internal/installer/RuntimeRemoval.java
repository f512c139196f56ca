package dev.cdigen.internal.installer;

import dev.cdigen.finding.Code;
import dev.cdigen.finding.Finding;
import dev.cdigen.finding.Severity;
import dev.cdigen.internal.collect.Lists;
import dev.cdigen.internal.edit.Entries;
import dev.cdigen.internal.edit.HostFiles;
import dev.cdigen.internal.edit.Replacement;
import dev.cdigen.internal.edit.Write;
import dev.cdigen.internal.engine.Engine;
import dev.cdigen.internal.engine.EngineConfig;
import dev.cdigen.internal.engine.EngineConfig.OciRuntime;
import dev.cdigen.internal.engine.Engines;
import dev.cdigen.internal.engine.Installation;
import dev.cdigen.internal.finding.Findings;
import dev.cdigen.internal.finding.MarkedText;
import dev.cdigen.internal.host.HostPath;
import dev.cdigen.internal.host.OverlayMachine;
import dev.cdigen.internal.host.VisibleHost;
import dev.cdigen.internal.oci.Catalog;
import dev.cdigen.internal.runtime.RuntimeProgram;
import dev.cdigen.internal.toolkit.NvidiaRuntime;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.Stream;

/** Plans to give NVIDIA's programs back, and to delete ours unless a config or a container still needs them. */
public final class RuntimeRemoval {
    /** Shows that the package cdigen-toolkit is installed in place of NVIDIA's. */
    public static final HostPath TOOLKIT_PACKAGE_FILE = HostPath.of("/usr/lib/systemd/system/cdigen-toolkit.service");

    /** What must go on working. A config that names the runtime keeps it in any case. */
    public enum Care {
        /** For a rollback, which returns to how the host was a moment ago. */
        NONE,
        /** Each container can still be entered, stopped and started. */
        KEEP_CONTAINERS,
        /** That, and they still get a GPU, as they did before a take-over. */
        KEEP_GPUS
    }

    private RuntimeRemoval() {}

    /**
     * Plans what follows the undoing of the engines' configs.
     *
     * @param undone the writes that do that
     * @throws CdiException if that would take away what {@code care} keeps
     */
    public static RuntimeChange plan(VisibleHost host, List<Installation> all, List<Write> undone, Care care)
            throws IOException {
        List<Installation> engines = Lists.filter(all, engine -> !engine.has(Engine.Trait.CONFINED));
        ProgramFiles programs = new ProgramFiles(host, engines);
        List<HostPath> own = programs.own();
        List<HostPath> unreplaced = Lists.filter(own, path -> !programs.hasBackup(path));
        boolean leavesNoRuntime = !own.isEmpty() && unreplaced.equals(own);
        if (care != Care.NONE && leavesNoRuntime) {
            requireNoToolkitPackage(host);
        }
        VisibleHost after = after(undone, host);
        Optional<Finding> stays =
                Lists.present(engines, engine -> stillNamed(engine.on(after), unreplaced, programs)).stream()
                        .findFirst();
        if (stays.isPresent() && care == Care.KEEP_GPUS) {
            throw Code.ENGINE_EDIT_REFUSED.refusal(
                    MarkedText.of(stays.get()).location(),
                    "undoing the take-over would leave this runtime without a GPU, as NVIDIA's is no longer installed",
                    "install NVIDIA's toolkit first, or take the runtime out of this config");
        }
        List<HostPath> deleted = new ArrayList<>(stays.isPresent() ? List.of() : unreplaced);
        if (care != Care.NONE) {
            requireNoneStranded(host, engines, after, deleted);
        }
        // A marker goes before the runc that acts on it.
        Collections.reverse(deleted);
        Entries entries = new Entries(host.tree());
        List<Write> writes = new ArrayList<>(new TakeOver(host, engines, programs).planRestore());
        writes.addAll(Lists.map(deleted, entries::removal));
        Optional<TableFile> table = programs.settings().map(settings -> new TableFile(host, settings.table()));
        if (stays.isPresent()) {
            return new RuntimeChange(table, writes, List.of(stays.get()), List.of());
        }
        List<TableFile> tables = Lists.map(Catalog.USUAL_DIRECTORIES, directory -> TableFile.in(directory, host));
        for (HostPath path : Stream.concat(table.stream(), tables.stream())
                .map(TableFile::path)
                .distinct()
                .toList()) {
            writes.add(entries.removal(path));
        }
        List<Installation> toRestart = Lists.filter(
                engines,
                engine -> Engines.findsRuntimeItself(engine)
                        && !deleted.isEmpty()
                        && engine.runtimes().stream().anyMatch(runtime -> runs(runtime, deleted)));
        return new RuntimeChange(Optional.empty(), writes, List.of(), toRestart);
    }

    /** Refuses if the {@code undone} writes take away the name of a runtime that a container was created with. */
    static void requireNamesUnused(VisibleHost host, List<Installation> engines, List<Write> undone)
            throws IOException {
        requireNoneStranded(host, engines, after(undone, host), List.of());
    }

    /** With that package, and no backup of NVIDIA's programs, there is no toolkit to go back to. */
    private static void requireNoToolkitPackage(VisibleHost host) throws IOException {
        if (host.mayHave(TOOLKIT_PACKAGE_FILE)) {
            throw Code.ENGINE_EDIT_REFUSED.refusal(
                    "cdigen-toolkit",
                    "this package has replaced NVIDIA's toolkit, so an undo would leave every container without a GPU",
                    "install nvidia-container-toolkit in its place, and undo again");
        }
    }

    /** k3s drops a runtime whose program has gone, but does not start without its default. */
    private static Optional<Finding> stillNamed(Installation engine, List<HostPath> own, ProgramFiles programs)
            throws IOException {
        Optional<EngineConfig> config = engine.readable();
        for (OciRuntime runtime : config.map(EngineConfig::nvidiaRuntimes).orElse(List.of())) {
            Optional<HostPath> program =
                    config.orElseThrow().path().find(runtime.program().value(), engine.host());
            if (program.isPresent()
                    && own.contains(programs.entry(program.get()))
                    && (!Engines.findsRuntimeItself(engine)
                            || config.orElseThrow().isDefault(runtime))) {
                return Optional.of(Findings.withSeverity(
                        Severity.NOTE,
                        Code.EDIT_NOT_UNDONE.at(
                                runtime.program().location().orElse(engine.name()),
                                "cdigen's runtime stays at " + program.get() + ", as this names it",
                                "once no config does, undo again")));
            }
        }
        return Optional.empty();
    }

    private static void requireNoneStranded(
            VisibleHost host, List<Installation> engines, VisibleHost after, List<HostPath> deleted)
            throws IOException {
        Set<String> lost = new TreeSet<>();
        for (HostPath path : Lists.filter(deleted, each -> NvidiaRuntime.isProgram(each.name()))) {
            lost.addAll(List.of(path.toString(), path.name()));
        }
        Set<String> stranded = new TreeSet<>();
        Set<String> ofAnyEngine = new TreeSet<>(lost);
        for (Installation engine : engines) {
            Set<String> names = new TreeSet<>(lost);
            Lists.filter(engine.runtimes(), OciRuntime::isNvidias).forEach(runtime -> names.add(runtime.name()));
            engine.on(after).runtimes().forEach(runtime -> names.remove(runtime.name()));
            stranded.addAll(StoredContainers.using(names, engine));
            ofAnyEngine.addAll(names);
        }
        if (stranded.isEmpty() && !ofAnyEngine.isEmpty()) {
            RunningContainer.all(host).stream()
                    .filter(container -> ofAnyEngine.contains(container.runtime()))
                    .forEach(container -> stranded.add(container.name()));
        }
        if (!stranded.isEmpty()) {
            throw Code.RUNTIME_IN_USE.refusal(
                    RuntimeProgram.RUNTIME,
                    "these containers were created with this runtime, and could not be stopped or started without it: "
                            + String.join(", ", stranded),
                    "remove them, and undo again");
        }
    }

    private static boolean runs(OciRuntime runtime, List<HostPath> programs) {
        return runtime.isNvidias()
                && programs.contains(HostPath.ROOT.resolve(runtime.program().value()));
    }

    private static VisibleHost after(List<Write> undone, VisibleHost host) throws IOException {
        HostFiles files = new HostFiles(host.tree());
        Map<HostPath, Optional<String>> texts = new HashMap<>();
        for (Write write : undone) {
            if (write instanceof Replacement text && text.isNeeded()) {
                texts.put(files.realPath(HostPath.of(text.name())), Optional.ofNullable(text.after()));
            }
        }
        return new VisibleHost(new OverlayMachine(host.machine(), texts, Set.of()));
    }
}
