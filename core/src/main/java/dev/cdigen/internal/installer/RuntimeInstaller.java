package dev.cdigen.internal.installer;

import dev.cdigen.finding.CdiException;
import dev.cdigen.finding.Code;
import dev.cdigen.finding.Finding;
import dev.cdigen.finding.Job;
import dev.cdigen.finding.Option;
import dev.cdigen.finding.Severity;
import dev.cdigen.internal.collect.Lists;
import dev.cdigen.internal.discover.TegraLists;
import dev.cdigen.internal.edit.Entries;
import dev.cdigen.internal.edit.Write;
import dev.cdigen.internal.engine.Engine;
import dev.cdigen.internal.engine.EngineConfig;
import dev.cdigen.internal.engine.EngineConfig.OciRuntime;
import dev.cdigen.internal.engine.EngineRequest;
import dev.cdigen.internal.engine.Engines;
import dev.cdigen.internal.engine.GpusFlag;
import dev.cdigen.internal.engine.Installation;
import dev.cdigen.internal.engine.Kubelet;
import dev.cdigen.internal.engine.ProgramPath;
import dev.cdigen.internal.finding.Advice;
import dev.cdigen.internal.finding.Findings;
import dev.cdigen.internal.host.HostPath;
import dev.cdigen.internal.host.OverlayMachine;
import dev.cdigen.internal.host.VisibleHost;
import dev.cdigen.internal.oci.Catalog;
import dev.cdigen.internal.runtime.PodPolicy;
import dev.cdigen.internal.runtime.RuntimeProgram;
import dev.cdigen.internal.runtime.RuntimeSettings;
import dev.cdigen.internal.runtime.RuntimeTable;
import dev.cdigen.internal.toolkit.NvidiaRuntime;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.UnaryOperator;

/** Plans the runtime and the markers of {@code --gpus} for a host's engines. It edits none of their configs. */
public final class RuntimeInstaller {
    /** What to do about NVIDIA's programs, on a host that has them. */
    public enum Toolkit {
        /** Leaves them, or leaves them taken over. */
        AS_IT_IS,
        TAKE_OVER,
        GIVE_BACK,
        /** Deletes what a take-over kept of NVIDIA's packages. The host is then as one that never had them. */
        FORGET
    }

    /** CRI-O's packages keep their runtimes off the PATH. */
    private static final List<String> CRIO_RUNTIMES = List.of("/usr/libexec/crio/runc", "/usr/libexec/crio/crun");

    private final VisibleHost host;
    private final List<Installation> engines;
    private final ProgramFiles programs;
    private final Findings findings = new Findings();

    /** Where ours is to be, in the order of writing. */
    private final Set<HostPath> wanted = new LinkedHashSet<>();

    private final Set<Installation> toRestart = new LinkedHashSet<>();
    private final Toolkit toolkit;
    private final boolean isTakenOver;
    private final Optional<HostPath> runtime;

    /**
     * Decides which programs the host needs.
     *
     * @param more further paths at which the runtime is wanted
     */
    public RuntimeInstaller(VisibleHost host, List<Installation> engines, Toolkit toolkit, List<HostPath> more)
            throws IOException {
        this.host = host;
        this.engines = Lists.filter(engines, engine -> !engine.has(Engine.Trait.CONFINED));
        this.programs = new ProgramFiles(host, this.engines);
        boolean hasBackups = Lists.any(programs.own(), programs::hasBackup);
        List<HostPath> nvidias = programs.toolkit();
        this.toolkit = toolkit == Toolkit.GIVE_BACK && !hasBackups ? Toolkit.AS_IT_IS : toolkit;
        this.isTakenOver = hasBackups || !nvidias.isEmpty();
        boolean serves = this.toolkit == Toolkit.TAKE_OVER || (this.toolkit != Toolkit.GIVE_BACK && nvidias.isEmpty());
        this.runtime = serves && canInstall() ? Optional.of(choosePrograms(more)) : Optional.empty();
        if (!serves && !nvidias.isEmpty()) {
            findings.add(Code.TOOLKIT_IN_USE.at(
                    nvidias.get(0),
                    "NVIDIA's toolkit still serves --gpus and the runtime nvidia",
                    "you can replace it, which stops no container"
                            + Advice.asRoot(Job.SETUP.with(Option.SETUP_TAKE_OVER))));
        }
    }

