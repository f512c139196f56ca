package dev.cdigen.cli;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.cdigen.finding.Code;
import dev.cdigen.finding.Job;
import dev.cdigen.finding.Option;
import dev.cdigen.testing.Exec;
import dev.cdigen.testing.Project;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import picocli.CommandLine;

class CommandLineSpellingTest {
    private static final CommandLineSpelling SPELLING = new CommandLineSpelling(List::of);

    @ParameterizedTest
    @EnumSource
    void jobIsACommand(Job job) {
        String command = SPELLING.job(job, List.of());

        Run help =
                Run.cdi(Arrays.stream((command + " --help").split(" ")).skip(1).toArray());

        assertTrue(help.out().startsWith("Usage: " + command + " "), help.toString());
    }

    private static Set<String> flagsOf(String command) {
        return HelpTest.withDescendants(Commands.build(""))
                .map(CommandLine::getCommandSpec)
                .filter(spec -> spec.qualifiedName().equals(command))
                .findFirst()
                .orElseThrow()
                .optionsMap()
                .keySet();
    }

    private static List<Path> sources(String module) throws IOException {
        try (Stream<Path> files = Files.walk(Project.ROOT.resolve(module + "/src/main/java"))) {
            return files.filter(Files::isRegularFile).toList();
        }
    }

    @ParameterizedTest
    @EnumSource
    void optionIsAFlagOfEachCommandThatTakesItsClass(Option option) {
        List<String> commands = switch (option.toString().split("\\.", 2)[0]) {
            case "DiscoverOptions", "ExtraMount" ->
                List.of("generate", "scan", "setup", "refresh", "doctor", "kubernetes bundle");
            case "GenerateOptions" -> List.of("generate", "setup", "refresh");
            case "Host" -> List.of("generate", "doctor");
            case "Generated" -> List.of("generate");
            case "Setup", "SetupOptions" -> List.of("setup");
            case "Cdi", "Containerd", "ContainerEngine", "RuntimeOptions" -> List.of("runtime configure");
            case "Doctor", "Image" -> List.of("doctor");
            case "BundleOptions" -> List.of("kubernetes bundle");
            case "DevicePlugin" -> List.of("kubernetes device-plugin");
            default -> throw new AssertionError("name the commands that take " + option);
        };

        commands.forEach(command -> assertTrue(flagsOf("cdi " + command).contains(option.flag()), command));
    }

    @Test
    void commandInAFixHasTheFlagsThatItIsGiven() throws IOException {
        Pattern advice = Pattern.compile("Job\\.(\\w+)\\.with\\(((?:\\s*Option\\.\\w+(?:\\.with\\([^;,+]*?\\))?,?)+)");
        List<MatchResult> found = new ArrayList<>();
        for (Path file : sources("core")) {
            found.addAll(advice.matcher(Files.readString(file)).results().toList());
        }

        assertTrue(found.size() > 10, found.toString());
        for (MatchResult fix : found) {
            Set<String> flags = flagsOf(SPELLING.job(Job.valueOf(fix.group(1)), List.of()));
            Pattern.compile("Option\\.(\\w+)")
                    .matcher(fix.group(2))
                    .results()
                    .forEach(option -> assertTrue(
                            flags.contains(Option.valueOf(option.group(1)).flag()), fix.group()));
        }
    }

    @Test
    void noOptionOrJobIsJoinedToATextUnmarked() throws IOException {
        String name = "\\b(?:Option|Job)\\.[A-Z][A-Z_0-9]*\\b";
        Pattern unmarked = Pattern.compile(
                "\\+\\s*%1$s(?![.:])|%1$s(?:\\s*\\+|\\.toString)|(?:Option|Job)::toString".formatted(name));

        for (Path file :
                Stream.concat(sources("core").stream(), sources("cli").stream()).toList()) {
            assertEquals(
                    List.of(),
                    unmarked.matcher(Files.readString(file))
                            .results()
                            .map(MatchResult::group)
                            .toList(),
                    "use mention() in " + file);
        }
    }

    @Test
    void aFileThatIsNamedLikeAJobOrAnOptionKeepsItsName() {
        for (String name : List.of("Setup.plan", "Host.snapshot")) {
            assertEquals(
                    name + ": error: no such file or directory; check the path [io-failed]",
                    Run.cdi("validate", name)
                            .err()
                            .lines()
                            .filter(line -> line.contains("error"))
                            .findFirst()
                            .orElseThrow());
        }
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
                    .filter(file -> !file.endsWith("finding/Option.java") && !file.endsWith("finding/Job.java"))
                    // The proof runs the engines' clients, which have a --device, --env and --runtime of their own.
                    .filter(file -> !file.getParent().endsWith("proof"))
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
