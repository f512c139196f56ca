package dev.cdigen.internal.engine;

import dev.cdigen.engine.Setting;
import dev.cdigen.finding.CdiException;
import dev.cdigen.finding.Code;
import dev.cdigen.finding.Finding;
import dev.cdigen.internal.containerd.BaseSpec;
import dev.cdigen.internal.containerd.ConfigTree;
import dev.cdigen.internal.containerd.ConfigurePlanner;
import dev.cdigen.internal.containerd.ContainerdChecks;
import dev.cdigen.internal.containerd.EffectiveConfig;
import dev.cdigen.internal.containerd.Keys;
import dev.cdigen.internal.containerd.RemovePlanner;
import dev.cdigen.internal.containerd.RuntimeRequest;
import dev.cdigen.internal.edit.Change;
import dev.cdigen.internal.engine.EngineConfig.OciRuntime;
import dev.cdigen.internal.host.HostPath;
import dev.cdigen.internal.host.VisibleHost;
import dev.cdigen.internal.text.Entry;
import dev.cdigen.spec.CdiVersion;
import dev.cdigen.spec.Spec;
import java.io.IOException;
import java.nio.file.AccessDeniedException;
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

    private static final String RUNC_SHIM_PROGRAM = "containerd-shim-runc-v2";

    @Override
    public Facts facts() {
        return FACTS;
    }

    /** Docker brings a containerd too. That one counts only if a kubelet or NVIDIA's runtime shows that its CRI is used. */
    @Override
    public boolean isInUse(Installation installation) throws IOException {
        VisibleHost host = installation.host();
        HostPath config = layout(installation).config();
        boolean configured = host.mayHave(config)
                || !host.peekList(config.parent().append("conf.d")).isEmpty();
        // With no config it runs on its defaults, unless another engine serves the kubelet.
        boolean mayRun = configured
                || (installation.program().isPresent()
                        && !Rancher.isOn(host)
                        && ProgramPath.USUAL.find("crio", host).isEmpty());
        return mayRun
                && (hasKubelet(host)
                        || ProgramPath.USUAL.find("dockerd", host).isEmpty()
                        || offersNvidiasRuntime(installation));
    }

    @Override
    public Set<Trait> traits(Installation installation) {
        return Set.of(Trait.FIXED_SPEC_DIRS);
    }

    @Override
    public Layout layout(Installation installation) throws IOException {
        Optional<HostPath> fromUnit = ServiceUnit.read(NAME, installation).fileAfter("--config");
        return new Layout(installation.config().or(() -> fromUnit).orElse(ConfigTree.DEFAULT_ROOT), List.of(NAME));
    }

    @Override
    public EngineConfig read(Installation installation) throws IOException {
        ConfigTree tree = tree(installation).requireRoot();
        EffectiveConfig config = ContainerdChecks.inForce(tree);
        List<OciRuntime> runtimes = new ArrayList<>();
        for (String name : config.runtimes()) {
            runtimes.add(runtime(name, tree, config));
        }
        ProgramPath path = ServiceUnit.read(installation.name(), installation).path();
        return new EngineConfig(
                Optional.of(installation.releaseText().orElse(config.release().toString())),
                tree.text(tree.root()).isEmpty()
                        ? List.of()
                        : config.files().stream()
                                .map(file -> file.path().toString())
                                .toList(),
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
        return findings;
    }

    @Override
    public Change configure(Installation installation, EngineRequest request) throws IOException {
        requireReads(request.specDirectory(), installation);
        RuntimeRequest wanted = RuntimeRequest.forCdi(request.wantsHandler(), request.takeOver());
        return new ConfigurePlanner(tree(installation).requireRoot(), wanted).plan();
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

    /** k3s and RKE2 leave a kubelet's files too, but bring their own containerd. */
    private static boolean hasKubelet(VisibleHost host) throws IOException {
        return !Rancher.isOn(host)
                && (host.mayHave(HostPath.of("/var/lib/kubelet"))
                        || host.mayHave(HostPath.of("/etc/kubernetes"))
                        || ProgramPath.USUAL.find("kubelet", host).isPresent());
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
    private static List<Finding> programsOnPath(Installation installation, EngineConfig config) throws IOException {
        List<Finding> findings = new ArrayList<>();
        for (OciRuntime runtime : config.runtimes()) {
            String program = runtime.program().value();
            if (!program.contains("/") && !EffectiveConfig.isPlaceholder(program)) {
                RuntimePrograms.check(installation, config, runtime).ifPresent(findings::add);
            }
            if (config.isDefault(runtime) && !program.isEmpty()) {
                Setting<String> shim =
                        new Setting<>(RUNC_SHIM_PROGRAM, runtime.program().location());
                RuntimePrograms.check(installation, config, new OciRuntime(runtime.name(), shim))
                        .ifPresent(findings::add);
            }
        }
        return findings;
    }
}
