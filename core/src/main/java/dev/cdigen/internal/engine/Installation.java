package dev.cdigen.internal.engine;

import dev.cdigen.finding.CdiException;
import dev.cdigen.finding.Code;
import dev.cdigen.finding.Job;
import dev.cdigen.finding.Option;
import dev.cdigen.internal.collect.Lists;
import dev.cdigen.internal.edit.Change;
import dev.cdigen.internal.edit.Edits;
import dev.cdigen.internal.engine.EngineConfig.OciRuntime;
import dev.cdigen.internal.finding.Advice;
import dev.cdigen.internal.host.HostPath;
import dev.cdigen.internal.host.VisibleHost;
import dev.cdigen.internal.text.ReleaseNumber;
import dev.cdigen.internal.toolkit.NvidiaRuntime;
import dev.cdigen.spec.CdiVersion;
import java.io.IOException;
import java.nio.file.AccessDeniedException;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

/**
 * An engine as one host has it.
 *
 * @param daemons all that run on the host
 * @param daemon its own process, if that runs
 * @param program nothing if it was not found, as in a partial copy of a host
 * @param release nothing if it is not known
 * @param user who runs it rootless; nothing for the system's own
 * @param config its main config file, if the user named another than the usual
 * @param isNamed whether the user asked for this engine, and it was not merely found
 */
