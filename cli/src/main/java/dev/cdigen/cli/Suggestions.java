package dev.cdigen.cli;

import dev.cdigen.finding.Code;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;
import picocli.CommandLine;
import picocli.CommandLine.Model.CommandSpec;

/** Finds the command that someone meant by a word in the wrong place, or by another program's word for the job. */
final class Suggestions {
    /** What people type after {@code cdi}, by the command that they mean. */
    private static final Map<String, List<String>> SYNONYMS = Map.of(
            "setup", List.of("install", "init", "configure", "enable"),
            "setup --undo", List.of("undo", "uninstall", "remove", "revert", "rollback", "reset", "disable"),
            "refresh", List.of("update", "upgrade", "reload"),
            "doctor", List.of("status", "check", "info", "diagnose"),
            "doctor --run", List.of("test", "verify", "prove", "run"),
            "list", List.of("ls", "devices", "gpus"),
            "kubernetes", List.of("k8s", "kube"),
            "runtime remove", List.of("runtime undo", "runtime uninstall"),
            "runtime show", List.of("runtime status", "runtime list"));

    private Suggestions() {}

    /** Returns the whole command that was probably meant by {@code word}, which {@code command} does not take. */
    static Optional<String> meant(CommandSpec command, String word) {
        String name = word.replaceFirst("^--", "");
        String typed = command.qualifiedName() + " " + name;
        return SYNONYMS.entrySet().stream()
                .filter(entry -> entry.getValue().stream().anyMatch(synonym -> typed.equals("cdi " + synonym)))
                .map(entry -> "cdi " + entry.getKey())
                .findFirst()
                .or(() -> withFlag(command, name))
                .or(() -> below(command, name))
                .or(() -> Code.of(name).map(code -> "cdi explain " + code.id()));
    }

    /** Finds a subcommand of that name at any depth, or else the first one with such a flag. */
    private static Optional<String> below(CommandSpec command, String name) {
        return descendants(command)
                .filter(other -> other.name().equals(name))
                .map(CommandSpec::qualifiedName)
                .findFirst()
                .or(() -> descendants(command)
                        .flatMap(other -> withFlag(other, name).stream())
                        .findFirst());
    }

    private static Optional<String> withFlag(CommandSpec command, String name) {
        return Optional.ofNullable(command.optionsMap().get("--" + name))
                .filter(option -> !option.hidden())
                .map(option -> command.qualifiedName() + " " + HelpText.usage(option, "--" + name));
    }

    private static Stream<CommandSpec> descendants(CommandSpec command) {
        return command.subcommands().values().stream()
                .map(CommandLine::getCommandSpec)
                .flatMap(child -> Stream.concat(Stream.of(child), descendants(child)));
    }
}
