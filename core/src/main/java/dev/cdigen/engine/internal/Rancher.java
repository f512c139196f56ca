package dev.cdigen.engine.internal;

import dev.cdigen.finding.Code;
import dev.cdigen.finding.Finding;
import dev.cdigen.finding.Job;
import dev.cdigen.host.internal.HostPath;
import dev.cdigen.host.internal.VisibleHost;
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

    /** A node runs one of the units, and restarting by pattern leaves the others alone. */
    @Override
    public Optional<String> restartCommand(Installation installation) {
        return Optional.of("systemctl try-restart '" + name + "*.service'");
    }

    @Override
    HostPath config(Installation installation) {
        return installation.config().orElse(DATA.append(name).append(CONFIG));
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
