package dev.cdigen.internal.engine;

import dev.cdigen.engine.Setting;
import dev.cdigen.finding.Code;
import dev.cdigen.finding.Finding;
import dev.cdigen.finding.Option;
import dev.cdigen.finding.Severity;
import dev.cdigen.internal.collect.Lists;
import dev.cdigen.internal.discover.DriverFile.Trait;
import dev.cdigen.internal.edit.Change;
import dev.cdigen.internal.edit.Edits;
import dev.cdigen.internal.engine.EngineConfig.OciRuntime;
import dev.cdigen.internal.finding.Findings;
import dev.cdigen.internal.host.HostPath;
import dev.cdigen.internal.host.VisibleHost;
import dev.cdigen.internal.text.ReleaseNumber;
import dev.cdigen.internal.text.SyntaxException;
import dev.cdigen.spec.CdiVersion;
import dev.cdigen.spec.Spec;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.EnumSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;

/**
 * Docker's daemon: the system's, a user's rootless one, or the snap. The facts are from moby 25.0 to 29.7.2: {@code
 * daemon/config/config.go} for keys and flags, {@code contrib/dockerd-rootless.sh} for rootless, and each release's
 * module file for the CDI versions.
 */
final class Docker implements Engine {
    /** From this release {@code --gpus} goes through CDI, links are followed, and rootless has spec directories. */
    static final String GPUS_BY_CDI_SINCE = "29.2.0";

    private static final HostPath CONFIG = HostPath.of("/etc/docker/daemon.json");
    private static final HostPath SOCKET = HostPath.of("/run/docker.sock");
    private static final String VALIDATES_SINCE = "23.0.0";

    private static final Facts FACTS = new Facts(
            "docker",
            "dockerd",
            ProgramPath.USUAL.plus(DockerSnap.FILES.append("bin")),
            List.of("docker-ce", "docker.io", "moby-engine", "docker-engine", "docker"),
            Optional.of(".config/systemd/user/docker.service"),
            CdiReleases.from("25.0.0", CdiVersion.V0_6_0)
                    // The long-lived branch got a newer library than 26 has.
                    .then("25.0.17", CdiVersion.V0_8_0)
                    .then("26.0.0", CdiVersion.V0_6_0)
                    .then("26.1.0", CdiVersion.V0_7_0)
                    .then("27.4.0", CdiVersion.V0_8_0)
                    .then("28.1.0", CdiVersion.V1_0_0)
                    .then("29.2.0", CdiVersion.V1_1_0));

    @Override
    public Facts facts() {
        return FACTS;
    }

    /** A config can outlive its package. So it counts alone only on a partial copy of a host, known by having no shell. */
    @Override
    public boolean isInUse(Installation installation) throws IOException {
        VisibleHost host = installation.host();
        return installation.program().isPresent()
                || installation.daemon().isPresent()
                || (host.peek(CONFIG).isPresent() && !host.mayHave(HostPath.of("/bin/sh")));
    }

    @Override
    public Set<Trait> traits(Installation installation) {
        Set<Trait> traits = EnumSet.of(DockerSnap.is(installation) ? Trait.CONFINED : Trait.RUNS_NVIDIA_HOOK);
        if (installation.release().isPresent() && !installation.isBefore(GPUS_BY_CDI_SINCE)) {
            traits.add(Trait.FOLLOWS_LINKED_SPEC_DIRS);
        }
        return traits;
    }

    @Override
    public String service(Installation installation) {
        return DockerSnap.is(installation) ? "snap.docker.dockerd" : FACTS.name();
    }

    /** The snap names its config by its revision, which changes at each upgrade. */
    @Override
    public Layout layout(Installation installation) throws IOException {
        Launch launch = installation.launch();
        HostPath usual = installation
                .user()
                .map(user -> user.home()
                        .resolve(launch.environment().getOrDefault("XDG_CONFIG_HOME", ".config"))
                        .append("docker/daemon.json"))
                .orElse(CONFIG);
        HostPath own = DockerSnap.is(installation)
                ? DockerSnap.CONFIG
                : launch.file("config-file").orElse(usual);
        return new Layout(installation.config().orElse(own), List.of(installation.service()));
    }

    @Override
    public Optional<HostPath> socket(Installation installation) throws IOException {
        List<String> hosts = new ArrayList<>(installation.launch().values("host", "H"));
        hosts.addAll(file(installation).texts("hosts"));
        HostPath usual = installation
                .user()
                .map(user -> HostPath.of("/run/user/" + user.uid() + "/docker.sock"))
                .orElse(SOCKET);
        // With fd://, systemd listens for it.
        boolean hasUsual = hosts.isEmpty() || hosts.stream().anyMatch(host -> host.matches("fd://.*|unix://"));
        return Lists.first(hosts, host -> host.startsWith("unix:///"))
                .map(Kubelet::socketAt)
                .or(() -> Optional.of(usual).filter(unused -> hasUsual));
    }