    /** Returns the directory of the GPUs' spec, without which the runtime has nothing to give. */
    public static Optional<HostPath> findSpecDirectory(VisibleHost host, List<HostPath> more) throws IOException {
        Catalog specs = Catalog.read(host.machine(), Lists.concat(Catalog.USUAL_DIRECTORIES, more));
        return RuntimeTable.gpuSpecFile(specs, host.tree()).map(HostPath::parent);
    }

    /**
     * Returns what to ask of an engine. Where there is a toolkit, its users have defined the runtimes that they want.
     *
     * @param forPods whether the kubelet's engine is to have the handler; while there is no kubelet, any that could be
     */
    public EngineRequest request(Installation engine, HostPath specDirectory, boolean forPods) throws IOException {
        if (!Engines.servesPods(engine)) {
            return new EngineRequest(specDirectory, runtime, runtime.isPresent() && !isTakenOver);
        }
        return new EngineRequest(specDirectory, runtime, forPods && mayRunPods(engine));
    }

    /** Returns the host as it will be once the programs are there, for planning the configs that name them. */
    public VisibleHost after() {
        return wanted.isEmpty()
                ? host
                : new VisibleHost(new OverlayMachine(host.machine(), Map.of(), Set.copyOf(wanted)));
    }

    /**
     * Plans the writes. A finding that is an error means that they must not be made.
     *
     * @param podPolicy changes the installed program's policy
     */
    public RuntimeChange plan(HostPath specDirectory, UnaryOperator<PodPolicy> podPolicy) throws IOException {
        if (toolkit == Toolkit.GIVE_BACK) {
            return RuntimeRemoval.plan(host, engines, List.of(), RuntimeRemoval.Care.KEEP_CONTAINERS);
        }
        wanted.addAll(programs.own());
        if (wanted.isEmpty()) {
            return new RuntimeChange(Optional.empty(), List.of(), findings.toList(), List.of());
        }
        TableFile table = TableFile.in(specDirectory, host);
        Optional<RuntimeSettings> installed = programs.settings();
        PodPolicy pods =
                podPolicy.apply(installed.orElse(RuntimeSettings.DEFAULTS).pods());
        if (pods.served() && runtime.isPresent()) {
            for (Installation engine : Lists.filter(engines, each -> each.user().isEmpty() && mayRunPods(each))) {
                chooseRuncForPods(engine);
            }
        }
        List<Write> writes = new ArrayList<>(toolkit == Toolkit.TAKE_OVER ? planTakeOver(pods.trusted()) : List.of());
        for (HostPath path : wanted) {
            RuntimeSettings settings = settingsFor(path, installed);
            writes.add(programs.install(path, settings.withTable(table.path()).withPods(pods)));
        }
        if (toolkit == Toolkit.FORGET) {
            writes.addAll(new TakeOver(host, engines, programs).planForget());
        }
        for (HostPath directory : Catalog.USUAL_DIRECTORIES) {
            HostPath other = TableFile.in(directory, host).path();
            if (!other.equals(table.path())) {
                writes.add(new Entries(host.tree()).removal(other));
            }
        }
        return new RuntimeChange(Optional.of(table), writes, findings.toList(), List.copyOf(toRestart));
    }

    /** Returns the error for a take-over that reads only the stock lists, where images get CUDA itself from another. */
    public Optional<Finding> lostCudaList() throws IOException {
        HostPath list = HostPath.of(TegraLists.DIRECTORY).append("cuda.csv");
        if (toolkit != Toolkit.TAKE_OVER || programs.toolkit().isEmpty() || !programs.exists(list)) {
            return Optional.empty();
        }
        return Optional.of(Findings.withSeverity(
                Severity.ERROR,
                Code.RUNTIME_TAKEN_OVER.at(
                        list,
                        "JetPack 4's images would lose CUDA, which they get from this list",
                        "add " + Option.CSV_FILES.with(TegraLists.DIRECTORY) + " to keep every list")));
    }

