package dev.cdigen.internal.engine;

import dev.cdigen.finding.Code;
import dev.cdigen.finding.Finding;
import dev.cdigen.finding.Job;
import dev.cdigen.finding.Option;
import dev.cdigen.finding.Severity;
import dev.cdigen.generate.DeviceNaming;
import dev.cdigen.internal.collect.Lists;
import dev.cdigen.internal.containerd.Keys;
import dev.cdigen.internal.finding.Advice;
import dev.cdigen.internal.finding.Findings;
import dev.cdigen.internal.host.HostPath;
import dev.cdigen.internal.host.VisibleHost;
import dev.cdigen.internal.runtime.RuntimeProgram;
import dev.cdigen.internal.text.Quoted;
import dev.cdigen.internal.toolkit.NvidiaRuntime;
import dev.cdigen.spec.Spec;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

/**
 * What {@code --gpus} needs of a host. Docker offers it only if it finds one of NVIDIA's program names as it starts
 * ({@code daemon/devices_nvidia_linux.go} in moby 29.7.2), and ctr and nerdctl look for another at each run ({@code
 * contrib/nvidia/nvidia.go} in containerd 2.2.7). The hook that they then add is the request, which our runc takes.
 */
public final class GpusFlag {
    static final String KIND = "nvidia.com/gpu";

    /** From this release, ctr and nerdctl go through CDI. */
    private static final String CLIENTS_USE_CDI_SINCE = "2.3.0";

    /**
     * A program that is looked for.
     *
     * @param needsRestart whether it is the daemon that looks, as it starts
     */
    public record Marker(String name, ProgramPath path, boolean needsRestart) {}

    private GpusFlag() {}

    public static List<Marker> markers(Installation engine) throws IOException {
        List<Marker> markers = new ArrayList<>();
        if (engine.has(Engine.Trait.RUNS_NVIDIA_HOOK)) {
            ProgramPath path = engine.launch().path();
            if (goesThroughCdi(engine)) {
                markers.add(new Marker(RuntimeProgram.CDI_HOOK, path, true));
            }
            // A later Docker falls back on this one.
            if (!goesThroughCdi(engine)
                    || path.find(RuntimeProgram.HOOK, engine.host()).isPresent()) {
                markers.add(new Marker(RuntimeProgram.HOOK, path, true));
            }
        }
        if (engine.user().isEmpty()
                && !runcPaths(engine).isEmpty()
                && Lists.any(List.of("ctr", "nerdctl"), client -> needsMarker(client, engine.host()))) {
            markers.add(new Marker(RuntimeProgram.CLI, ProgramPath.USUAL, false));
        }
        return markers;
    }

    /** Returns where its shims look for runc, at each call. Docker uses the system's containerd, or starts its own. */
    public static List<ProgramPath> runcPaths(Installation engine) throws IOException {
        if (!engine.has(Engine.Trait.RUNS_NVIDIA_HOOK) && !engine.name().equals(ContainerdEngine.NAME)) {
            return List.of();
        }
        List<ProgramPath> paths = new ArrayList<>(List.of(engine.launch().path()));
        if (engine.has(Engine.Trait.RUNS_NVIDIA_HOOK) && engine.user().isEmpty()) {
            Installation containerd =
                    Installation.of(new ContainerdEngine(), engine.host(), engine.daemons(), Optional.empty());
            if (containerd.program().isPresent()) {
                paths.add(containerd.launch().path());
            }
        }
        return paths;
    }

    /** Returns the finding for a daemon that has no directory before that of the real runc. */
    public static Finding noRoomForRunc(Installation engine, Marker marker, HostPath runc) {
        return Code.DOCKER_GPUS_UNAVAILABLE.at(
                runc,
                (marker.needsRestart() ? "`docker run --gpus`" : "--gpus of ctr and nerdctl")
                        + " needs a runc of cdigen's before this one, and the PATH of " + engine.name()
                        + " has no free directory there",
                "move this runc to a later directory of that PATH, and set up again"
                        + Advice.asRoot(Job.SETUP.mention()));
    }

    /** Finds a default runtime of Docker's, such as crun, under which no program of ours sees the request. */
    public static Optional<Finding> bypassingDefault(Installation docker) throws IOException {
        return docker.readable()
                .filter(config -> !goesThroughCdi(docker) && !defaultReachesOurs(config))
                .map(EngineConfig::defaultRuntime)
                .map(name -> Code.DOCKER_GPUS_UNAVAILABLE.at(
                        name.location().orElse(docker.name()),
                        "without NVIDIA's hook, `docker run --gpus` fails under the default runtime "
                                + Quoted.of(name.value()),
                        "make runc or nvidia the default runtime"));
    }

