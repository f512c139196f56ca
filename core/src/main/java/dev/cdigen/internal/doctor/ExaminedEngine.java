package dev.cdigen.internal.doctor;

import dev.cdigen.finding.CdiException;
import dev.cdigen.internal.collect.Lists;
import dev.cdigen.internal.engine.Engine;
import dev.cdigen.internal.engine.EngineConfig;
import dev.cdigen.internal.engine.HookFile;
import dev.cdigen.internal.engine.Installation;
import dev.cdigen.internal.engine.ProgramPath;
import dev.cdigen.internal.host.HostPath;
import dev.cdigen.internal.host.VisibleHost;
import dev.cdigen.internal.toolkit.NvidiaRuntime;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;

/**
 * An engine whose containers should get the GPU.
 *
 * @param config nothing if the engine cannot load it, or this user cannot read it
 */
public record ExaminedEngine(Installation installation, Optional<EngineConfig> config) {
    public static ExaminedEngine read(Installation installation) throws IOException {
        VisibleHost host = installation.host();
        try {
            return new ExaminedEngine(
                    installation, host.isSnapshot() ? Optional.empty() : host.attempt(() -> installation.read()));
        } catch (CdiException reportedByItsOwnCheck) {
            return new ExaminedEngine(installation, Optional.empty());
        }
    }

    /** Returns where it looks for the host's specs, if that is known and it reads any. */
    public Optional<List<HostPath>> specDirectories() {
        return config.filter(known -> installation.hasCdi() && !isConfined())
                .map(EngineConfig::absoluteSpecDirectories);
    }

    /** Returns whether it reads the specs in a directory, under whatever name. */
    public boolean reads(HostPath directory) throws IOException {
        return Lists.any(
                namesFor(directory),
                name -> installation.has(Engine.Trait.FOLLOWS_LINKED_SPEC_DIRS)
                        || !installation.host().isLink(name));
    }

    /** Returns those of its spec directories that lead to {@code directory}. */
    public List<HostPath> namesFor(HostPath directory) throws IOException {
        return installation.host().leadingTo(directory, specDirectories().orElse(List.of()));
    }

    public boolean isConfined() {
        return installation.has(Engine.Trait.CONFINED);
    }

    /** Returns its builds of NVIDIA's runtime whose settings can be read. */
    public List<NvidiaRuntime> nvidiaRuntimes() throws IOException {
        return readable(config.map(EngineConfig::nvidiaRuntimes).orElse(List.of()));
    }

    /**
     * Returns the build that its containers rely on: the default runtime, or else one that needs no spec. k3s adds a
     * handler for each build that it finds, wanted or not.
     */
    public Optional<NvidiaRuntime> mainNvidiaRuntime() throws IOException {
        List<EngineConfig.OciRuntime> asDefault = config.stream()
                .flatMap(known -> known.nvidiaRuntimes().stream().filter(known::isDefault))
                .toList();
        return (asDefault.isEmpty() ? nvidiaRuntimes() : readable(asDefault))
                .stream().min(Comparator.comparing(NvidiaRuntime::needsSpecs));
    }

    private List<NvidiaRuntime> readable(List<EngineConfig.OciRuntime> builds) throws IOException {
        List<NvidiaRuntime> runtimes = new ArrayList<>();
        for (EngineConfig.OciRuntime build : builds) {
            try {
                settingsOf(build).ifPresent(runtimes::add);
            } catch (CdiException reportedByItsOwnCheck) {
                // Skip it: NvidiaRuntimeSettings reports the invalid config.
            }
        }
        return runtimes;
    }

    /**
     * Returns the settings of one of NVIDIA's runtimes, unless it is cdigen's or this user cannot read them.
     *
     * @throws CdiException if they are not TOML
     */
    public Optional<NvidiaRuntime> settingsOf(EngineConfig.OciRuntime runtime) throws IOException {
        VisibleHost host = installation.host();
        String program = runtime.program().value();
        return config.orElseThrow().path().findsOurs(program, host)
                ? Optional.empty()
                : host.attempt(() -> NvidiaRuntime.read(host.tree(), program));
    }

    /** Returns whether its containers can get a GPU without any spec, by NVIDIA's runtime or hook, or in its own way. */
    public boolean needsNoSpec() throws IOException {
        Optional<NvidiaRuntime> runtime = mainNvidiaRuntime();
        if (runtime.isPresent() && !isConfined()) {
            return !runtime.get().needsSpecs();
        }
        return config.isPresent() && (installation.needsNoSpec(config.get()) || runsNvidiasHook());
    }

    /**
     * Returns its hook files, as far as this user can read them.
     *
     * @throws CdiException if it could not load one
     */
    public List<HookFile> hookFiles() throws IOException {
        return config.isEmpty()
                ? List.of()
                : installation
                        .host()
                        .attempt(() ->
                                HookFile.of(config.get(), installation.host().tree()))
                        .orElse(List.of());
    }

    private boolean runsNvidiasHook() throws IOException {
        VisibleHost host = installation.host();
        try {
            for (HookFile hook : hookFiles()) {
                if (hook.isNvidias()
                        && !ProgramPath.USUAL.lacks(hook.program(), host)
                        && !ProgramPath.USUAL.findsOurs(hook.program(), host)) {
                    return host.attempt(() -> NvidiaRuntime.read(host.tree(), hook.program()))
                            .filter(NvidiaRuntime::needsSpecs)
                            .isEmpty();
                }
            }
            return false;
        } catch (CdiException reportedByItsOwnCheck) {
            return false;
        }
    }

    @Override
    public String toString() {
        return installation.toString();
    }
}
