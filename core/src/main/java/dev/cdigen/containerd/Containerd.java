package dev.cdigen.containerd;

import dev.cdigen.engine.EngineSettings;
import dev.cdigen.finding.CdiException;
import dev.cdigen.finding.Code;
import dev.cdigen.finding.Option;
import dev.cdigen.host.Host;
import dev.cdigen.internal.containerd.ConfigTree;
import dev.cdigen.internal.containerd.ConfigurePlanner;
import dev.cdigen.internal.containerd.GeneratedConfigs;
import dev.cdigen.internal.containerd.Release;
import dev.cdigen.internal.containerd.RemovePlanner;
import dev.cdigen.internal.containerd.RuntimeRequest;
import dev.cdigen.internal.containerd.SnippetWriter;
import dev.cdigen.internal.containerd.StaleBaseSpecs;
import dev.cdigen.internal.edit.Change;
import dev.cdigen.internal.engine.Engines;
import dev.cdigen.internal.engine.Installation;
import dev.cdigen.internal.host.HostPath;
import dev.cdigen.internal.host.Machine;
import dev.cdigen.internal.host.VisibleHost;
import dev.cdigen.internal.installer.EngineSetup;
import dev.cdigen.internal.installer.RuntimeRenewal;
import dev.cdigen.internal.text.ReleaseNumber;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

/**
 * The containerd of one host, as its config describes it. Nothing here starts, restarts or asks the daemon.
 *
 * <pre>{@code
 * ConfigPlan plan = Cdi.containerd(Host.local()).configure(RuntimeOptions.defaults().withPlainRunc(true));
 * plan.changes().forEach(change -> System.out.print(change.diff()));
 * boolean restart = plan.apply().restartRequired();
 * }</pre>
 */
public final class Containerd {
    private final Machine machine;
    private final Optional<HostPath> config;
    private final Optional<ReleaseNumber> release;

    private Containerd(Machine machine, Optional<HostPath> config, Optional<ReleaseNumber> release) {
        this.machine = machine;
        this.config = config;
        this.release = release;
    }

    /**
     * Returns the containerd whose release is not known. Its config is the one that its process or unit names, or else
     * {@code /etc/containerd/config.toml}.
     *
     * @throws CdiException if {@code host} is a snapshot, which never holds that config
     */
    public static Containerd on(Host host) {
        Machine machine = Machine.of(host);
        if (machine.isSnapshot()) {
            throw Code.UNSUPPORTED.refusal(
                    Option.SNAPSHOT,
                    "a snapshot never holds containerd's config",
                    "use the host itself, or " + Option.ROOT.mention());
        }
        return new Containerd(machine, Optional.empty(), Optional.empty());
    }

    /** Names the root config, by its path on the host. Only the usual one need not exist. */
    public Containerd withConfig(String path) {
        return new Containerd(machine, Optional.of(machine.requirePath(Option.CONFIG, path)), release);
    }

    /**
     * Names the release that runs, such as {@code 1.7.24} or {@code 2.1}. Without it, an edit must be right for every
     * release that honours the config's version.
     *
     * @throws CdiException if it is not 1.6, 1.7 or 2.x
     */
    public Containerd withRelease(String number) {
        return new Containerd(machine, config, Optional.of(Release.requireSupported(number)));
    }

    /**
     * Plans the smallest edit that gives containerd what {@code options} ask for. On a host that has a spec for its
     * GPUs and no toolkit, cdigen's runtime is installed as the program.
     *
     * @throws CdiException if no edit is certain to be right, or the host's own containerd would get a default runtime
     *     whose program is missing
     * @throws IOException if a file of the host cannot be read
     */
    public ConfigPlan configure(RuntimeOptions options) throws IOException {
        RuntimeRequest request = options.toRequest();
        return ConfigPlan.of(() -> EngineSetup.withRuntime(installation(), request, after -> {
            Containerd then = new Containerd(after, config, release);
            return new ConfigurePlanner(then.read().requireRoot(), request).plan(then::lacksForThisHost);
        }));
    }

