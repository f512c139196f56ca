package dev.cdigen.internal.engine;

import dev.cdigen.finding.CdiException;
import dev.cdigen.finding.Finding;
import dev.cdigen.internal.edit.Change;
import dev.cdigen.internal.edit.Edits;
import dev.cdigen.internal.host.HostPath;
import dev.cdigen.internal.host.VisibleHost;
import dev.cdigen.internal.spec.SpecFile;
import dev.cdigen.spec.Spec;
import java.io.IOException;
import java.util.List;
import java.util.Optional;

/** One kind of container engine, and all that is particular to it. To add one, list it in {@link Engines}. */
public interface Engine {
    /** Returns what users call it, such as {@code cri-o}. */
    String name();

    /** Returns the program whose {@code --version} gives the release, if the host has it. */
    Optional<HostPath> program(VisibleHost host) throws IOException;

    /** Returns the names under which distributions package that program. */
    List<String> packages();

    /** Returns whether it runs this host's containers, so that it counts without being named. */
    default boolean isInUse(Installation installation) throws IOException {
        return installation.program().isPresent();
    }

    /** Returns a path below a home directory which shows that this user runs it rootless, if it can be run so. */
    default Optional<String> rootlessTrace() {
        return Optional.empty();
    }

    CdiReleases cdiReleases();

    /** Returns how a release reads after the engine's name. */
    default String describe(ReleaseNumber release) {
        return release.toString();
    }

    /** Returns whether it reads a spec directory that is itself a link, which no released CDI library does. */
    default boolean followsLinkedDirectories(Installation installation) {
        return false;
    }

    /** Returns whether {@link #configure} can make it read another spec directory. */
    default boolean takesSpecDirectories(Installation installation) {
        return true;
    }

    /** Returns whether it has a way of its own to give a container a GPU with no spec. */
    default boolean needsNoSpec(Installation installation, EngineConfig config) throws IOException {
        return false;
    }

    /** Returns whether it sees other files than the host's, so that the host's specs are of no use to it. */
    default boolean isConfined(Installation installation) {
        return false;
    }

    /** Returns the directories of its {@link HookFile}s, of which a later one wins. */
    default List<String> hookDirectories(Installation installation) throws IOException {
        return List.of();
    }

    /** Returns its main config file, which need not exist. */
    HostPath config(Installation installation) throws IOException;

    /**
     * Returns the settings in force.
     *
     * @throws CdiException if the engine could not load its config
     */
    EngineConfig read(Installation installation) throws IOException;

    /**
     * Returns what in its own setup keeps a GPU from a container.
     *
     * @throws CdiException if the engine could not load its config
     */
    default List<Finding> check(Installation installation) throws IOException {
        return RuntimePrograms.check(installation, read(installation));
    }

    /** Returns what it does wrong with a spec that it accepts. */
    default List<Finding> check(Installation installation, SpecFile file, Spec spec) throws IOException {
        return List.of();
    }

    /**
     * Plans the smallest edits that give it what is asked for. Its release is not one without CDI.
     *
     * @throws CdiException if no edit is certain to be right
     */
    Change configure(Installation installation, EngineRequest request) throws IOException;

    /** Plans to undo every {@link #configure} so far. With nothing to undo, the plan is empty. */
    default Change remove(Installation installation) throws IOException {
        return files(installation).undone();
    }

    /** Starts a plan for its files. */
    default Edits files(Installation installation) throws IOException {
        return new Edits(
                installation.host(), config(installation), installation.user().map(User::home), installation.restart());
    }

    /** Returns the systemd services to restart for a changed config; none if it has no daemon. */
    List<String> services(Installation installation) throws IOException;
}
