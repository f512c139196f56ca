package dev.cdigen.internal.engine;

import dev.cdigen.engine.Setting;
import dev.cdigen.finding.CdiException;
import dev.cdigen.finding.Code;
import dev.cdigen.finding.Finding;
import dev.cdigen.finding.Severity;
import dev.cdigen.internal.collect.Lists;
import dev.cdigen.internal.containerd.BaseSpec;
import dev.cdigen.internal.containerd.ConfigTree;
import dev.cdigen.internal.containerd.ConfigurePlanner;
import dev.cdigen.internal.containerd.ContainerdChecks;
import dev.cdigen.internal.containerd.EffectiveConfig;
import dev.cdigen.internal.containerd.GeneratedConfigs;
import dev.cdigen.internal.containerd.Keys;
import dev.cdigen.internal.containerd.Release;
import dev.cdigen.internal.containerd.RemovePlanner;
import dev.cdigen.internal.containerd.RuntimeRequest;
import dev.cdigen.internal.discover.DriverFile.Trait;
import dev.cdigen.internal.edit.Change;
import dev.cdigen.internal.engine.EngineConfig.OciRuntime;
import dev.cdigen.internal.finding.Advice;
import dev.cdigen.internal.finding.Findings;
import dev.cdigen.internal.host.CriClient;
import dev.cdigen.internal.host.HostPath;
import dev.cdigen.internal.host.VisibleHost;
import dev.cdigen.internal.text.Entry;
import dev.cdigen.internal.text.Quoted;
import dev.cdigen.internal.text.SyntaxException;
import dev.cdigen.spec.CdiVersion;
import dev.cdigen.spec.Spec;
import java.io.IOException;
import java.nio.file.AccessDeniedException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;

/**
 * containerd as Kubernetes uses it, through CRI. The package {@code internal.containerd} reads and edits its config.
 * The CDI versions are those of {@code go.mod} from containerd 1.7.0 to 2.3.4.
 */
class ContainerdEngine implements Engine {
    static final String NAME = "containerd";
    static final HostPath SOCKET = HostPath.of("/run/containerd/containerd.sock");

    static final CdiReleases CDI_RELEASES = CdiReleases.from("1.7.0", CdiVersion.V0_5_0)
            .then("1.7.12", CdiVersion.V0_6_0)
            .then("1.7.16", CdiVersion.V0_7_0)
            .then("1.7.27", CdiVersion.V0_8_0)
            .then("2.0.5", CdiVersion.V1_0_0)
            .then("2.2.1", CdiVersion.V1_1_0);

    private static final Facts FACTS = new Facts(
            NAME,
            NAME,
            ProgramPath.USUAL,
            List.of(NAME, "containerd.io", "moby-containerd"),
            Optional.empty(),
            CDI_RELEASES);

    /** Where the socket is set: up to config version 3, and from 4. */
    private static final List<List<String>> ADDRESS =
            List.of(List.of("grpc", "address"), List.of("plugins", "io.containerd.server.v1.grpc", "address"));

    /** The shims that containerd 2.0 removed. */
    private static final Set<String> OLD_SHIMS = Set.of(Keys.LEGACY_SHIM, "io.containerd.runc.v1");

    @Override
    public Facts facts() {
        return FACTS;
    }

    /** Of several, the kubelet's counts. Those that dockerd, k3s and RKE2 start for themselves are theirs. */
    @Override
    public Optional<Daemon> findDaemon(Installation installation) throws IOException {
        VisibleHost host = installation.host();
        List<Daemon> own = Lists.filter(
                installation.daemons().of(NAME, Optional.empty()),
                daemon -> !daemon.parent().contains("dockerd") && !Rancher.hasStarted(daemon));
        Optional<Kubelet> kubelet = own.size() > 1 ? Kubelet.on(host, installation.daemons()) : Optional.empty();
        for (Daemon daemon : own) {
            HostPath config = configIn(daemon.launch()).orElse(ConfigTree.DEFAULT_ROOT);
            if (kubelet.isPresent() && kubelet.get().isAt(socket(daemon.launch(), config, host), host)) {
                return Optional.of(daemon);
            }
        }
        return own.stream().findFirst();
    }

    /** Docker brings a containerd too. That one counts only if a kubelet or NVIDIA's runtime shows that its CRI is used. */
    @Override
    public boolean isInUse(Installation installation) throws IOException {
        VisibleHost host = installation.host();
        HostPath config = layout(installation).config();
        boolean configured = installation.daemon().isPresent()
                || host.mayHave(config)
                || !host.peekList(config.parent().append("conf.d")).isEmpty();
        if (!configured && installation.program().isEmpty()) {
            return false;
        }
        Optional<Kubelet> kubelet = Kubelet.on(host, installation.daemons());
        if (kubelet.isPresent() && kubelet.get().socket().isPresent()) {
            return kubelet.get().uses(installation) || (configured && isUsedWithoutKubelet(installation));
        }
        // With no config it runs on its defaults, unless CRI-O is there to serve a kubelet.
        return (configured || ProgramPath.USUAL.find("crio", host).isEmpty())
                && (kubelet.isPresent() || isUsedWithoutKubelet(installation));
    }