public record Installation(
        Engine engine,
        VisibleHost host,
        Daemons daemons,
        Optional<Daemon> daemon,
        Optional<HostPath> program,
        Optional<ReleaseNumber> release,
        Optional<User> user,
        Optional<HostPath> config,
        boolean isNamed) {

    /** Returns it as {@code user} has it, or else the system, with its process and program. Its release is not looked for. */
    static Installation of(Engine engine, VisibleHost host, Daemons daemons, Optional<User> user) throws IOException {
        Installation bare = new Installation(
                engine,
                host,
                daemons,
                Optional.empty(),
                Optional.empty(),
                Optional.empty(),
                user,
                Optional.empty(),
                false);
        Optional<Daemon> daemon = engine.findDaemon(bare);
        String name = engine.facts().program();
        // This program will be run, so no user's process may choose it. k3s's containerd is k3s under another name.
        List<HostPath> first = daemon
                .filter(running -> running.uid() == 0)
                .flatMap(Daemon::executable)
                .filter(executable -> executable.name().equals(name))
                .map(HostPath::parent)
                .stream()
                .toList();
        Optional<HostPath> running = new ProgramPath(first).find(name, host);
        Optional<HostPath> program =
                running.isPresent() ? running : engine.programPath(bare).find(name, host);
        return new Installation(
                engine, host, daemons, daemon, program, Optional.empty(), user, Optional.empty(), false);
    }

    /** Returns this one with the release that was given or else can be found. */
    Installation resolved(Optional<ReleaseNumber> given, boolean named) throws IOException {
        Optional<ReleaseNumber> number = given.isPresent() ? given : InstalledRelease.of(this);
        return new Installation(engine, host, daemons, daemon, program, number, user, config, named);
    }

    /** Returns the same engine as {@code other} shows it, which is another view of its host. */
    public Installation on(VisibleHost other) {
        return new Installation(engine, other, daemons, daemon, program, release, user, config, isNamed);
    }

    public Installation withConfig(HostPath file) {
        return new Installation(engine, host, daemons, daemon, program, release, user, Optional.of(file), isNamed);
    }

    /** Returns this one with the config that its daemon is started with. */
    Installation withOwnConfig() {
        return new Installation(engine, host, daemons, daemon, program, release, user, Optional.empty(), isNamed);
    }

    /** Returns the socket of its daemon, if that runs. It is Docker's API, or CRI. */
    public Optional<HostPath> socket() throws IOException {
        return daemon.isPresent() ? engine.socket(this) : Optional.empty();
    }

    /** Returns the systemd service that runs it. One started by hand is in the cgroup of an unrelated service, such as ssh. */
    String service() throws IOException {
        String usual = engine.service(this);
        Optional<String> unit = daemon.flatMap(Daemon::unit);
        if (unit.isEmpty() || daemon.isEmpty()) {
            return usual;
        }
        String runs = ServiceUnit.read(unit.get(), this).launch().programName();
        boolean isOwn = unit.get().contains(engine.facts().name().replace("-", ""))
                || (!runs.isEmpty()
                        && (runs.equals(daemon.get().name())
                                || runs.equals(daemon.get().parent())));
        return isOwn ? unit.get() : usual;
    }

    /**
     * Returns how its daemon is started: as the running one was, or else as its unit says. If the unit that runs it has
     * added to its PATH since, that PATH counts, as the next start has it.
     */
    public Launch launch() throws IOException {
        Launch unit = ServiceUnit.read(service(), this).launch();
        if (daemon.isEmpty()) {
            return unit;
        }
        Launch running = daemon.get().launch();
        boolean hasNewPath = daemon.get().unit().equals(Optional.of(service()))
                && unit.environment().containsKey("PATH")
                && !running.path().directories().containsAll(unit.path().directories());
        return hasNewPath || running.environment().isEmpty() ? running.withEnvironment(unit.environment()) : running;
    }

    /** Returns how a restart starts its daemon: as the unit that runs it says by now, if that names the same program. */
    Launch nextLaunch() throws IOException {
        Launch unit = ServiceUnit.read(service(), this).launch();
        boolean isUnits = daemon.flatMap(Daemon::unit).equals(Optional.of(service()))
                && unit.programName().equals(engine.facts().program());
        return isUnits ? unit : launch();
    }

    /** Returns whether its daemon would not find a program, on its PATH or beside itself. */
    public boolean findsNo(String name) throws IOException {
        ProgramPath path = launch().path();
        return program.map(HostPath::parent).map(path::plus).orElse(path).lacks(name, host);
    }

    /** Returns the name by which a user asks for it, such as {@code podman@alice}. */
    public String name() {
        return toName().withoutRelease();
    }

    /** Returns the name with the release, if that is known, such as {@code podman@alice:5.4.0}. */
    public String nameAndRelease() {
        return toName().toString();
    }

    public EngineName toName() {
        return new EngineName(engine, user.map(User::name), release);
    }

    public boolean has(Engine.Trait trait) {
        return engine.traits(this).contains(trait);
    }

    Optional<String> releaseText() {
        return release.map(ReleaseNumber::text);
    }

    public Engine.Layout layout() throws IOException {
        return engine.layout(this);
    }

    /**
     * Returns the settings in force.
     *
     * @throws CdiException if the engine could not load its config
     */
    public EngineConfig read() throws IOException {
        return engine.read(this);
    }

    /** Returns the settings; nothing if they cannot be read. Configuring or checking the engine reports that fault. */
    public Optional<EngineConfig> readable() throws IOException {
        try {
            return Optional.of(read());
        } catch (CdiException | AccessDeniedException unreadable) {
            return Optional.empty();
        }
    }

    public List<OciRuntime> runtimes() throws IOException {
        return readable().map(EngineConfig::runtimes).orElse(List.of());
    }

    /** Returns whether cdigen's runtime gives its containers a GPU, which takes no CDI of its own. */
    public boolean usesOurRuntime(EngineConfig settings) throws IOException {
        return Lists.any(
                        settings.nvidiaRuntimes(),
                        runtime -> settings.path().findsOurs(runtime.program().value(), host))
                || (has(Engine.Trait.RUNS_NVIDIA_HOOK) && settings.path().findsOurs(NvidiaRuntime.HOOK, host));
    }

    /** Returns whether it can give a container a GPU with no spec. A confined engine brings a toolkit of its own. */
    public boolean needsNoSpec(EngineConfig settings) throws IOException {
        return has(Engine.Trait.CONFINED)
                || (has(Engine.Trait.RUNS_NVIDIA_HOOK)
                        && settings.path().find(NvidiaRuntime.HOOK, host).isPresent()
                        && !settings.path().findsOurs(NvidiaRuntime.HOOK, host));
    }

    /** Returns whether the release is known, and older than {@code other}. */
    public boolean isBefore(String other) {
        return release.filter(known -> !known.isAtLeast(other)).isPresent();
    }

    /** Returns false only for a release that is known to have no CDI. */
    public boolean hasCdi() {
        return !isBefore(engine.facts().cdiReleases().first().text());
    }

    /** Returns whether there is a way to give it a GPU. Docker before 25 has no CDI, but takes a runtime. */
    public boolean canBeConfigured() {
        return hasCdi() || has(Engine.Trait.RUNS_NVIDIA_HOOK);
    }

    /** Returns the newest CDI version that it reads; nothing if it has no CDI, or the release is not known. */
    public Optional<CdiVersion> newestVersion() {
        return release.flatMap(engine.facts().cdiReleases()::newestReadBy);
    }

    /**
     * Plans the edits that give the engine what is asked for.
     *
     * @throws CdiException if its release has no CDI, or no edit is certain to be right
     */
    public Change configure(EngineRequest request) throws IOException {
        if (!canBeConfigured()) {
            throw Code.UNSUPPORTED.refusal(name(), this + " has no CDI", upgradeAdvice());
        }
        return engine.configure(this, request);
    }

    public Change remove() throws IOException {
        return engine.remove(this);
    }

    /** Starts a plan for the engine's files. */
    public Edits edits() throws IOException {
        Engine.Layout layout = layout();
        return new Edits(
                host,
                layout.undoSubject(),
                user.map(User::home),
                new Change.Restart(layout.services(), user.isPresent()));
    }

    /** Returns the fix for a release that has no CDI. */
    public String upgradeAdvice() {
        return "upgrade to " + engine.facts().name() + " "
                + describe(engine.facts().cdiReleases().first()) + " or later";
    }

    /** Returns the fix that configures this engine, with more options for the job. */
    public String configureAdvice(String... more) {
        List<String> options = new ArrayList<>(List.of(Option.ENGINE_NAME.with(isNamed ? nameAndRelease() : name())));
        config.map(Option.ENGINE_CONFIG::with).ifPresent(options::add);
        options.addAll(List.of(more));
        return asOwner("configure it") + lineToPaste(Job.CONFIGURE_ENGINE.with(options.toArray()));
    }

    /** Returns the words of a fix, which name the user if the engine is rootless. */
    String asOwner(String words) {
        return user.map(owner -> "as " + owner.name() + ", ").orElse("") + words;
    }

    /** Marks a command for whoever owns the engine. */
    String lineToPaste(String command) {
        return user.isPresent() ? Advice.paste(command) : Advice.asRoot(command);
    }

    @Override
    public String toString() {
        return name() + release.map(known -> " " + describe(known)).orElse("");
    }

    private String describe(ReleaseNumber number) {
        return engine instanceof Rancher ? "with containerd " + number : number.toString();
    }
}
