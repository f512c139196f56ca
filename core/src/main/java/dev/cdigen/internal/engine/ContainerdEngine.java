package dev.cdigen.internal.engine;

import dev.cdigen.containerd.Containerd;
import dev.cdigen.containerd.ContainerdSettings;
import dev.cdigen.containerd.Setting;
import dev.cdigen.finding.CdiException;
import dev.cdigen.finding.Code;
import dev.cdigen.finding.Finding;
import dev.cdigen.internal.containerd.ConfigTree;
import dev.cdigen.internal.containerd.ConfigurePlanner;
import dev.cdigen.internal.containerd.ContainerdChecks;
import dev.cdigen.internal.containerd.Release;
import dev.cdigen.internal.containerd.RemovePlanner;
import dev.cdigen.internal.containerd.RuntimeRequest;
import dev.cdigen.internal.edit.Change;
import dev.cdigen.internal.host.HostPath;
import dev.cdigen.internal.host.VisibleHost;
import dev.cdigen.spec.CdiVersion;
import java.io.IOException;
import java.nio.file.AccessDeniedException;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.regex.Pattern;

/** containerd as Kubernetes uses it, through CRI. The {@code containerd} topic reads and edits its config. */
class ContainerdEngine implements Engine {
    private static final String RUNC_SHIM = "io.containerd.runc.v2";
    private static final String RUNC_SHIM_PROGRAM = "containerd-shim-runc-v2";
    private static final Pattern SELINUX_ON = Pattern.compile("(?m)^[^#\\n]*\\benable_selinux\\h*=\\h*true");

    @Override
    public String name() {
        return "containerd";
    }

    @Override
    public Optional<HostPath> program(VisibleHost host) throws IOException {
        return ProgramPath.USUAL.find("containerd", host);
    }

    @Override
    public List<String> packages() {
        return List.of("containerd", "containerd.io", "moby-containerd");
    }

    /** Docker brings a containerd whose CRI settings nothing uses, unless a kubelet or NVIDIA's runtime says so. */
    @Override
    public boolean isInUse(Installation installation) throws IOException {
        VisibleHost host = installation.host();
        HostPath config = config(installation);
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
    public CdiReleases cdiReleases() {
        return CdiReleases.from("1.7.0", CdiVersion.V0_5_0)
                .then("1.7.12", CdiVersion.V0_6_0)
                .then("1.7.16", CdiVersion.V0_7_0)
                .then("1.7.27", CdiVersion.V0_8_0)
                .then("2.0.5", CdiVersion.V1_0_0)
                .then("2.2.1", CdiVersion.V1_1_0);
    }

    @Override
    public boolean takesSpecDirectories(Installation installation) {
        return false;
    }

    @Override
    public EngineConfig read(Installation installation) throws IOException {
        ContainerdSettings settings = containerd(installation).show();
        List<HostPath> files = settings.files().stream().map(HostPath::of).toList();
        boolean selinux = false;
        for (HostPath file : files) {
            selinux |= SELINUX_ON.matcher(installation.host().peekText(file)).find();
        }
        ProgramPath path = ServiceUnit.read(name(), installation).path();
        return new EngineConfig(
                files,
                settings.criEnabled().value() ? settings.cdiEnabled() : settings.criEnabled(),
                settings.cdiSpecDirectories(),
                "cdi_spec_dirs in " + config(installation),
                settings.defaultRuntime(),
                settings.runtimes().stream().map(ContainerdEngine::runtime).toList(),
                installation.program().map(HostPath::parent).map(path::plus).orElse(path),
                selinux);
    }

    @Override
    public List<Finding> check(Installation installation) throws IOException {
        List<Finding> findings = new ArrayList<>(ContainerdChecks.run(
                installation.host().machine(), config(installation).toString(), supportedRelease(installation)));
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
        return new ConfigurePlanner(tree(installation).requireRoot(), release(installation), wanted).plan();
    }

    @Override
    public Change remove(Installation installation) throws IOException {
        return new RemovePlanner(tree(installation), release(installation)).plan();
    }

    @Override
    public List<String> services(Installation installation) throws IOException {
        return List.of("containerd");
    }

    @Override
    public HostPath config(Installation installation) throws IOException {
        Optional<HostPath> started = ServiceUnit.read(name(), installation).fileAfter("--config");
        return installation.config().or(() -> started).orElse(HostPath.of(ContainerdChecks.DEFAULT_CONFIG));
    }

    final void requireReads(HostPath directory, Installation installation) throws IOException {
        EngineConfig config = read(installation);
        if (!config.listsSpecDirectory(directory, installation.host())) {
            throw Code.ENGINE_EDIT_REFUSED.refusal(
                    directory,
                    installation + " does not read this directory",
                    "use one that it reads, or add it to " + config.specDirectoriesKey());
        }
    }

    private Containerd containerd(Installation installation) throws IOException {
        Containerd containerd = Containerd.on(installation.host().machine())
                .withConfig(config(installation).toString());
        return supportedRelease(installation).map(containerd::withRelease).orElse(containerd);
    }

    private ConfigTree tree(Installation installation) throws IOException {
        return new ConfigTree(installation.host().machine(), config(installation));
    }

    private static Optional<Release> release(Installation installation) {
        return supportedRelease(installation).map(Release::parse);
    }

    private static Optional<String> supportedRelease(Installation installation) {
        return installation
                .release()
                .filter(release -> release.isBetween("1.6.0", "3.0.0"))
                .map(ReleaseNumber::text);
    }

    /** k3s and RKE2 leave a kubelet's traces too, but bring their own containerd. */
    private static boolean hasKubelet(VisibleHost host) throws IOException {
        if (Rancher.isOn(host)) {
            return false;
        }
        return host.mayHave(HostPath.of("/var/lib/kubelet"))
                || host.mayHave(HostPath.of("/etc/kubernetes"))
                || ProgramPath.USUAL.find("kubelet", host).isPresent();
    }

    private boolean offersNvidiasRuntime(Installation installation) throws IOException {
        try {
            ContainerdSettings settings = containerd(installation).show();
            return settings.criEnabled().value()
                    && settings.runtimes().stream()
                            .anyMatch(handler -> runtime(handler).isNvidias());
        } catch (CdiException stopsDockerToo) {
            return true;
        } catch (AccessDeniedException unknown) {
            return false;
        }
    }

    private static EngineConfig.OciRuntime runtime(ContainerdSettings.Handler handler) {
        boolean plainRunc =
                handler.binary().value().isEmpty() && handler.type().value().equals(RUNC_SHIM);
        return new EngineConfig.OciRuntime(
                handler.name(),
                plainRunc ? new Setting<>("runc", handler.type().location()) : handler.binary(),
                !handler.injectedDevices().value().isEmpty());
    }

    /** The config's own checks cover what it gives by a whole path. */
    private static List<Finding> programsOnPath(Installation installation, EngineConfig config) throws IOException {
        List<Finding> findings = new ArrayList<>();
        for (EngineConfig.OciRuntime runtime : config.runtimes()) {
            String program = runtime.program().value();
            if (!program.contains("/") && !program.contains("${")) {
                RuntimePrograms.check(installation, config, runtime).ifPresent(findings::add);
            }
            if (config.isDefault(runtime) && !program.isEmpty()) {
                Setting<String> shim =
                        new Setting<>(RUNC_SHIM_PROGRAM, runtime.program().location());
                RuntimePrograms.check(installation, config, new EngineConfig.OciRuntime(runtime.name(), shim))
                        .ifPresent(findings::add);
            }
        }
        return findings;
    }
}