    @Override
    public Set<Trait> traits(Installation installation) {
        return Set.of(Trait.FIXED_SPEC_DIRS);
    }

    @Override
    public Layout layout(Installation installation) throws IOException {
        HostPath own = configIn(installation.launch()).orElse(ConfigTree.DEFAULT_ROOT);
        return new Layout(installation.config().orElse(own), List.of(installation.service()));
    }

    @Override
    public Optional<HostPath> socket(Installation installation) throws IOException {
        return Optional.of(socket(installation.launch(), layout(installation).config(), installation.host()));
    }

    @Override
    public Optional<LiveSettings> ask(Installation installation, Path socket) throws IOException, SyntaxException {
        Optional<CriClient> cri = installation.host().machine().cri();
        return cri.isEmpty()
                ? Optional.empty()
                : Optional.of(LiveSettings.ofContainerd(cri.get().config(socket)));
    }

    @Override
    public EngineConfig read(Installation installation) throws IOException {
        ConfigTree tree = tree(installation).requireRoot();
        EffectiveConfig config = ContainerdChecks.inForce(tree);
        List<OciRuntime> runtimes = new ArrayList<>();
        for (String name : config.runtimes()) {
            runtimes.add(runtime(name, tree, config));
        }
        ProgramPath path = installation.launch().path();
        return new EngineConfig(
                Optional.of(installation.releaseText().orElse(config.release().toString())),
                tree.text(tree.root()).isEmpty()
                        ? List.of()
                        : Lists.map(config.files(), file -> file.path().toString()),
                Optional.of(new Setting<>(config.criDisabledAt().isEmpty(), config.criDisabledAt())),
                setting(config, Keys.ENABLE_CDI, config.is(Keys.ENABLE_CDI, true)),
                setting(
                        config,
                        Keys.CDI_SPEC_DIRS,
                        config.entry(Keys.CDI_SPEC_DIRS).orElseThrow().strings()),
                "cdi_spec_dirs in " + tree.root(),
                setting(config, Keys.DEFAULT_NAME, config.defaultRuntime()),
                runtimes,
                installation.program().map(HostPath::parent).map(path::plus).orElse(path),
                config.is(Keys.ENABLE_SELINUX, true),
                List.of(),
                ContainerdChecks.remarksOn(config, tree));
    }

    @Override
    public List<Finding> check(Installation installation, Map<String, Spec> specs) throws IOException {
        List<Finding> findings = new ArrayList<>(ContainerdChecks.run(tree(installation)));
        try {
            findings.addAll(programsOnPath(installation, read(installation)));
        } catch (CdiException | AccessDeniedException alreadyAmongTheFindings) {
            return findings;
        }
        HostPath config = layout(installation).config();
        if (findings.stream().noneMatch(finding -> finding.severity() == Severity.ERROR)
                && installation.host().peek(config).isPresent()) {
            StartChecks.validate(installation, List.of("--config", config.toString(), "config", "dump"))
                    .ifPresent(findings::add);
        }
        return findings;
    }

    @Override
    public Change configure(Installation installation, EngineRequest request) throws IOException {
        requireReads(request.specDirectory(), installation);
        EngineConfig config = read(installation);
        RuntimeRequest wanted = RuntimeRequest.forCdi(
                request.addsNameTo(config),
                request.runtime().map(HostPath::toString),
                Lists.map(request.repointedIn(config), OciRuntime::name));
        // A config that k0s or MicroK8s generates cannot be edited, which is no fault if it is right already.
        boolean isRight = config.cdiEnabled().value()
                && config.criEnabled().orElseThrow().value()
                && installation.release().isPresent()
                && !wanted.addsRuntime();
        return isRight && GeneratedConfigs.isGenerated(tree(installation))
                ? installation.edits().recorded()
                : new ConfigurePlanner(tree(installation).requireRoot(), wanted).plan();
    }

    @Override
    public Change remove(Installation installation) throws IOException {
        return new RemovePlanner(tree(installation)).plan();
    }

    static void requireReads(HostPath directory, Installation installation) throws IOException {
        EngineConfig config = installation.read();
        if (!config.listsSpecDirectory(directory, installation.host())) {
            throw Code.ENGINE_EDIT_REFUSED.refusal(
                    directory,
                    installation + " does not read this directory",
                    "use one that it reads, or add it to " + config.specDirectoriesKey());
        }
    }