    @Override
    public Optional<LiveSettings> ask(Installation installation, Path socket) throws IOException, SyntaxException {
        return Optional.of(LiveSettings.ofDocker(socket));
    }

    @Override
    public EngineConfig read(Installation installation) throws IOException {
        return file(installation).read();
    }

    @Override
    public List<Finding> check(Installation installation, Map<String, Spec> specs) throws IOException {
        DaemonJson file = file(installation);
        EngineConfig config = file.read();
        List<Finding> findings = new ArrayList<>(startFaults(installation, file, config));
        cdiOff(installation, config, file.path()).ifPresent(findings::add);
        if (installation.user().isPresent()
                && installation.release().filter(Docker::hidesSpecsFromRootless).isPresent()) {
            findings.add(Code.SPEC_DIR_UNSCANNED.at(
                    installation.name(),
                    installation + " sees /etc/cdi and /var/run/cdi only as links, and skips them",
                    "upgrade to Docker 27.4 or later, or keep the spec outside /etc and /run"));
        }
        findings.addAll(
                DockerSnap.is(installation)
                        ? DockerSnap.check(installation, config)
                        : RuntimePrograms.check(installation, config));
        findings.addAll(DockerRestartPolicies.check(installation));
        List<Spec> ofGpus = Lists.filter(specs.values(), spec -> spec.kind().equals(GpusFlag.KIND));
        if (!ofGpus.isEmpty()) {
            GpusFlag.check(installation, config, ofGpus).ifPresent(findings::add);
        }
        return findings;
    }

    @Override
    public Change configure(Installation installation, EngineRequest request) throws IOException {
        Edits files = installation.edits();
        DaemonJson file = file(installation);
        if (DockerSnap.is(installation)) {
            // The snap's toolkit is its own, and stays.
            file.edit(file.read(), EngineRequest.of(DockerSnap.SPEC_DIRECTORY), files);
        } else {
            file.edit(file.read(), request, files);
        }
        file.requireNoNewClash(files);
        return files.recorded();
    }

    /** Rootless, the daemon has a copy of /etc and /run made of links. Later releases mount the directories in it. */
    private static boolean hidesSpecsFromRootless(ReleaseNumber release) {
        return release.isBetween("25.0.0", "25.0.17") || release.isBetween("26.0.0", "27.4.0");
    }

    private DaemonJson file(Installation installation) throws IOException {
        return new DaemonJson(installation, layout(installation).config());
    }

    /** Finds what keeps the daemon from starting. Its own validation comes last, as it names no line. */
    private static List<Finding> startFaults(Installation installation, DaemonJson file, EngineConfig config)
            throws IOException {
        List<Finding> faults = new ArrayList<>(file.clashes());
        // A name with a dot in it is a shim's, which needs no definition.
        Setting<String> name = config.defaultRuntime();
        Optional<String> shim = StartChecks.shimOf(name.value());
        if (shim.isEmpty()) {
            RuntimePrograms.undefinedDefault(installation, config, "\"runtimes\"")
                    .ifPresent(faults::add);
        } else {
            OciRuntime runtime = new OciRuntime(name.value(), new Setting<>(shim.get(), name.location()));
            RuntimePrograms.check(installation, config, runtime).ifPresent(faults::add);
        }
        Launch launch = installation.nextLaunch();
        if (faults.isEmpty()
                && installation.user().isEmpty()
                && !DockerSnap.is(installation)
                && installation.release().isPresent()
                && !installation.isBefore(VALIDATES_SINCE)) {
            List<String> arguments = new ArrayList<>(List.of("--validate"));
            if (launch.programName().equals(FACTS.program())) {
                arguments.addAll(launch.command().subList(1, launch.command().size()));
            }
            if (installation.host().mayHave(file.path())) {
                arguments.add("--config-file=" + file.path());
            }
            StartChecks.validate(installation, arguments).ifPresent(faults::add);
        }
        return faults;
    }

    /** Reports that CDI is off. That is only a note if NVIDIA's toolkit serves {@code --gpus} and Docker was not named. */
    private static Optional<Finding> cdiOff(Installation installation, EngineConfig config, HostPath file)
            throws IOException {
        if (installation.release().isEmpty() && config.cdiEnabled().location().isEmpty()) {
            return Optional.of(Code.CHECK_SKIPPED.at(
                    file,
                    "CDI is on by default only from Docker 28.2, and the release is not known",
                    "name it, as in " + Option.ENGINE.with("docker:28.2.0")));
        }
        if (config.cdiEnabled().value() || !installation.hasCdi()) {
            return Optional.empty();
        }
        Finding off = Code.DOCKER_CDI_OFF.at(
                config.cdiEnabled().location().orElse(file.toString()),
                "CDI is off, so " + installation + " cannot give a container a GPU by --device",
                installation.configureAdvice() + ", and restart Docker");
        boolean served = !installation.isNamed() && installation.needsNoSpec(config);
        return Optional.of(served ? Findings.withSeverity(Severity.NOTE, off) : off);
    }
}