    /** Setup points a plain runtime that has NVIDIA's name at ours. */
    private static boolean defaultReachesOurs(EngineConfig config) {
        return List.of(RuntimeProgram.RUNC, Keys.RUNC_SHIM)
                        .contains(config.defaultRuntime().value())
                || config.findDefault().stream()
                        .anyMatch(runtime -> runtime.isNvidias()
                                || runtime.isPlainUnderNvidiasName()
                                || runtime.program().value().equals(RuntimeProgram.RUNC));
    }

    /** Finds why {@code docker run --gpus} fails. Through CDI, a count stands for the names 0, 1 and so on. */
    static Optional<Finding> check(Installation docker, EngineConfig config, List<Spec> specs) throws IOException {
        VisibleHost host = docker.host();
        String fix = docker.configureAdvice() + ", and restart Docker";
        if (!docker.isBefore(Docker.GPUS_BY_CDI_SINCE) && !config.path().lacks(RuntimeProgram.CDI_HOOK, host)) {
            boolean hasIndex = specs.stream()
                    .flatMap(spec -> spec.devices().stream())
                    .anyMatch(device -> device.name().equals("0"));
            return hasIndex || !goesThroughCdi(docker) || !config.path().lacks(RuntimeProgram.HOOK, host)
                    ? Optional.empty()
                    : Optional.of(Code.DOCKER_GPUS_UNAVAILABLE.at(
                            docker.name(),
                            "`docker run --gpus 1` and Compose's count fail, as no spec has the device " + KIND + "=0",
                            "write the spec with " + Option.NAMING.with(DeviceNaming.INDEX)
                                    + ", or ask for all or by UUID"));
        }
        if (config.path().lacks(RuntimeProgram.HOOK, host)) {
            String name = goesThroughCdi(docker) ? RuntimeProgram.CDI_HOOK : RuntimeProgram.HOOK;
            Finding missing = Code.DOCKER_GPUS_UNAVAILABLE.at(
                    docker.name(),
                    "`docker run --gpus` fails, as no program named " + name + " is on the daemon's path",
                    NvidiaRuntime.isInstalled(host.tree()) ? docker.configureAdvice(Option.TAKE_OVER.mention()) : fix);
            // A host that serves --device alone is not at fault.
            return Optional.of(
                    docker.isBefore(Docker.GPUS_BY_CDI_SINCE)
                            ? Findings.withSeverity(Severity.NOTE, missing)
                            : missing);
        }
        if (!config.path().findsOurs(RuntimeProgram.HOOK, host)
                || config.defaultsToNvidias()
                || defaultIsOurs(config, host)) {
            return Optional.empty();
        }
        Optional<Finding> bypass = bypassingDefault(docker);
        if (bypass.isPresent()) {
            return bypass;
        }
        return Lists.first(
                        runcPaths(docker),
                        path -> !path.lacks(RuntimeProgram.RUNC, host) && !path.findsOurs(RuntimeProgram.RUNC, host))
                .map(path -> Code.DOCKER_GPUS_UNAVAILABLE.at(
                        docker.name(),
                        "`docker run --gpus` fails unless the runtime is nvidia, as the first runc on the daemon's path is"
                                + " not cdigen's",
                        docker.configureAdvice()));
    }

    /** The NixOS module names our runc as the default runtime, since nothing can precede the real one there. */
    private static boolean defaultIsOurs(EngineConfig config, VisibleHost host) throws IOException {
        return Lists.any(
                config.runtimes(),
                runtime -> config.isDefault(runtime)
                        && runtime.program().value().startsWith("/")
                        && config.path().findsOurs(runtime.program().value(), host));
    }

    private static boolean goesThroughCdi(Installation docker) {
        return docker.release().isPresent() && !docker.isBefore(Docker.GPUS_BY_CDI_SINCE);
    }

    private static boolean needsMarker(String client, VisibleHost host) throws IOException {
        Optional<HostPath> program = ProgramPath.USUAL.find(client, host);
        return program.isPresent()
                && host.machine()
                        .versionOutput(program.get())
                        .flatMap(InstalledRelease::firstIn)
                        .filter(release -> release.isAtLeast(CLIENTS_USE_CDI_SINCE))
                        .isEmpty();
    }
}