    private boolean canInstall() throws IOException {
        boolean isBuilt = programs.processor().isPresent();
        if (isBuilt && !host.isNixos() && !programs.isReadOnly(programs.usualDirectory())) {
            return true;
        }
        Finding unsupported = Code.UNSUPPORTED.at(
                RuntimeProgram.RUNTIME,
                "cdigen's runtime cannot be installed, as "
                        + (isBuilt ? "this host's programs are read-only" : "it is only built for x86-64 and aarch64"),
                "on NixOS use cdigen's module, or else start containers with this" + Advice.BY_DEVICE);
        findings.add(toolkit == Toolkit.TAKE_OVER ? unsupported : Findings.softened(unsupported));
        return false;
    }

    /** Fills {@link #wanted}, and returns the runtime. A marker comes after the runc that acts on it. */
    private HostPath choosePrograms(List<HostPath> more) throws IOException {
        List<HostPath> runtimes = new ArrayList<>(present(ProgramFiles.RUNTIMES));
        runtimes.addAll(Lists.filter(Lists.concat(programs.named(), more), path -> !programs.exists(path)));
        Optional<HostPath> onPath = ProgramPath.USUAL.find(RuntimeProgram.RUNTIME, host);
        HostPath main = programs.entry(onPath.orElse(programs.usualDirectory().append(RuntimeProgram.RUNTIME)));
        if (onPath.isEmpty()) {
            runtimes.add(main);
        }
        List<HostPath> markers = new ArrayList<>(present(ProgramFiles.HOOKS));
        for (Installation engine : engines) {
            markers.addAll(chooseMarkers(engine));
        }
        // NVIDIA's hook runs its CLI, which therefore goes last.
        markers.sort(Comparator.comparing(path -> path.name().equals(RuntimeProgram.CLI)));
        wanted.addAll(Lists.concat(runtimes, markers));
        return main;
    }

    /** Returns the markers that an engine's {@code --gpus} needs, having added the runc that they need. */
    private List<HostPath> chooseMarkers(Installation engine) throws IOException {
        List<HostPath> markers = new ArrayList<>();
        for (GpusFlag.Marker marker : GpusFlag.markers(engine)) {
            Optional<HostPath> found = marker.path().find(marker.name(), host);
            boolean isForeign = found.isPresent() && !RuntimeProgram.isAt(found.get(), host);
            if (marker.name().equals(RuntimeProgram.CDI_HOOK)) {
                // NVIDIA's stays where it is, so this one is for when that has been removed.
                if (!isForeign || toolkit == Toolkit.TAKE_OVER) {
                    markers.addAll(Lists.filter(
                            marker.path().directories().stream()
                                    .limit(1)
                                    .map(first -> first.append(marker.name()))
                                    .toList(),
                            path -> !programs.exists(path) && engine.user().isEmpty()));
                }
            } else if ((isForeign && toolkit != Toolkit.TAKE_OVER) || !chooseRunc(engine, marker, isForeign)) {
                continue;
            } else {
                markers.add(
                        programs.entry(found.orElse(programs.usualDirectory().append(marker.name()))));
            }
            if (isForeign && marker.name().equals(RuntimeProgram.HOOK)) {
                GpusFlag.bypassingDefault(engine)
                        .ifPresent(finding -> findings.add(Findings.withSeverity(Severity.ERROR, finding)));
            }
            if (found.isEmpty() && marker.needsRestart()) {
                toRestart.add(engine);
            }
        }
        return markers;
    }

    /** Adds a runc before the real one on each path of an engine, and returns whether there is room for it. */
    private boolean chooseRunc(Installation engine, GpusFlag.Marker marker, boolean worksNow) throws IOException {
        RuncPlaces places = RuncPlaces.of(engine, programs, host);
        wanted.addAll(places.missing());
        // NVIDIA's CLI can stay until it is removed. Its hook cannot, since ours does not run that.
        Severity severity = !marker.needsRestart() ? Severity.NOTE : worksNow ? Severity.ERROR : Severity.WARNING;
        places.obstacle()
                .ifPresent(runc ->
                        findings.add(Findings.withSeverity(severity, GpusFlag.noRoomForRunc(engine, marker, runc))));
        return places.obstacle().isEmpty();
    }

