package dev.cdigen.cli;

import static org.junit.jupiter.api.Assertions.assertEquals;

import dev.cdigen.finding.Code;
import dev.cdigen.internal.text.Json;
import dev.cdigen.internal.text.Node;
import dev.cdigen.internal.text.SyntaxException;
import dev.cdigen.spec.ContainerEdits;
import dev.cdigen.spec.Device;
import dev.cdigen.spec.Spec;
import dev.cdigen.testing.FakeHost;
import dev.cdigen.testing.Golden;
import dev.cdigen.testing.Hosts;
import dev.cdigen.testing.Project;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.MessageDigest;
import java.security.NoSuchAlgorithmException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HexFormat;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.MethodSource;
import picocli.CommandLine;
import picocli.CommandLine.Model.OptionSpec;

/** What scripts written for a release rely on. Each directory was recorded from its release, and is never rewritten. */
class ReleasedCommandTest {
    private static Path recording(String release) {
        return Project.ROOT.resolve("cli/src/test/resources/release-" + release);
    }

    static List<String> releases() {
        return List.of("0.1.0", "0.2.0");
    }

    private static void assertStillHas(List<String> recorded, Stream<String> current) {
        Set<String> present = current.collect(Collectors.toSet());
        assertEquals(
                List.of(),
                recorded.stream().filter(item -> !present.contains(item)).toList(),
                "missing");
    }

    static List<String> recorded(String release, String file) throws IOException {
        return Files.readAllLines(recording(release).resolve(file));
    }

    @ParameterizedTest
    @MethodSource("releases")
    void everyFlagIsStillThereAndTakesWhatItTook(String release) throws IOException {
        assertStillHas(recorded(release, "flags.txt"), flags(Commands.build("")));
    }

    private static Stream<String> flags(CommandLine command) {
        List<String> own = new ArrayList<>();
        for (OptionSpec option : command.getCommandSpec().options()) {
            String operand = option.arity().min() > 0 ? " VALUE" : "";
            for (String name : option.names()) {
                String once = command.getCommandSpec().qualifiedName() + " " + name + operand;
                own.add(once);
                if (option.isMultiValue()) {
                    own.add(once + "...");
                }
            }
        }
        return Stream.concat(
                own.stream(), command.getSubcommands().values().stream().flatMap(ReleasedCommandTest::flags));
    }

    @ParameterizedTest
    @MethodSource("releases")
    void everyFindingCodeIsStillThere(String release) throws IOException {
        assertStillHas(
                recorded(release, "codes.txt"), Arrays.stream(Code.values()).map(Code::id));
    }

    static List<Arguments> runs() throws IOException {
        List<Arguments> runs = new ArrayList<>();
        for (String release : releases()) {
            recorded(release, "runs.txt").forEach(run -> runs.add(Arguments.of(release, run)));
        }
        return runs;
    }

    @ParameterizedTest
    @MethodSource("runs")
    void runKeepsItsExitCodeAndJsonKeys(String release, String run, @TempDir Path scratch)
            throws IOException, SyntaxException {
        Path root = copy(recording(release).resolve("host"), scratch.resolve("host"));
        Hosts.debian(FakeHost.in(Files.createDirectory(root.resolve("unloaded"))))
                .remove("/proc");

        assertRunMatches(root, run);
    }

    /** Checks one recorded line: the arguments, the exit code, and the JSON keys if there were any. */
    static void assertRunMatches(Path root, String line) throws SyntaxException {
        String[] fields = line.split(" \\| ", -1);

        Run run = Run.cdi(Arrays.stream(fields[0].split(" "))
                .map(word -> word.replace("ROOT", root.toString()).replace("GOLDEN", Golden.DIRECTORY.toString()))
                .toArray());

        assertEquals(Integer.parseInt(fields[1]), run.exitCode(), run.toString());
        if (!fields[2].isEmpty()) {
            assertStillHas(List.of(fields[2].split(" ")), keys("", Json.parse(run.out())));
        }
    }

    private static Path copy(Path from, Path to) throws IOException {
        try (Stream<Path> files = Files.walk(from)) {
            for (Path file : files.toList()) {
                Files.copy(file, to.resolve(from.relativize(file)));
            }
        }
        return to;
    }

    /** Lists every value by its path and type, as in {@code .findings[].code:string}. */
    private static Stream<String> keys(String path, Node node) {
        if (node instanceof Node.Mapping object) {
            return object.members().entrySet().stream()
                    .flatMap(member -> keys(path + "." + member.getKey(), member.getValue()));
        }
        if (node instanceof Node.Sequence array) {
            return Stream.concat(
                    Stream.of(path + "[]"), array.items().stream().flatMap(item -> keys(path + "[]", item)));
        }
        return Stream.of(path + ":" + ((Node.Scalar) node).kind().name().toLowerCase(Locale.ROOT));
    }

    @ParameterizedTest
    @CsvSource({"0.1.0, h100", "0.1.0, jetson-orin", "0.1.0, multi-gpu-mig", "0.1.0, nixos", "0.2.0, hgx", "0.2.0, wsl"
    })
    void snapshotStillGivesEveryDeviceNodeAndFile(String release, String host)
            throws IOException, NoSuchAlgorithmException {
        Path snapshot = Golden.DIRECTORY.resolve(host + "/host.json");
        byte[] digest = MessageDigest.getInstance("SHA-256").digest(Files.readAllBytes(snapshot));

        Spec spec = Spec.parse(Run.cdi("generate", "--snapshot", snapshot).out(), host);

        List<String> contents =
                new ArrayList<>(List.of("sha-256 " + HexFormat.of().formatHex(digest)));
        addPaths(spec.edits(), contents);
        for (Device device : spec.devices()) {
            contents.add("device " + device.name());
            addPaths(device.edits(), contents);
        }
        assertStillHas(recorded(release, "snapshot-" + host + ".txt"), contents.stream());
    }

    private static void addPaths(ContainerEdits edits, List<String> contents) {
        edits.deviceNodes().forEach(node -> contents.add("node " + node.path()));
        edits.mounts().forEach(mount -> contents.add("mount " + mount.hostPath()));
    }
}
