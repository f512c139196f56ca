package dev.cdigen.cli;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.cdigen.cli.action.CommandLineSpelling;
import dev.cdigen.finding.Code;
import dev.cdigen.finding.Job;
import dev.cdigen.finding.Option;
import dev.cdigen.testing.Exec;
import dev.cdigen.testing.Project;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

class CommandLineSpellingTest {
    private static final CommandLineSpelling SPELLING = new CommandLineSpelling();

    @ParameterizedTest
    @EnumSource
    void jobIsACommand(Job job) {
        String command = SPELLING.job(job, List.of());

        Run help =
                Run.cdi(Arrays.stream((command + " --help").split(" ")).skip(1).toArray());

        assertTrue(help.out().startsWith("Usage: " + command + " "), help.toString());
    }

    @Test
    void everyOptionIsAFlagOfSomeCommand() {
        List<String> flags = HelpTest.withDescendants(Commands.build(""))
                .flatMap(command -> command.getCommandSpec().optionsMap().keySet().stream())
                .toList();

        assertEquals(
                List.of(),
                Arrays.stream(Option.values())
                        .filter(option -> !flags.contains(SPELLING.option(option, Optional.empty())))
                        .toList());
    }

    @Test
    void libraryItselfSpellsNoCommandOrFlag() throws IOException {
        // The engines have a --config too, and NVIDIA's hook an --ldconfig-path.
        String ours = Stream.concat(
                        Arrays.stream(Job.values()).map(job -> SPELLING.job(job, List.of())),
                        Arrays.stream(Option.values()).map(option -> SPELLING.option(option, Optional.empty())))
                .filter(word -> !List.of("--config", "--ldconfig-path").contains(word))
                .map(Pattern::quote)
                .collect(Collectors.joining("|"));
        Pattern inString = Pattern.compile("^[^*]*\"[^\"]*(" + ours + ")(?![\\w.-])");

        try (Stream<Path> files = Files.walk(Project.ROOT.resolve("core/src/main/java"))) {
            for (Path file : files.filter(Files::isRegularFile)
                    .filter(file -> !file.endsWith("finding/Option.java"))
                    .toList()) {
                assertEquals(
                        List.of(),
                        Files.readAllLines(file).stream()
                                .filter(inString.asPredicate())
                                .toList(),
                        file.toString());
            }
        }
    }

    @Test
    void shellGivesAValueBackAsOneWord() throws IOException {
        String path = "/a b/it's $HOME `id` \"*\" \\";
        String line = Code.SPEC_STALE
                .at("spec", "stale", Job.GENERATE.with(Option.OUTPUT.with(path)))
                .spelled(SPELLING)
                .fix();

        assertEquals(
                "generate\n--output\n" + path + "\n",
                Exec.run("sh", "-c", "cdi() { printf '%s\\n' \"$@\"; }; " + line)
                        .out());
    }

    @Test
    void explainTakesACodeAsItIsCopiedFromAFinding() {
        Run run = Run.cdi("explain", "[io-failed]");

        assertEquals(new Run(0, "io-failed\n\n" + Code.IO_FAILED.explanation() + "\n", ""), run);
        assertEquals(run, Run.cdi("explain", "IO_FAILED"));
        assertEquals(2, Run.cdi("explain", "no-such-code").exitCode());
    }
}
