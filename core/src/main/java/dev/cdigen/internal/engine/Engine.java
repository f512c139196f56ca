package dev.cdigen.internal.engine;

import dev.cdigen.finding.CdiException;
import dev.cdigen.finding.Finding;
import dev.cdigen.internal.edit.Change;
import dev.cdigen.internal.host.HostPath;
import dev.cdigen.internal.text.SyntaxException;
import dev.cdigen.spec.Spec;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;

/**
 * One kind of container engine, and all that is particular to it. To add one, list it in {@link Engines}, and give it a
 * fixture in {@code EngineContractTest}.
 */
public interface Engine {
    /** The ways in which one engine, or one release of it, differs from the usual. */
    enum Trait {
        /** It reads a spec directory that is itself a link, which no released CDI library does. */
        FOLLOWS_LINKED_SPEC_DIRS,
        /** {@link #configure} cannot make it read another spec directory. */
        FIXED_SPEC_DIRS,
        /** It lists {@code /var/run/cdi}, but does not read it for a build. */
        MISSES_DYNAMIC_SPECS,
        /** It sees other files than the host's, so that the host's specs are of no use to it. */
        CONFINED,
        /** It runs NVIDIA's legacy hook itself if that is on its path, and then needs no spec. */
        RUNS_NVIDIA_HOOK
    }

    /**
     * Where an installation keeps its config, and what runs it.
     *
     * @param config its main config file, which need not exist
     * @param services the systemd services to restart for a changed config; none if it has no daemon
     * @param undoSubject the file beside which the undo record and the lock are kept
     */
    record Layout(HostPath config, List<String> services, HostPath undoSubject) {
        Layout(HostPath config, List<String> services) {
            this(config, services, config);
        }
    }

    /**
     * What holds for an engine on every host.
     *
     * @param name what users call it, such as {@code cri-o}
     * @param program the program whose {@code --version} gives the release; for k3s, that is its containerd
     * @param path where that program is installed
     * @param packages the names under which distributions package that program
     * @param rootlessTrace a path below a home directory which shows that this user runs the engine rootless; nothing if
     *     it cannot be run so
     */
    record Facts(
            String name,
            String program,
            ProgramPath path,
            List<String> packages,
            Optional<String> rootlessTrace,
            CdiReleases cdiReleases) {}

    Facts facts();

    /** Returns the systemd service that usually runs it. */
    default String service(Installation installation) throws IOException {
        return facts().name();
    }

    /** Returns its daemon among the host's processes. The installation has no program or daemon yet. */
    default Optional<Daemon> findDaemon(Installation installation) throws IOException {
        return installation.daemons().of(facts().program(), installation.user()).stream()
                .findFirst();
    }

    /** Returns where its program is installed, for when no process shows that. */
    default ProgramPath programPath(Installation installation) throws IOException {
        return facts().path();
    }

    /** Returns the Unix socket on which its daemon is set to listen, whether or not that runs. */
    default Optional<HostPath> socket(Installation installation) throws IOException {
        return Optional.empty();
    }

    /** Returns what its daemon reports at {@code socket}; nothing if this process lacks the means to ask. */
    default Optional<LiveSettings> ask(Installation installation, Path socket) throws IOException, SyntaxException {
        return Optional.empty();
    }

    /** Returns whether it runs this host's containers, so that it counts without being named. */
    default boolean isInUse(Installation installation) throws IOException {
        return installation.program().isPresent() || installation.daemon().isPresent();
    }

    /** Returns how this installation differs from the usual. It reads no file. */
    default Set<Trait> traits(Installation installation) {
        return Set.of();
    }

    Layout layout(Installation installation) throws IOException;

    /**
     * Returns the settings in force.
     *
     * @throws CdiException if the engine could not load its config
     */
    EngineConfig read(Installation installation) throws IOException;

    /**
     * Returns what keeps a GPU from a container: faults in the engine's own setup, and what it does wrong with a spec.
     *
     * @param specs the specs that it reads, by file name
     * @throws CdiException if the engine could not load its config
     */
    List<Finding> check(Installation installation, Map<String, Spec> specs) throws IOException;

    /**
     * Plans the smallest edits that give it what is asked for. It is called only for a release that has CDI.
     *
     * @throws CdiException if no edit is certain to be right
     */
    Change configure(Installation installation, EngineRequest request) throws IOException;

    /** Plans to undo every {@link #configure} so far. With nothing to undo, the plan is empty. */
    default Change remove(Installation installation) throws IOException {
        return installation.edits().undone();
    }
}
