package dev.cdigen.cli;

import dev.cdigen.engine.ContainerEngine;
import java.io.IOException;
import java.util.Set;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Model.OptionSpec;
import picocli.CommandLine.Option;

/** The options of {@code runtime configure} that hold for every engine. */
final class EngineEditOptions {
    private static final Set<String> FOR_ANY_ENGINE = Set.of(
            "--runtime",
            "--config",
            "--containerd-version",
            "--root",
            "--take-over",
            "--spec-dir",
            "--cdi-only",
            "--cdi.enabled",
            "--check",
            "--diff",
            "--dry-run",
            "--json",
            "--strict");

    @Option(
            names = "--take-over",
            order = 30,
            description = "Switch each runtime that runs NVIDIA's to plain runc, so that its toolkit can be removed.")
    private boolean takeOver;

    @Option(
            names = "--spec-dir",
            order = 31,
            paramLabel = "DIR",
            description = "A directory of specs that the engine must read. Default: /etc/cdi.")
    private @Nullable String specDirectory;

    @CommandLine.Spec(CommandLine.Spec.Target.MIXEE)
    @SuppressWarnings("NullAway.Init") // Set by picocli.
    private CommandSpec command;

    boolean isAnyGiven() {
        return takeOver || specDirectory != null;
    }

    void configure(ContainerEngine named, Report report, WriteOptions write) throws IOException {
        for (OptionSpec given : command.commandLine().getParseResult().matchedOptions()) {
            String flag = given.names()[0];
            if (!FOR_ANY_ENGINE.contains(flag)
                    || (flag.equals("--cdi.enabled") && Boolean.FALSE.equals(given.getValue()))) {
                throw ContainerdOptions.unsupported(
                        flag,
                        "it is only for --runtime containerd, without --take-over or --spec-dir",
                        "leave it out: a container asks for its GPU by a CDI name, and needs no special runtime");
            }
        }
        ContainerEngine engine = specDirectory == null ? named : named.withSpecDirectory(specDirectory);
        report.write(engine.name(), engine.withTakeOver(takeOver).configure(), write);
    }
}
