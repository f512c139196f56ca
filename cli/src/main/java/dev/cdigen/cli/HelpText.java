package dev.cdigen.cli;

import java.util.List;
import java.util.Map;
import picocli.CommandLine.Help;
import picocli.CommandLine.Help.Column;
import picocli.CommandLine.Help.TextTable;
import picocli.CommandLine.Model.OptionSpec;

/** Lays out a command's operands and options for {@code --help}. Each option has one name there; the manual page has all. */
final class HelpText {
    static final int WIDTH = 80;
    private static final int NAME_WIDTH = 23;

    private HelpText() {}

    static String of(Help help, Map<String, List<OptionSpec>> byHeading, boolean hasMore) {
        StringBuilder text = new StringBuilder();
        help.commandSpec()
                .positionalParameters()
                .forEach(operand -> text.append('\n').append(row(help, operand.paramLabel(), operand.description())));
        byHeading.forEach((heading, options) -> {
            text.append('\n').append(heading).append(":\n");
            for (OptionSpec option : options) {
                String name = option.usageHelp() ? "-h, --help" : option.names()[0];
                text.append(row(help, usage(option, name), option.description()));
            }
        });
        if (hasMore) {
            text.append("\nFor the other options: man ")
                    .append(help.commandSpec().qualifiedName("-"))
                    .append('\n');
        }
        return text.toString();
    }

    /** Lists a group's commands, each with the first line of its description. */
    static String commands(Help help) {
        StringBuilder text = new StringBuilder();
        help.commandSpec().subcommands().forEach((name, command) -> {
            String description = command.getCommandSpec().usageMessage().description()[0];
            text.append("  %-14s %s\n".formatted(name, description.split("%n", 2)[0]));
        });
        return text.toString();
    }

    /** Returns {@code name}, followed by the option's operand if it takes one. */
    static String usage(OptionSpec option, String name) {
        return option.typeInfo().isBoolean() ? name : name + " " + option.paramLabel();
    }

    private static String row(Help help, String label, String[] description) {
        TextTable table = TextTable.forColumns(
                help.colorScheme(),
                new Column(NAME_WIDTH, 2, Column.Overflow.SPAN),
                new Column(WIDTH - NAME_WIDTH, 1, Column.Overflow.WRAP));
        table.indentWrappedLines = 0;
        if (label.length() < NAME_WIDTH - 2) {
            table.addRowValues(label, String.join(" ", description));
        } else {
            table.addRowValues(label, "");
            table.addRowValues("", String.join(" ", description));
        }
        return table.toString().replaceAll("(?m)^ *\n", "");
    }
}
