package dev.cdigen.doctor;

import dev.cdigen.containerd.Containerd;
import dev.cdigen.containerd.internal.ContainerdChecks;
import dev.cdigen.containerd.internal.ContainerdCode;
import dev.cdigen.finding.CdiException;
import dev.cdigen.finding.Finding;
import dev.cdigen.finding.internal.Code;
import dev.cdigen.finding.internal.CommonCode;
import dev.cdigen.host.internal.HostPath;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

/** How the host's engines are configured: containerd, and any other that was named. */
final class EngineSetup {
    private static final List<String> DOCKER_DAEMONS = List.of("/usr/bin/dockerd", "/usr/sbin/dockerd");
    private static final List<String> KUBELET_TRACES =
            List.of("/var/lib/kubelet", "/etc/kubernetes", "/usr/bin/kubelet");

    private final Survey survey;
    private final List<Finding> findings = new ArrayList<>();
    private final List<Scan> scans = new ArrayList<>();
    private Optional<String> containerdConfig = Optional.empty();
    private boolean nvidiaRuntime;

    private EngineSetup(Survey survey) {
        this.survey = survey;
    }

    static EngineSetup read(Survey survey, Optional<Engine> engine, Optional<String> config) throws IOException {
        EngineSetup setup = new EngineSetup(survey);
        if (survey.isSnapshot()) {
            config.ifPresent(path -> setup.findings.add(DoctorCode.CHECK_SKIPPED.at(
                    "--config", "a snapshot never holds containerd's config", "run cdi doctor on the host itself")));
            return setup;
        }
        Optional<Engine> containerd = engine.filter(named -> named.kind() == Engine.Kind.CONTAINERD);
        if (engine.isPresent() && containerd.isEmpty()) {
            new OtherEngines(survey, setup.findings).scan(engine.get()).ifPresent(setup.scans::add);
        }
        if (config.isPresent() || containerd.isPresent() || engine.isEmpty()) {
            setup.readContainerd(config, containerd);
        }
        return setup;
    }

    List<Finding> findings() {
        return findings;
    }

    Optional<String> containerdConfig() {
        return containerdConfig;
    }

    /** Returns whether containerd has NVIDIA's runtime, which gives pods a GPU without any spec. */
    boolean hasNvidiaRuntime() {
        return nvidiaRuntime;
    }

    List<HostPath> specDirectories() {
        return scans.stream().flatMap(scan -> scan.directories().stream()).toList();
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
            throw CommonCode.OPTION_INVALID.refusal(
                    "--config",
                    config + " does not exist on the host",
                    "check the path; with --root, write it as that host sees it");
        }
        Optional<String> release =
                engine.filter(known -> known.isBetween("1.6.0", "3.0.0")).map(Engine::release);
        ContainerdChecks checks = ContainerdChecks.run(survey.machine(), config.toString(), release);
        boolean criOff = has(checks, ContainerdCode.CONTAINERD_CRI_DISABLED);
        if (criOff && named.isEmpty() && engine.isEmpty() && servesOnlyDocker()) {
            return;
        }
        findings.addAll(checks.findings());
        if (survey.peek(config).isPresent() && !has(checks, ContainerdCode.CONTAINERD_CONFIG_UNREADABLE)) {
            containerdConfig = Optional.of(config.toString());
        }
        if (!criOff) {
            checks.specDirectories()
                    .ifPresent(list -> scans.add(Scan.of("containerd", list, "cdi_spec_dirs in " + config)));
            nvidiaRuntime = containerdConfig.isPresent() && definesNvidiaRuntime(config, release);
        }
    }

    private boolean definesNvidiaRuntime(HostPath config, Optional<String> release) throws IOException {
        Containerd containerd = Containerd.on(survey.machine()).withConfig(config.toString());
        try {
            return release.map(containerd::withRelease).orElse(containerd).show().runtimes().stream()
                    .anyMatch(runtime -> runtime.binary().value().contains("nvidia-container-runtime"));
        } catch (CdiException alreadyAmongTheFindings) {
            return false;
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