    private ConfigTree tree(Installation installation) throws IOException {
        return new ConfigTree(
                installation.host().machine(), layout(installation).config(), installation.release());
    }

    private static OciRuntime runtime(String name, ConfigTree tree, EffectiveConfig config) throws IOException {
        List<String> injected =
                BaseSpec.of(tree, config, name).map(BaseSpec::devices).orElse(List.of());
        return new OciRuntime(
                name,
                setting(config, Keys.runtime(name, Keys.BINARY), config.program(name)),
                Optional.of(setting(config, Keys.runtime(name, Keys.TYPE), config.type(name))),
                Optional.of(setting(config, Keys.runtime(name, Keys.SYSTEMD_CGROUP), config.usesSystemdCgroup(name))),
                setting(config, Keys.runtime(name, Keys.BASE_SPEC), List.copyOf(injected)));
    }

    private static <T> Setting<T> setting(EffectiveConfig config, List<String> key, T value) {
        return new Setting<>(value, config.entry(key).flatMap(Entry::location));
    }

    static Optional<HostPath> configIn(Launch launch) {
        return launch.file("config", "c");
    }

    private static HostPath socket(Launch launch, HostPath config, VisibleHost host) throws IOException {
        Optional<String> flag = launch.value("address", "a");
        try {
            return Kubelet.socketAt(
                    flag.isPresent()
                            ? flag.get()
                            : new ConfigTree(host.machine(), config, Optional.empty())
                                    .load(Release.V2_3).stream()
                                            .flatMap(file -> ADDRESS.stream().flatMap(key -> file.entry(key).stream()))
                                            .map(entry -> entry.value().toString())
                                            .filter(address -> !address.isEmpty())
                                            .reduce(SOCKET.toString(), (earlier, later) -> later));
        } catch (CdiException | AccessDeniedException reportedByItsCheck) {
            return SOCKET;
        }
    }

    private boolean isUsedWithoutKubelet(Installation installation) throws IOException {
        boolean hasDocker = installation.daemons().first("dockerd").isPresent()
                || ProgramPath.USUAL.find("dockerd", installation.host()).isPresent();
        return !hasDocker || offersNvidiasRuntime(installation);
    }

    private boolean offersNvidiasRuntime(Installation installation) throws IOException {
        try {
            EngineConfig config = read(installation);
            return config.criEnabled().orElseThrow().value()
                    && !config.nvidiaRuntimes().isEmpty();
        } catch (CdiException stopsDockerToo) {
            return true;
        } catch (AccessDeniedException unknown) {
            return false;
        }
    }

    /** Checks the programs that are given by a bare name. {@link ContainerdChecks} covers those with a whole path. */
    private List<Finding> programsOnPath(Installation installation, EngineConfig config) throws IOException {
        EffectiveConfig keys = ContainerdChecks.inForce(tree(installation));
        List<Finding> findings = new ArrayList<>();
        for (OciRuntime runtime : config.runtimes()) {
            String program = runtime.program().value();
            if (!program.contains("/") && !EffectiveConfig.isPlaceholder(program)) {
                RuntimePrograms.check(installation, config, runtime).ifPresent(findings::add);
            }
            if (config.isDefault(runtime) || runtime.isNvidias()) {
                String path = keys.string(Keys.runtime(runtime.name(), List.of("runtime_path")));
                missingShim(installation, config, runtime, path).ifPresent(findings::add);
            }
        }
        return findings;
    }

    /** Finds a shim that this release or this host lacks. {@code path} is the runtime's own setting, or empty. */
    private static Optional<Finding> missingShim(
            Installation installation, EngineConfig config, OciRuntime runtime, String path) throws IOException {
        Setting<String> type = runtime.type().orElseThrow();
        if (OLD_SHIMS.contains(type.value())) {
            Finding removed = Code.RUNTIME_FILE_MISSING.at(
                    type.location().orElse(installation.name()),
                    installation + " no longer has the shim " + type.value() + ", so no pod starts with the runtime "
                            + Quoted.of(runtime.name()),
                    "replace this line" + Advice.paste("runtime_type = " + Quoted.of(Keys.RUNC_SHIM)));
            return Optional.of(config.isDefault(runtime) ? removed : Findings.softened(removed))
                    .filter(unused -> installation.release().isPresent() && !installation.isBefore("2.0.0"));
        }
        Optional<String> shim = path.isEmpty() ? StartChecks.shimOf(type.value()) : Optional.of(path);
        return shim.isEmpty() || !config.isDefault(runtime)
                ? Optional.empty()
                : RuntimePrograms.check(
                        installation,
                        config,
                        new OciRuntime(runtime.name(), new Setting<>(shim.get(), type.location())));
    }
}
