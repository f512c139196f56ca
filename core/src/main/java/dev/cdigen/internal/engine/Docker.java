package dev.cdigen.internal.engine;

import dev.cdigen.finding.Code;
import dev.cdigen.finding.Finding;
import dev.cdigen.finding.Option;
import dev.cdigen.finding.Severity;
import dev.cdigen.internal.edit.Change;
import dev.cdigen.internal.edit.Edits;
import dev.cdigen.internal.finding.Findings;
import dev.cdigen.internal.host.HostPath;
import dev.cdigen.internal.host.VisibleHost;
import dev.cdigen.internal.oci.Catalog;
import dev.cdigen.internal.spec.SpecFile;
import dev.cdigen.internal.toolkit.NvidiaRuntime;
import dev.cdigen.spec.CdiVersion;
import dev.cdigen.spec.Spec;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/** Docker's daemon: the system's, a user's rootless one, or the snap. */
final class Docker implements Engine {
    /** From this release {@code --gpus} goes through CDI, links are followed, and rootless has spec directories. */
    static final String GPUS_BY_CDI_SINCE = "29.2.0";

    private static final HostPath CONFIG = HostPath.of("/etc/docker/daemon.json");
    private static final String CDI_BY_DEFAULT_SINCE = "28.2.0";

    private static final EngineConfig.OciRuntime RUNC =
            new EngineConfig.OciRuntime("runc", EngineConfig.builtIn("runc"));

    @Override
    public String name() {
        return "docker";
    }

    @Override
    public Optional<HostPath> program(VisibleHost host) throws IOException {
        return ProgramPath.USUAL.plus(DockerSnap.FILES.append("bin")).find("dockerd", host);
    }

    @Override
    public List<String> packages() {
        return List.of("docker-ce", "docker.io", "moby-engine", "docker-engine", "docker");
    }

    /** A config outlives its package, and so counts alone only in a partial copy of a host, which has no shell either. */
    @Override
    public boolean isInUse(Installation installation) throws IOException {
        VisibleHost host = installation.host();
        return installation.program().isPresent()
                || (host.peek(CONFIG).isPresent() && !host.mayHave(HostPath.of("/bin/sh")));
    }

    @Override
    public Optional<String> rootlessTrace() {
        return Optional.of(".config/systemd/user/docker.service");
    }

    @Override
    public CdiReleases cdiReleases() {
        return CdiReleases.from("25.0.0", CdiVersion.V0_6_0)
                // The long-lived branch got a newer library than 26 has.
                .then("25.0.17", CdiVersion.V0_8_0)
                .then("26.0.0", CdiVersion.V0_6_0)
                .then("26.1.0", CdiVersion.V0_7_0)
                .then("27.4.0", CdiVersion.V0_8_0)
                .then("28.1.0", CdiVersion.V1_0_0)
                .then("29.2.0", CdiVersion.V1_1_0);
    }

    @Override
    public boolean followsLinkedDirectories(Installation installation) {
        return installation.release().isPresent() && !installation.isBefore(GPUS_BY_CDI_SINCE);
    }

    @Override
    public boolean isConfined(Installation installation) {
        return DockerSnap.is(installation);
    }

    /** With NVIDIA's toolkit, {@code --gpus} works in any release. The snap brings its own. */
    @Override
    public boolean needsNoSpec(Installation installation, EngineConfig config) throws IOException {
        return DockerSnap.is(installation)
                || config.path().find(NvidiaRuntime.HOOK, installation.host()).isPresent();
    }

    @Override
    public HostPath config(Installation installation) throws IOException {
        Optional<HostPath> started = ServiceUnit.read(name(), installation).fileAfter("--config-file");
        return installation
                .config()
                .or(() -> started)
                .or(() -> installation.user().map(user -> user.home().append(".config/docker/daemon.json")))
                .orElse(DockerSnap.is(installation) ? DockerSnap.CONFIG : CONFIG);
    }

    @Override
    public EngineConfig read(Installation installation) throws IOException {
        ServiceUnit unit = ServiceUnit.read(name(), installation);
        DaemonJson file =
                DaemonJson.read(config(installation), installation.host().tree());
        boolean onByDefault = !installation.isBefore(CDI_BY_DEFAULT_SINCE);
        return new EngineConfig(
                file.text().isPresent() ? List.of(file.path()) : List.of(),
                installation.hasCdi()
                        ? file.cdi().orElse(EngineConfig.builtIn(onByDefault))
                        : EngineConfig.builtIn(false),
                file.specDirectories().orElse(EngineConfig.builtIn(usualSpecDirectories(installation))),
                "cdi-spec-dirs in " + file.path(),
                file.defaultRuntime().orElse(EngineConfig.builtIn("runc")),
                Stream.concat(Stream.of(RUNC), file.runtimes().stream()).toList(),
                DockerSnap.is(installation) ? DockerSnap.PATH : unit.path(),
                unit.hasFlag("--selinux-enabled") || file.selinux());
    }

