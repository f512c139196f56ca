package dev.cdigen.internal.engine;

import dev.cdigen.engine.Setting;
import dev.cdigen.finding.Code;
import dev.cdigen.finding.Finding;
import dev.cdigen.internal.collect.Lists;
import dev.cdigen.internal.containerd.RancherConfig;
import dev.cdigen.internal.edit.Change;
import dev.cdigen.internal.edit.Edits;
import dev.cdigen.internal.finding.Findings;
import dev.cdigen.internal.host.HostPath;
import dev.cdigen.internal.host.VisibleHost;
import dev.cdigen.internal.toolkit.NvidiaRuntime;
import dev.cdigen.spec.Spec;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Pattern;

/** k3s or RKE2. Each brings a containerd, whose release is the one that counts, and writes its config at each start. So that file is only read.
 *
 * <p>Each offers NVIDIA's runtime only while it finds the program, and does not start if its default runtime is not found ({@code runtimes.go} and {@code config_linux.go} in k3s's {@code pkg/agent/containerd}).
 */
final class Rancher extends ContainerdEngine {
    /** How a take-over by release 0.2.0 turned NVIDIA's runtime off as the default. */
    private static final Pattern DISABLED_DEFAULT = Pattern.compile("# cdigen: (?=[\"']?default-runtime)");

    static final HostPath SOCKET = HostPath.of("/run/k3s/containerd/containerd.sock");

    /** The program that it must find for each runtime that can be the default. */
    private static final Map<String, String> RUNTIME_PROGRAMS =
            Map.of("nvidia", NvidiaRuntime.PROGRAM, "nvidia-cdi", NvidiaRuntime.PROGRAM + ".cdi", "crun", "crun");

    /** Where NVIDIA's operator installs its runtime, which is searched besides the PATH. */
    private static final HostPath OPERATOR = HostPath.of("/usr/local/nvidia/toolkit");

    private final RancherConfig usual;

    Rancher(RancherConfig usual) {
        this.usual = usual;
    }

    /** Returns whether a containerd is that of k3s or RKE2. k3s hides the flags of its own. */
    static boolean hasStarted(Daemon containerd) {
        return containerd.parent().matches("(k3s|rke2).*")
                || configIn(containerd.launch())
                        .filter(RancherConfig::isGenerated)
                        .isPresent();
    }

    @Override
    public Facts facts() {
        return new Facts(usual.name(), NAME, programsIn(usual), List.of(), Optional.empty(), CDI_RELEASES);
    }

    @Override
    public Optional<Daemon> findDaemon(Installation installation) throws IOException {
        HostPath config = settings(installation).config().config();
        return installation.daemons().of(NAME, Optional.empty()).stream()
                .filter(daemon -> daemon.parent().startsWith(usual.name())
                        || configIn(daemon.launch()).equals(Optional.of(config)))
                .findFirst();
    }

    @Override
    public ProgramPath programPath(Installation installation) throws IOException {
        return programsIn(files(installation));
    }

    @Override
    public String service(Installation installation) throws IOException {
        return files(installation).service(installation.host().tree());
    }

    @Override
    public boolean isInUse(Installation installation) throws IOException {
        RancherSettings settings = settings(installation);
        return installation.daemon().isPresent()
                || (settings.otherEngine().isEmpty()
                        && (settings.hasRun() || !settings.faults().isEmpty()));
    }

    @Override
    public Layout layout(Installation installation) throws IOException {
        HostPath config = installation.config().orElse(files(installation).config());
        return new Layout(config, List.of(installation.service()), usual.settings());
    }

    @Override
    public Optional<HostPath> socket(Installation installation) {
        return Optional.of(SOCKET);
    }