    /**
     * Lets pods with no RuntimeClass reach the runtime, or says that they do not. Making it the default runtime would
     * always work, but every pod would then record its path, and no undo could remove it.
     */
    private void chooseRuncForPods(Installation engine) throws IOException {
        Optional<EngineConfig> config = engine.readable();
        if (config.filter(EngineConfig::defaultsToNvidias).isPresent()) {
            return;
        }
        RuncPlaces places = RuncPlaces.of(engine, programs, host);
        if (!GpusFlag.runcPaths(engine).isEmpty()
                && places.obstacle().isEmpty()
                && config.stream().allMatch(EngineConfig::defaultsToRuncOnPath)) {
            wanted.addAll(places.missing());
        } else {
            findings.add(Findings.withSeverity(
                    Severity.NOTE,
                    Code.POD_RUNTIME_MISSED.at(
                            engine.name(),
                            "its pods do not start through cdigen's runtime by default, so a node agent such as DCGM exporter gets no GPU",
                            "add this to the agent's spec" + GpuUsers.RUNTIME_CLASS)));
        }
    }

    private boolean mayRunPods(Installation engine) throws IOException {
        if (!Engines.servesPods(engine)) {
            return false;
        }
        Optional<Kubelet> kubelet = Kubelet.on(host);
        return kubelet.isEmpty() || kubelet.get().uses(engine);
    }

    private List<HostPath> present(List<String> names) throws IOException {
        return Lists.concat(programs.own(names), programs.foreign(names));
    }

    private List<Write> planTakeOver(boolean trustsPods) throws IOException {
        TakeOver takeOver = new TakeOver(host, engines, programs);
        List<HostPath> replaced =
                Lists.filter(wanted, path -> programs.exists(path) && !RuntimeProgram.isAt(path, host));
        if (!replaced.isEmpty() && !trustsPods) {
            GpuUsers.wouldLoseGpu(host).ifPresent(findings::add);
        } else if (!trustsPods && programs.own().isEmpty()) {
            // NVIDIA's programs have gone already, and a refusal would leave those pods with no runtime at all.
            GpuUsers.wouldLoseGpu(host).map(Findings::softened).ifPresent(findings::add);
        }
        for (HostPath file : takeOver.hookFiles()) {
            GpuUsers.ofHookFile(file, host).ifPresent(findings::add);
            findings.add(Code.RUNTIME_TAKEN_OVER.at(
                    file,
                    "this hook is set aside, so under podman and CRI-O NVIDIA_VISIBLE_DEVICES alone gives no GPU",
                    "give those containers the runtime "
                            + runtime.map(HostPath::toString).orElse("nvidia") + ", or start them with this"
                            + Advice.BY_DEVICE));
        }
        return takeOver.planBackups(replaced);
    }

    /** A copy keeps the runtime that it runs, and a new one takes that from NVIDIA's: containers are only known to it. */
    private RuntimeSettings settingsFor(HostPath path, Optional<RuntimeSettings> installed) throws IOException {
        Optional<RuntimeSettings> kept = programs.exists(path) ? programs.settingsOf(path) : installed;
        if (kept.isPresent()) {
            return kept.get();
        }
        List<String> usual = Lists.concat(
                RuntimeSettings.DEFAULTS.runtimes(),
                Lists.filter(CRIO_RUNTIMES, program -> programs.exists(HostPath.of(program))));
        RuntimeSettings nvidias = RuntimeSettings.DEFAULTS.withRuntimes(usual);
        try {
            nvidias = nvidias.following(NvidiaRuntime.read(host.tree(), path.toString()));
        } catch (CdiException notToml) {
            if (isTakenOver) {
                throw notToml;
            }
        }
        // Containers of a runtime that release 0.2.0 made plain run under that program.
        List<String> plain = Lists.flatMap(
                Lists.filter(engines, engine -> engine.user().isEmpty()),
                engine -> engine.runtimes().stream()
                        .filter(OciRuntime::isPlainUnderNvidiasName)
                        .map(each -> each.program().value())
                        .toList());
        return nvidias.withRuntimes(
                Lists.concat(plain, nvidias.runtimes()).stream().distinct().toList());
    }
}
