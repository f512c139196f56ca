package dev.cdigen.cli;

import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.stream.Collectors;
import picocli.CommandLine;
import picocli.CommandLine.Model.ArgSpec;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Model.OptionSpec;

/** One command's manual page, in roff. */
final class ManPage {
    private final StringBuilder roff = new StringBuilder();
    private final CommandSpec command;

    private ManPage(CommandSpec command) {
        this.command = command;
    }

    static String of(CommandSpec command) {
        return new ManPage(command).write();
    }

    private String write() {
        String name = escaped(command.qualifiedName("-"));
        String[] description = command.usageMessage().description();
        String summary = text(description).replaceFirst("(?s)\\.(\\s.*)?$", "");
        roff.append(".TH %s 1 \"\" \"%s\" \"cdigen manual\"\n.nh\n.ad l\n"
                .formatted(name, "cdi " + System.getProperty("cdigen.version")));
        section("NAME", name + " \\- " + summary);
        section("SYNOPSIS", escaped(synopsis()));
        section("DESCRIPTION", text(description));
        section("COMMANDS", subcommands());
        section("OPTIONS", arguments());
        section("EXIT STATUS", exitCodes());
        section("EXAMPLE", ".nf\n" + text(command.usageMessage().footer()) + "\n.fi");
        section("SEE ALSO", relatives());
        return roff.toString();
    }

    private void section(String title, String body) {
        if (!body.isEmpty()) {
            roff.append(".SH ").append(title).append('\n').append(body.strip()).append('\n');
        }
    }

    private String synopsis() {
        return new CommandLine.Help(command, CommandLine.Help.defaultColorScheme(CommandLine.Help.Ansi.OFF))
                .synopsis(0)
                .strip()
                .replaceAll("\\s+", " ");
    }

    private String subcommands() {
        return command.subcommands().values().stream()
                .map(CommandLine::getCommandSpec)
                .map(child -> item(child.name(), child.usageMessage().description()))
                .collect(Collectors.joining());
    }

    private String arguments() {
        List<ArgSpec> all = new ArrayList<>(command.positionalParameters());
        command.options().stream()
                .sorted(Comparator.comparingInt(OptionSpec::order))
                .forEach(all::add);
        return all.stream()
                .filter(argument -> !argument.hidden())
                .map(argument -> item(label(argument), argument.description()))
                .collect(Collectors.joining());
    }

    private static String label(ArgSpec argument) {
        if (argument instanceof OptionSpec option) {
            return HelpText.usage(option, String.join(", ", option.names()));
        }
        return argument.paramLabel();
    }

    private static String exitCodes() {
        return item(String.valueOf(ExitCode.DONE), "Done.")
                + item(String.valueOf(ExitCode.FAILED), "Bad input, a refusal, or an error finding.")
                + item(String.valueOf(ExitCode.USAGE), "The command line is wrong.")
                + item(String.valueOf(ExitCode.WOULD_CHANGE), "--check found a change.")
                + item(String.valueOf(ExitCode.NOT_READY), "The driver is not ready yet.");
    }

    private String relatives() {
        List<CommandSpec> related = new ArrayList<>();
        if (command.parent() != null) {
            related.add(command.parent());
        }
        command.subcommands().values().forEach(child -> related.add(child.getCommandSpec()));
        return related.stream()
                .map(other -> "\\fB" + escaped(other.qualifiedName("-")) + "\\fR(1)")
                .collect(Collectors.joining(", "));
    }

    private static String item(String label, String... description) {
        return ".TP\n\\fB" + escaped(label) + "\\fR\n" + text(description) + "\n";
    }

    /** picocli's texts are format strings. */
    private static String text(String... lines) {
        return escaped(String.join("\n", lines).formatted());
    }

    /** Keeps roff from reading text as requests, and from curling what a reader would paste into a shell. */
    private static String escaped(String text) {
        return text.replace("\\", "\\e")
                .replace("-", "\\-")
                .replace("'", "\\(aq")
                .replace("`", "\\(ga")
                .replaceAll("(?m)^\\.", "\\\\&.");
    }
}
