package dev.cdigen.cli;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.util.Arrays;
import java.util.List;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;
import picocli.CommandLine;
import picocli.CommandLine.Model.OptionSpec;

/** What every command says about itself, which is also all that its manual page says. */
class HelpTest {
    static Stream<String> commands() {
        return withDescendants(Commands.build(""))
                .map(command -> command.getCommandSpec().qualifiedName());
    }

    static Stream<CommandLine> withDescendants(CommandLine command) {
        return Stream.concat(
                Stream.of(command), command.getSubcommands().values().stream().flatMap(HelpTest::withDescendants));
    }

    @ParameterizedTest
    @MethodSource("commands")
    void helpEndsInAnExampleOfTheCommand(String name) {
        Run help = Run.cdi(Arrays.stream((name + " --help").split(" ")).skip(1).toArray());

        assertEquals(0, help.exitCode(), help.err());
        assertTrue(
                Pattern.compile("(?s)\nExamples?:\n.*\\b" + name + "\\b")
                        .matcher(help.out())
                        .find(),
                help.out());
    }

    @Test
    void helpNamesEveryValueOfAChoice() {
        List<OptionSpec> choices = withDescendants(Commands.build(""))
                .flatMap(command -> command.getCommandSpec().options().stream())
                .filter(option -> !option.hidden()
                        && option.completionCandidates() != null
                        && !List.of("--cdi-version", "--skip-engine").contains(option.longestName()))
                .toList();

        assertTrue(choices.stream().anyMatch(option -> option.longestName().equals("--loader")));
        for (OptionSpec option : choices) {
            String help = String.join(" ", option.description());
            option.completionCandidates().forEach(value -> assertTrue(help.contains(value), value + " in " + help));
        }
    }
}