    /**
     * Plans to undo every {@link #configure} so far, keeping what others have changed since. With nothing to
     * undo, the plan is empty and has a note.
     *
     * @throws CdiException if undoing it would break the config
     * @throws IOException if a file of the host cannot be read
     */
    public ConfigPlan remove() throws IOException {
        return ConfigPlan.of(() -> {
            // An edit may be from before the unit named another config.
            ConfigTree usual = new ConfigTree(machine, ConfigTree.DEFAULT_ROOT, release);
            return EngineSetup.remove(
                    installation(),
                    new RemovePlanner(config.isEmpty() && usual.journal().read().isPresent() ? usual : read()).plan());
        });
    }

    /**
     * Plans to bring the base specs of {@link RuntimeOptions#withInjectedDevices} up to date with the CDI specs and the
     * device numbers. One whose devices have gone is left without them, with a warning, so that its pods still start.
     * So it does cdigen's runtime and its table.
     *
     * @throws IOException if a file of the host cannot be read
     */
    public ConfigPlan refresh() throws IOException {
        return ConfigPlan.of(() -> {
            ConfigTree tree = readInUse();
            Change all = StaleBaseSpecs.refresh(tree);
            for (HostPath other :
                    config.isPresent() ? List.<HostPath>of() : Engines.rancherConfigs(new VisibleHost(machine))) {
                all = other.equals(tree.root()) ? all : all.then(StaleBaseSpecs.refresh(tree.startingAt(other)));
            }
            return RuntimeRenewal.plan(new VisibleHost(machine)).before(all);
        });
    }

    /**
     * Returns the settings in force, for the named release or else the newest that can load the config. On a host
     * whose only containerd is that of k3s, RKE2, k0s or MicroK8s, they are that one's.
     *
     * @throws CdiException if containerd could not load the config
     * @throws IOException if a file of the host cannot be read
     */
    public EngineSettings show() throws IOException {
        return Engines.containerd(readInUse().root(), release, new VisibleHost(machine))
                .read();
    }

    /**
     * Returns the settings as text for a system that generates containerd's config. The runtime inherits from a config
     * named by {@link #withConfig}; {@link Snippet.Format#TOML} also reads the default one.
     *
     * @throws CdiException if that form cannot express the options
     * @throws IOException if a file of the host cannot be read
     */
    public Snippet print(RuntimeOptions options, Snippet.Format format) throws IOException {
        RuntimeRequest request = options.toRequest();
        return new SnippetWriter(format, request).of(read(), config.isPresent());
    }

    private Installation installation() throws IOException {
        return Engines.containerd(read().root(), release, new VisibleHost(machine));
    }

    private ConfigTree readInUse() throws IOException {
        ConfigTree tree = config.isPresent() ? read().requireRoot() : GeneratedConfigs.orEmbedded(read());
        return tree.text(tree.root()).isPresent()
                ? tree
                : Engines.rancherConfigs(new VisibleHost(machine)).stream()
                        .findFirst()
                        .map(tree::startingAt)
                        .orElse(tree);
    }

    /** Returns whether the config is the one that this host's containerd reads, and that would not find {@code program}. */
    private boolean lacksForThisHost(String program) throws IOException {
        VisibleHost host = new VisibleHost(machine);
        Installation own = Engines.hostsContainerd(host);
        List<HostPath> inUse = new ArrayList<>(Engines.rancherConfigs(host));
        if (machine.isLocal() || own.program().isPresent()) {
            inUse.add(own.layout().config());
        }
        return !host.leadingTo(read().root(), inUse).isEmpty() && own.findsNo(program);
    }

    private ConfigTree read() throws IOException {
        HostPath root = config.isPresent()
                ? config.get()
                : Engines.hostsContainerd(new VisibleHost(machine)).layout().config();
        return new ConfigTree(machine, root, release);
    }
}
