package dev.cdigen.internal.engine;

import dev.cdigen.finding.Code;
import dev.cdigen.finding.Finding;
import dev.cdigen.finding.Job;
import dev.cdigen.internal.containerd.RancherConfig;
import dev.cdigen.internal.edit.Change;
import dev.cdigen.internal.edit.Edits;
import dev.cdigen.internal.host.HostPath;
import dev.cdigen.internal.host.VisibleHost;
import java.io.IOException;
import java.util.List;
import java.util.Optional;

/** k3s or RKE2. Each brings a containerd, whose release is the one that counts, and writes its config at each start. */
final class Rancher extends ContainerdEngine {
    private static final HostPath DATA = HostPath.of("/var/lib/rancher");
    private static final String CONFIG = "agent/etc/containerd/config.toml";

    private final String name;

    Rancher(String name) {
        this.name = name;
    }

    static boolean isOn(VisibleHost host) throws IOException {
        return hasRun("k3s", host) || hasRun("rke2", host);
    }

    boolean owns(HostPath config) {
        return config.toString().endsWith("/" + name + "/" + CONFIG);
    }

    @Override
    public String name() {
        return name;
    }

    @Override
    public Optional<HostPath> program(VisibleHost host) throws IOException {
        HostPath data = DATA.append(name);
        return new ProgramPath(List.of(data.append("data/current/bin"), data.append("bin"))).find("containerd", host);
    }

    @Override
    public List<String> packages() {
        return List.of();
    }

    @Override
    public boolean isInUse(Installation installation) throws IOException {
        return hasRun(name, installation.host());
    }

    @Override
    public String describe(ReleaseNumber release) {
        return "with containerd " + release;
    }

    @Override
    public List<Finding> check(Installation installation) throws IOException {
        return super.check(installation).stream().map(this::withOwnFix).toList();
    }

    /** With containerd 2 CDI is on. A template cannot add the key to the table that its base defines for 1.7. */
    @Override
    public Change configure(Installation installation, EngineRequest request) throws IOException {
        if (!installation.host().mayHave(config(installation))) {
            throw Code.ENGINE_EDIT_REFUSED.refusal(
                    config(installation), name + " has not written its containerd's config yet", "start it once");
        }
        EngineConfig config = read(installation);
        if (!config.cdiEnabled().value()) {
            throw Code.ENGINE_EDIT_REFUSED.refusal(
                    config(installation),
                    "CDI is off, and " + name + " writes this file at each start",
                    turningCdiOn());
        }
        requireReads(request.specDirectory(), installation);
        Edits files = files(installation);
        if (request.takeOver()) {
            RancherEdits.keepHandlers(config(installation), config, files);
            RancherEdits.dropDefault(settings(), installation.host(), files);
            requireNoDefaultByFlag(installation, config);
        }
        if (request.wantsHandler()) {
            RancherEdits.addNvidiaHandler(config(installation), files);
        }
        return files.recorded();
    }

    @Override
    public Change remove(Installation installation) throws IOException {
        return files(installation).undone();
    }

    @Override
    public Edits files(Installation installation) throws IOException {
        return new Edits(installation.host(), settings(), Optional.empty(), installation.restart());
    }

    @Override
    public List<String> services(Installation installation) throws IOException {
        boolean isServer = installation.host().mayHave(DATA.append(name).append("server"));
        return List.of(RancherConfig.service(name, isServer));
    }

    @Override
    public HostPath config(Installation installation) {
        return installation.config().orElse(DATA.append(name).append(CONFIG));
    }

    private HostPath settings() {
        return HostPath.of("/etc/rancher/" + name + "/config.yaml");
    }

    private void requireNoDefaultByFlag(Installation installation, EngineConfig config) throws IOException {
        for (String service : services(installation)) {
            if (ServiceUnit.read(service, installation).hasFlag("--default-runtime")
                    && config.nvidiaRuntimes().stream().anyMatch(config::isDefault)) {
                throw Code.ENGINE_EDIT_REFUSED.refusal(
                        service + ".service",
                        "--default-runtime names NVIDIA's runtime, without which " + name + " would not start",
                        "move the setting to " + settings());
            }
        }
    }

    /** Only root may look below {@code agent}. One that uses another containerd writes no config. */
    private static boolean hasRun(String name, VisibleHost host) throws IOException {
        return host.peek(DATA.append(name)).isPresent()
                && host.mayHave(DATA.append(name).append(CONFIG));
    }

    /** An edit to the config would not last, so the advice for a plain containerd does not hold. */
    private Finding withOwnFix(Finding finding) {
        String fix = finding.fix();
        if (Code.CONTAINERD_CDI_OFF.matches(finding)) {
            fix = turningCdiOn();
        } else if (Code.RUNTIME_UNSELECTED.matches(finding)) {
            fix = "give them a RuntimeClass with that handler";
        } else if (fix.contains(Job.CONFIGURE.toString())) {
            fix = "correct the template beside it, from which " + name + " writes the file at each start";
        }
        return new Finding(finding.code(), finding.severity(), finding.location(), finding.message(), fix);
    }

    private String turningCdiOn() {
        return "use a " + name + " with containerd 2, or set enable_cdi = true in a whole config.toml.tmpl beside it";
    }
}
