package dev.cdigen.cli;

import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.stream.Collectors;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.ParameterException;

/** Reads enum constants as the command line spells them: {@code TYPE_INDEX} is {@code type-index}. */
final class Choices {
    private final CommandSpec command;

    Choices(CommandSpec command) {
        this.command = command;
    }

    <E extends Enum<E>> E one(String option, E[] constants, String text) {
        for (E constant : constants) {
            if (spelling(constant).equalsIgnoreCase(text.strip())) {
                return constant;
            }
        }
        String known = Arrays.stream(constants).map(Choices::spelling).collect(Collectors.joining(", "));
        throw new ParameterException(command.commandLine(), option + " takes " + known + ", not \"" + text + '"');
    }

    <E extends Enum<E>> List<E> each(String option, E[] constants, List<String> texts) {
        return texts.stream().map(text -> one(option, constants, text)).toList();
    }

    private static String spelling(Enum<?> constant) {
        return constant.toString().toLowerCase(Locale.ROOT).replace('_', '-');
    }
}
