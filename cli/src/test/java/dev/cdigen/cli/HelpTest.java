package dev.cdigen.cli;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.util.Arrays;
import java.util.List;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;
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
        Run help = run(name + " --help");

        assertEquals(0, help.exitCode(), help.err());
        assertTrue(
                Pattern.compile("(?s)\nExamples?:\n.*\\b" + name + "\\b")
                        .matcher(help.out())
                        .find(),
                help.out());
    }

    @ParameterizedTest
    @MethodSource("commands")
    void helpFitsInFiftyLinesOfEightyColumns(String name) {
        String help = run(name + " --help").out();

        assertTrue(help.lines().count() <= 50, help);
        assertTrue(help.lines().allMatch(line -> line.length() <= 80), help);
    }

    @ParameterizedTest
    @ValueSource(strings = {"cdi", "cdi runtime", "cdi kubernetes", "cdi transform"})
    void aGroupAlonePrintsItsHelp(String name) {
        assertEquals(new Run(2, run(name + " --help").out(), ""), run(name));
    }

    @ParameterizedTest
    @ValueSource(strings = {"--vendor", "--cdi-vendor", "--device-ids", "--ldconfig-path", "--nvidia-ctk-path"})
    void aliasesAndRareOptionsAreOnlyInTheManualPage(String flag) {
        String help = run("cdi setup --help").out();
        OptionSpec option = Commands.build("setup")
                .getSubcommands()
                .get("setup")
                .getCommandSpec()
                .findOption(flag);

        assertFalse(help.contains(flag), help);
        assertTrue(help.contains("man cdi-setup"), help);
        assertFalse(option.hidden(), "the manual page and completion leave out only what is hidden");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            cdi undo         | cdi setup --undo
            cdi --undo       | cdi setup --undo
            cdi uninstall    | cdi setup --undo
            cdi setup undo   | cdi setup --undo
            cdi take-over    | cdi setup --take-over
            cdi install      | cdi setup
            cdi status       | cdi doctor
            cdi doctor run   | cdi doctor --run
            cdi version      | cdi --version
            cdi serve        | cdi kubernetes serve
            cdi runtime undo | cdi runtime remove
            cdi spec-stale   | cdi explain spec-stale
            cdi setpu        | cdi setup
            """)
    void aSlipPointsAtTheRightCommand(String typed, String meant) {
        Run slip = run(typed);

        assertEquals(2, slip.exitCode());
        assertTrue(slip.err().matches("(?s).*\nDid you mean: " + meant + "(\\?| or ).*"), slip.err());
        assertEquals(0, run(meant + " --help").exitCode());
    }

    private static Run run(String line) {
        return Run.cdi(Arrays.stream(line.split(" ")).skip(1).toArray());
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
