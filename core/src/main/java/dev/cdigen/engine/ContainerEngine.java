package dev.cdigen.engine;

import dev.cdigen.finding.CdiException;
import dev.cdigen.finding.Code;
import dev.cdigen.finding.Finding;
import dev.cdigen.finding.Option;
import dev.cdigen.host.Host;
import dev.cdigen.internal.engine.EngineName;
import dev.cdigen.internal.engine.Engines;
import dev.cdigen.internal.engine.Installation;
import dev.cdigen.internal.engine.StartChecks;
import dev.cdigen.internal.host.HostPath;
import dev.cdigen.internal.host.Machine;
import dev.cdigen.internal.host.VisibleHost;
import dev.cdigen.internal.installer.EngineSetup;
import dev.cdigen.internal.oci.Catalog;
import dev.cdigen.internal.text.ReleaseNumber;
import java.io.IOException;
import java.util.List;
import java.util.Optional;

/**
 * One container engine of a host. Nothing here starts or restarts it. It is immutable.
 *
 * <pre>{@code
 * EnginePlan plan = Cdi.engine(Host.local(), "docker").configure().apply();
 * plan.restartCommand().ifPresent(System.out::println);
 * }</pre>
 */
public final class ContainerEngine {
    private final Machine machine;
    private final EngineName name;
    private final Optional<HostPath> config;
    private final HostPath specDirectory;
    private final boolean takeOver;

    private ContainerEngine(
            Machine machine, EngineName name, Optional<HostPath> config, HostPath specDirectory, boolean takeOver) {
        this.machine = machine;
        this.name = name;
        this.config = config;
        this.specDirectory = specDirectory;
        this.takeOver = takeOver;
    }

    /**
     * Returns the engines that run the host's containers, with their releases where those can be found.
     *
     * @throws CdiException if {@code host} is a snapshot, which holds no engine
     * @throws IOException if a file of the host cannot be read
     */
    public static List<ContainerEngine> find(Host host) throws IOException {
        Machine machine = requireFiles(host);
        return Engines.find(new VisibleHost(machine)).stream()
                .map(found ->
                        new ContainerEngine(machine, found.toName(), Optional.empty(), Catalog.STATIC_SPEC_DIR, false))
                .toList();
    }

    /** Returns the name of each engine that cdigen knows, such as {@code docker}. Later releases may add more. */
    public static List<String> names() {
        return Engines.names();
    }

    /**
     * Returns an engine by name, whether or not it is installed.
     *
     * @param name one of {@link #names}; then perhaps the user who runs it rootless, and its release:
     *     {@code docker@alice:28.5.2}
     * @throws CdiException if the name is not of that form, or {@code host} is a snapshot
     */
    public static ContainerEngine named(Host host, String name) {
        return new ContainerEngine(
                requireFiles(host),
                EngineName.parse(name, Option.ENGINE_NAME),
                Optional.empty(),
                Catalog.STATIC_SPEC_DIR,
                false);
    }

    /** Names its main config file on the host. The default is the one that its systemd unit names, or the usual one. */
    public ContainerEngine withConfig(String path) {
        return new ContainerEngine(
                machine, name, Optional.of(machine.requirePath(Option.ENGINE_CONFIG, path)), specDirectory, takeOver);
    }

    /** Names the directory that {@link #configure} makes it read. The default is {@code /etc/cdi}. */
    public ContainerEngine withSpecDirectory(String path) {
        HostPath directory = machine.requirePath(Option.ENGINE_SPEC_DIRECTORY, path);
        return new ContainerEngine(machine, name, config, directory, takeOver);
    }

    /** Makes {@link #configure} also put cdigen's runtime in the place of NVIDIA's programs, for every engine. */
    public ContainerEngine withTakeOver(boolean takeOver) {
        return new ContainerEngine(machine, name, config, specDirectory, takeOver);
    }

    /** Returns the whole name, with any user and release, as {@code Cdi.engine} takes it: {@code podman@alice:5.4.0}. */
    public String name() {
        return name.toString();
    }

    /** Returns which of the {@link #names} it has, such as {@code podman}. */
    public String kind() {
        return name.engine().facts().name();
    }

    /** Returns the user who runs it rootless; nothing for the system's own. */
    public Optional<String> user() {
        return name.user();
    }

    /** Returns the release in its name. {@link #show} also looks for one that was not given. */
    public Optional<String> release() {
        return name.release().map(ReleaseNumber::text);
    }

    /**
     * Returns the settings in force.
     *
     * @throws CdiException if the engine could not load its config
     * @throws IOException if a file of the host cannot be read
     */
    public EngineSettings show() throws IOException {
        return installation().read();
    }

    /**
     * Plans the smallest edits that let its containers have CDI devices. On a host that has a spec for its GPUs and no toolkit,
     * this also installs cdigen's runtime, for {@code --gpus} and the runtime {@code nvidia}.
     *
     * @throws CdiException if it is not on the host, its release has no CDI, or no edit is certain to be right
     * @throws IOException if a file of the host cannot be read
     */
    public EnginePlan configure() throws IOException {
        return EnginePlan.of(
                () -> EngineSetup.configure(requirePresent(installation()), specDirectory, takeOver), this::obstacles);
    }

    /**
     * Plans to undo every {@link #configure} so far, keeping what others have changed since.
     *
     * @throws CdiException if that would break the engine, or strand a container that names the runtime
     * @throws IOException if a file of the host cannot be read
     */
    public EnginePlan remove() throws IOException {
        return EnginePlan.of(
                () -> {
                    Installation engine = installation();
                    return EngineSetup.remove(engine, engine.remove());
                },
                this::obstacles);
    }

    /** Under another root, the engine's programs need not be there yet. */
    private List<Finding> obstacles() throws IOException {
        return machine.isLocal() ? StartChecks.obstacles(installation()) : List.of();
    }

    private Installation installation() throws IOException {
        Installation installation = Engines.named(name, new VisibleHost(machine));
        return config.map(installation::withConfig).orElse(installation);
    }

    /** Files for an engine that is not there would pass for a success. A release or a config shows that it is meant. */
    private Installation requirePresent(Installation installation) throws IOException {
        if (name.release().isEmpty()
                && name.user().isEmpty()
                && config.isEmpty()
                && installation.program().isEmpty()
                && !installation.engine().isInUse(installation)) {
            throw Code.UNSUPPORTED.refusal(
                    Option.ENGINE_NAME,
                    name + " was not found on the host",
                    "install it, or to configure it beforehand add a colon and its release");
        }
        return installation;
    }

    private static Machine requireFiles(Host host) {
        Machine machine = Machine.of(host);
        if (machine.isSnapshot()) {
            throw Code.UNSUPPORTED.refusal(
                    Option.SNAPSHOT,
                    "a snapshot holds no engine's config",
                    "use the host itself, or " + Option.ROOT.mention());
        }
        return machine;
    }

    @Override
    public String toString() {
        return name();
    }
}
