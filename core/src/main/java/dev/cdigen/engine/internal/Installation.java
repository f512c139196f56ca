package dev.cdigen.engine.internal;

import dev.cdigen.host.internal.HostPath;
import dev.cdigen.host.internal.VisibleHost;
import dev.cdigen.spec.CdiVersion;
import java.io.IOException;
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

    static Installation of(Engine engine, VisibleHost host) throws IOException {
        return new Installation(
                engine, host, engine.program(host), Optional.empty(), Optional.empty(), Optional.empty(), false);
    }

    Installation runBy(User rootless) {
        return new Installation(engine, host, program, release, Optional.of(rootless), config, isNamed);
    }

    Installation withRelease(Optional<ReleaseNumber> number) {
        return new Installation(engine, host, program, number, user, config, isNamed);
    }

    Installation asNamed() {
        return new Installation(engine, host, program, release, user, config, true);
    }

    public Installation withConfig(HostPath file) {
        return new Installation(engine, host, program, release, user, Optional.of(file), isNamed);
    }

    /** Returns the name by which a user asks for it, such as {@code podman@alice}. */
    public String name() {
        return engine.name() + user.map(rootless -> "@" + rootless.name()).orElse("");
    }

    /** Returns the name with the release, if that is known, such as {@code podman@alice:5.4.0}. */
    public String nameAndRelease() {
        return name() + release.map(known -> ":" + known).orElse("");
    }

    /** Returns whether the release is known, and older than {@code other}. */
    public boolean isBefore(String other) {
        return release.filter(known -> !known.isAtLeast(other)).isPresent();
    }

    /** Returns false only for a release that is known to have no CDI. */
    public boolean hasCdi() {
        return !isBefore(engine.cdiReleases().first().text());
    }

    /** Returns the newest CDI version that it reads; nothing if it has no CDI, or the release is not known. */
    public Optional<CdiVersion> newestVersion() {
        return release.flatMap(engine.cdiReleases()::newestReadBy);
    }

    @Override
    public String toString() {
        return name() + release.map(known -> " " + engine.describe(known)).orElse("");
    }
}