    @Override
    public List<Finding> check(Installation installation) throws IOException {
        EngineConfig config = read(installation);
        ServiceUnit unit = ServiceUnit.read(name(), installation);
        List<Finding> findings = new ArrayList<>();
        Optional<String> flag = unreadFlag(unit);
        if (flag.isPresent()) {
            findings.add(Code.CHECK_SKIPPED.at(
                    "docker.service",
                    "dockerd is started with " + flag.get() + ", and only daemon.json was judged",
                    "move the setting there"));
        } else {
            undefinedDefault(installation, config).ifPresent(findings::add);
            cdiOff(installation, config, config(installation)).ifPresent(findings::add);
        }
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
        return findings;
    }

    @Override
    public List<Finding> check(Installation installation, SpecFile file, Spec spec) throws IOException {
        return spec.kind().equals(DockerGpusFlag.KIND)
                ? DockerGpusFlag.check(installation, read(installation).path()).stream()
                        .toList()
                : List.of();
    }

    @Override
    public Change configure(Installation installation, EngineRequest request) throws IOException {
        ServiceUnit unit = ServiceUnit.read(name(), installation);
        Optional<String> flag = unreadFlag(unit);
        if (flag.isPresent()) {
            throw Code.ENGINE_EDIT_REFUSED.refusal(
                    "docker.service",
                    "dockerd is started with " + flag.get() + ", and stops if a setting is both a flag and in its file",
                    "move the setting to daemon.json");
        }
        Edits files = files(installation);
        DockerEdits edits = new DockerEdits(installation, read(installation), files, config(installation));
        edits.turnCdiOn();
        if (DockerSnap.is(installation)) {
            // The snap's toolkit is its own, and stays.
            edits.addSpecDirectory(EngineRequest.of(DockerSnap.SPEC_DIRECTORY, false));
            return files.recorded();
        }
        edits.addSpecDirectory(request);
        if (request.takeOver()) {
            edits.takeOver();
        }
        DockerGpusFlag.arrange(installation, unit, request.takeOver(), files);
        return files.recorded();
    }

    @Override
    public List<String> services(Installation installation) {
        return List.of(DockerSnap.is(installation) ? "snap.docker.dockerd" : "docker");
    }

    private static List<String> usualSpecDirectories(Installation installation) {
        List<String> directories = new ArrayList<>(Catalog.DEFAULT_DIRECTORIES);
        installation
                .user()
                .filter(user -> !installation.isBefore(GPUS_BY_CDI_SINCE))
                .ifPresent(user -> directories.addAll(
                        List.of(user.home().append(".config/cdi").toString(), "/run/user/" + user.uid() + "/cdi")));
        return directories;
    }

    /** Rootless, the daemon has a copy of /etc and /run made of links. Later releases mount the directories in it. */
    private static boolean hidesSpecsFromRootless(ReleaseNumber release) {
        return release.isBetween("25.0.0", "25.0.17") || release.isBetween("26.0.0", "27.4.0");
    }

    private static Optional<String> unreadFlag(ServiceUnit unit) {
        return Stream.of("--feature", "--cdi-spec-dir", "--add-runtime", "--default-runtime")
                .filter(unit::hasFlag)
                .findFirst();
    }

    /** A name with a dot in it is a shim's, which needs no definition. */
    private static Optional<Finding> undefinedDefault(Installation installation, EngineConfig config) {
        return config.defaultRuntime().value().contains(".")
                ? Optional.empty()
                : RuntimePrograms.undefinedDefault(installation, config, "\"runtimes\"");
    }

    /** Where NVIDIA's toolkit serves {@code --gpus}, only someone who asks about Docker misses CDI. */
    private Optional<Finding> cdiOff(Installation installation, EngineConfig config, HostPath file) throws IOException {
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
                "CDI is off, so " + installation + " cannot give a container a CDI device",
                installation.configureAdvice() + ", and restart Docker");
        boolean served = !installation.isNamed() && needsNoSpec(installation, config);
        return Optional.of(served ? Findings.withSeverity(Severity.NOTE, off) : off);
    }
}
