package dev.cdigen.internal.engine;

import dev.cdigen.finding.CdiException;
import dev.cdigen.finding.Code;
import dev.cdigen.finding.Job;
import dev.cdigen.finding.Option;
import dev.cdigen.internal.edit.Change;
import dev.cdigen.internal.edit.Edits;
import dev.cdigen.internal.host.HostPath;
import dev.cdigen.internal.host.VisibleHost;
import dev.cdigen.internal.text.ReleaseNumber;
import dev.cdigen.internal.toolkit.NvidiaRuntime;
import dev.cdigen.spec.CdiVersion;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

/**
 * An engine as one host has it.
 *
 * @param program nothing if it was not found, as in a partial copy of a host
 * @param release nothing if it is not known
 * @param user who runs it rootless; nothing for the system's own
 * @param config its main config file, if the user named another than the usual
 * @param isNamed whether the user asked for this engine, and it was not merely found
 */
public record Installation(
        Engine engine,
        VisibleHost host,
        Optional<HostPath> program,
        Optional<ReleaseNumber> release,
        Optional<User> user,
        Optional<HostPath> config,
        boolean isNamed) {

    /** Returns the system's own installation, with its program if that is found. Its release is not looked for. */
    static Installation of(Engine engine, VisibleHost host) throws IOException {
        Optional<HostPath> program = engine.facts().path().find(engine.facts().program(), host);
        return new Installation(engine, host, program, Optional.empty(), Optional.empty(), Optional.empty(), false);
    }

    /** Returns this one as {@code runBy} has it, with the release that was given or else can be found. */
    Installation resolved(Optional<User> runBy, Optional<ReleaseNumber> given, boolean named) throws IOException {
        Optional<ReleaseNumber> number = given.isPresent() ? given : InstalledRelease.of(this);
        return new Installation(engine, host, program, number, runBy, config, named);
    }

    /** Returns the same engine as {@code other} shows it, which is another view of its host. */
    public Installation on(VisibleHost other) {
        return new Installation(engine, other, program, release, user, config, isNamed);
    }

    public Installation withConfig(HostPath file) {
        return new Installation(engine, host, program, release, user, Optional.of(file), isNamed);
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

    /** Returns whether it can give a container a GPU with no spec. A confined engine brings a toolkit of its own. */
    public boolean needsNoSpec(EngineConfig settings) throws IOException {
        return has(Engine.Trait.CONFINED)
                || (has(Engine.Trait.RUNS_NVIDIA_HOOK)
                        && settings.path().find(NvidiaRuntime.HOOK, host).isPresent());
    }

    /** Returns whether the release is known, and older than {@code other}. */
    public boolean isBefore(String other) {
        return release.filter(known -> !known.isAtLeast(other)).isPresent();
    }

    /** Returns false only for a release that is known to have no CDI. */
    public boolean hasCdi() {
        return !isBefore(engine.facts().cdiReleases().first().text());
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
        if (!hasCdi()) {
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
        return user.map(owner -> "as " + owner.name() + ", ").orElse("") + "run "
                + Job.CONFIGURE_ENGINE.with(options.toArray());
    }

    @Override
    public String toString() {
        return name() + release.map(known -> " " + describe(known)).orElse("");
    }

    private String describe(ReleaseNumber number) {
        return engine instanceof Rancher ? "with containerd " + number : number.toString();
    }
}