    @Override
    public List<Finding> check(Installation installation, Map<String, Spec> specs) throws IOException {
        RancherSettings settings = settings(installation);
        List<Finding> findings = new ArrayList<>(settings.faults());
        ProgramPath path = installation.launch().path().plus(OPERATOR);
        for (Setting<String> name : settings.value("default-runtime").stream().toList()) {
            String program = RUNTIME_PROGRAMS.get(name.value());
            if (program != null && path.lacks(program, installation.host())) {
                findings.add(Code.RUNTIME_FILE_MISSING.at(
                        name.location().orElseThrow(),
                        usual.name() + " does not start, as it finds no " + program + " for this default runtime",
                        "install that, or remove the setting, before it restarts"));
            }
        }
        findings.addAll(super.check(installation, specs));
        return findings;
    }

    @Override
    public Change configure(Installation installation, EngineRequest request) throws IOException {
        HostPath generated = layout(installation).config();
        if (!installation.host().mayHave(generated)) {
            throw Code.ENGINE_EDIT_REFUSED.refusal(
                    generated, usual.name() + " has not written its containerd's config yet", "start it once");
        }
        EngineConfig config = read(installation);
        if (!config.cdiEnabled().value() || !config.criEnabled().orElseThrow().value()) {
            throw Code.ENGINE_EDIT_REFUSED.refusal(
                    generated,
                    "CDI is off, and " + usual.name() + " writes this file at each start",
                    usual.howToEnableCdi());
        }
        requireReads(request.specDirectory(), installation);
        Edits files = installation.edits();
        if (request.runtime().isPresent()) {
            restoreDefault(installation.host(), files);
        }
        Change change = files.recorded();
        List<Finding> findings = request.addsNameTo(config) ? fixedTemplate(generated, installation.host()) : List.of();
        return new Change(change.transaction(), Lists.concat(change.findings(), findings), change.restart());
    }

    /** Warns of a template that is a plain copy of a config, since the runtimes that are found never get into that. */
    private List<Finding> fixedTemplate(HostPath generated, VisibleHost host) throws IOException {
        List<HostPath> templates =
                Lists.map(List.of(3, 2), version -> generated.parent().append(RancherConfig.templateName(version)));
        Optional<HostPath> used = Lists.first(templates, file -> host.peek(file).isPresent());
        String text = used.isPresent() ? host.peekText(used.get()) : "";
        if (text.isEmpty() || text.contains("{{") || text.contains(EngineRequest.NAME)) {
            return List.of();
        }
        return List.of(Findings.softened(Code.ENGINE_EDIT_REFUSED.at(
                used.orElseThrow(),
                "this template is a fixed config, so " + usual.name()
                        + " cannot add the handler nvidia, and no pod of that RuntimeClass starts",
                "define that runtime in it, or delete it")));
    }

    @Override
    public Change remove(Installation installation) throws IOException {
        return installation.edits().undone();
    }

    private RancherSettings settings(Installation installation) throws IOException {
        return new RancherSettings(usual, installation.host(), installation.daemons());
    }

    /** Returns its files: beside the config that was named or that its containerd runs with, or else by its settings. */
    private RancherConfig files(Installation installation) throws IOException {
        Optional<RancherConfig> known = installation
                .config()
                .or(() -> installation.daemon().flatMap(daemon -> configIn(daemon.launch())))
                .flatMap(RancherConfig::dataOf)
                .map(data -> new RancherConfig(usual.name(), data));
        return known.isPresent() ? known.get() : settings(installation).config();
    }

    private static ProgramPath programsIn(RancherConfig files) {
        return new ProgramPath(
                List.of(files.data().append("data/current/bin"), files.data().append("bin")));
    }

    private void restoreDefault(VisibleHost host, Edits files) throws IOException {
        for (HostPath file :
                Lists.concat(List.of(usual.settings()), host.peekGlob(HostPath.of(usual.settings() + ".d/*.y*ml")))) {
            if (DISABLED_DEFAULT.matcher(host.peekText(file)).find()) {
                files.put(
                        file,
                        DISABLED_DEFAULT.matcher(files.text(file).orElseThrow()).replaceAll(""));
            }
        }
    }
}
