package dev.cdigen.internal.engine;

import dev.cdigen.finding.CdiException;
import dev.cdigen.finding.Code;
import dev.cdigen.finding.Finding;
import dev.cdigen.finding.Severity;
import dev.cdigen.internal.collect.Lists;
import dev.cdigen.internal.host.HostPath;
import dev.cdigen.internal.host.Subprocess;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** Finds why an engine would not come back from a restart, or would then start no container. */
public final class StartChecks {
    private static final Duration TIMEOUT = Duration.ofSeconds(20);

    private StartChecks() {}

    /** Returns the errors that must be put right before a restart. */
    public static List<Finding> obstacles(Installation installation) throws IOException {
        try {
            return Lists.filter(installation.engine().check(installation, Map.of()), StartChecks::isObstacle);
        } catch (CdiException unloadable) {
            return unloadable.findings();
        }
    }

    /** Returns whether a finding of an engine's own check makes a restart harmful. An ignored key or a stale GPU does not. */
    public static boolean isObstacle(Finding finding) {
        return finding.severity() == Severity.ERROR
                && !Code.BASE_SPEC_STALE.matches(finding)
                && !Code.CONTAINERD_MISPLACED_KEY.matches(finding);
    }

    /**
     * Has the engine's own program judge its config, on the local host. One that cannot be run, or hangs, says nothing.
     *
     * @param arguments those with which it loads the config and exits
     */
    static Optional<Finding> validate(Installation installation, List<String> arguments) throws IOException {
        Optional<HostPath> program = installation.program();
        if (program.isEmpty() || !installation.host().machine().isLocal()) {
            return Optional.empty();
        }
        List<String> command = new ArrayList<>(List.of(program.get().toString()));
        command.addAll(arguments);
        Subprocess run = Subprocess.runWithStderr(TIMEOUT, command);
        if (run.outcome() != Subprocess.Outcome.EXITED
                || run.succeeded()
                || run.output().contains("permission denied")) {
            return Optional.empty();
        }
        return Optional.of(Code.ENGINE_CONFIG_INVALID.at(
                installation.layout().config(),
                installation + " would not start: "
                        + run.output().strip().lines().reduce("it says no more", (earlier, later) -> later),
                "correct that before it restarts"));
    }

    /** Returns the program for a runtime type, such as {@code containerd-shim-runc-v2} for {@code io.containerd.runc.v2}. */
    static Optional<String> shimOf(String type) {
        return type.matches("([\\w-]+\\.)+[\\w-]+")
                ? Optional.of(type.replaceFirst("(?:.*\\.)?([^.]+)\\.([^.]+)", "containerd-shim-$1-$2"))
                : Optional.of(type).filter(path -> path.startsWith("/"));
    }
}
