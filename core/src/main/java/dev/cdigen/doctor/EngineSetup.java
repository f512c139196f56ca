package dev.cdigen.doctor;

import dev.cdigen.containerd.Containerd;
import dev.cdigen.containerd.ContainerdSettings;
import dev.cdigen.containerd.internal.ContainerdChecks;
import dev.cdigen.finding.CdiException;
import dev.cdigen.finding.Code;
import dev.cdigen.finding.Finding;
import dev.cdigen.host.internal.HostPath;
import dev.cdigen.host.internal.Resolved;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

/** How the host's engines are configured: containerd, and any other that was named. */
final class EngineSetup {
    private static final String NVIDIA_RUNTIME = "nvidia-container-runtime";
    private static final List<String> DOCKER_DAEMONS = List.of("/usr/bin/dockerd", "/usr/sbin/dockerd");
    private static final List<String> KUBELET_TRACES =
            List.of("/var/lib/kubelet", "/etc/kubernetes", "/usr/bin/kubelet");

    private final Survey survey;
    private final List<Finding> findings = new ArrayList<>();
    private final List<Scan> scans = new ArrayList<>();
    private Optional<String> containerdConfig = Optional.empty();
    private List<String> nvidiaPrograms = List.of();
    private boolean nvidiaIsDefault;
    private boolean dockerHasNvidia;

    private EngineSetup(Survey survey) {
        this.survey = survey;
    }

    static EngineSetup read(Survey survey, Optional<Engine> engine, Optional<String> config) throws IOException {
        EngineSetup setup = new EngineSetup(survey);
        if (survey.isSnapshot()) {
            config.ifPresent(path -> setup.findings.add(Code.CHECK_SKIPPED.at(
                    "--config", "a snapshot never holds containerd's config", "run cdi doctor on the host itself")));
            return setup;
        }
        Optional<Engine> containerd = engine.filter(named -> named.kind() == Engine.Kind.CONTAINERD);
        if (engine.isPresent() && containerd.isEmpty()) {
            new OtherEngines(survey, setup.findings).scan(engine.get()).ifPresent(setup.scans::add);
        }
        if (engine.map(named -> named.kind() == Engine.Kind.DOCKER).orElse(true)) {
            Optional<Resolved> file = survey.peek(HostPath.of(OtherEngines.DAEMON_JSON))
                    .filter(found -> found.status().isFile());
            setup.dockerHasNvidia =
                    file.isPresent() && survey.text(file.get()).orElse("").contains(NVIDIA_RUNTIME + '"');
        }
        if (config.isPresent() || containerd.isPresent() || engine.isEmpty()) {
            setup.readContainerd(config, containerd);
        }
        return setup;
    }

    /** A node that has no spec and runs every pod under NVIDIA's runtime has no use for containerd's CDI. */
    List<Finding> findings(SpecSet specs) {
        boolean needsNoCdi = nvidiaIsDefault && specs.isEmpty();
        return findings.stream()
                .filter(finding -> !(needsNoCdi && finding.code().equals(Code.CONTAINERD_CDI_OFF.id())))
                .toList();
    }

    Optional<String> containerdConfig() {
        return containerdConfig;
    }

    /** Returns whether containerd has NVIDIA's runtime, which gives pods a GPU without any spec. */
    boolean hasNvidiaRuntime() {
        return !nvidiaPrograms.isEmpty();
    }

    /** Returns whether an engine has NVIDIA's runtime, other than a build such as {@code .cdi} that is tied to a mode. */
    boolean mayUseLists() {
        return dockerHasNvidia || nvidiaPrograms.stream().anyMatch(program -> program.endsWith(NVIDIA_RUNTIME));
    }

    List<Scan> scans() {
        return scans;
    }

    /** Returns a warning for each engine that does not look where the spec is. */
    List<Finding> unscanned(Subject subject) throws IOException {
        List<Finding> warnings = new ArrayList<>();
        for (Scan scan : scans) {
            scan.missed(subject, survey).ifPresent(warnings::add);
        }
        return warnings;
    }

    private void readContainerd(Optional<String> named, Optional<Engine> engine) throws IOException {
        HostPath config = survey.machine().requirePath("--config", named.orElse(ContainerdChecks.DEFAULT_CONFIG));
        if (named.isPresent() && survey.lacks(config)) {
            throw Code.OPTION_INVALID.refusal(
                    "--config",
                    config + " does not exist on the host",
                    "check the path; with --root, write it as that host sees it");
        }
        Optional<String> release =
                engine.filter(known -> known.isBetween("1.6.0", "3.0.0")).map(Engine::release);
        ContainerdChecks checks = ContainerdChecks.run(survey.machine(), config.toString(), release);
        boolean criOff = has(checks, Code.CONTAINERD_CRI_DISABLED);
        if (criOff && named.isEmpty() && engine.isEmpty() && servesOnlyDocker()) {
            return;
        }
        findings.addAll(checks.findings());
        if (survey.peek(config).isPresent() && !has(checks, Code.CONTAINERD_CONFIG_UNREADABLE)) {
            containerdConfig = Optional.of(config.toString());
        }
        if (!criOff) {
            checks.specDirectories()
                    .ifPresent(list -> scans.add(Scan.of("containerd", list, "cdi_spec_dirs in " + config)));
            if (containerdConfig.isPresent()) {
                settings(config, release).ifPresent(this::noteRuntimes);
            }
        }
    }

    private void noteRuntimes(ContainerdSettings settings) {
        List<ContainerdSettings.Handler> nvidia = settings.runtimes().stream()
                .filter(runtime -> runtime.binary().value().contains(NVIDIA_RUNTIME))
                .toList();
        nvidiaPrograms =
                nvidia.stream().map(runtime -> runtime.binary().value()).toList();
        nvidiaIsDefault = nvidia.stream()
                .anyMatch(runtime ->
                        runtime.name().equals(settings.defaultRuntime().value()));
    }

    private Optional<ContainerdSettings> settings(HostPath config, Optional<String> release) throws IOException {
        Containerd containerd = Containerd.on(survey.machine()).withConfig(config.toString());
        try {
            return Optional.of(
                    release.map(containerd::withRelease).orElse(containerd).show());
        } catch (CdiException alreadyAmongTheFindings) {
            return Optional.empty();
        }
    }

    /** Docker's packages ship a config with CRI turned off, which is as it should be without Kubernetes. */
    private boolean servesOnlyDocker() throws IOException {
        return hasAny(DOCKER_DAEMONS) && !hasAny(KUBELET_TRACES);
    }

    private boolean hasAny(List<String> paths) throws IOException {
        for (String path : paths) {
            if (survey.peek(HostPath.of(path)).isPresent()) {
                return true;
            }
        }
        return false;
    }

    private static boolean has(ContainerdChecks checks, Code code) {
        return checks.findings().stream().anyMatch(finding -> finding.code().equals(code.id()));
    }
}
