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
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvFileSource;
import org.junit.jupiter.params.provider.ValueSource;
import picocli.CommandLine;
import picocli.CommandLine.Model.OptionSpec;

/** What scripts written for 0.1.0 rely on. The files were recorded from that release, and are never rewritten. */
class FirstReleaseTest {
    private static final Path RECORDED = Project.ROOT.resolve("cli/src/test/resources/release-0.1.0");

    private static void assertStillHas(List<String> recorded, Stream<String> current) {
        Set<String> present = current.collect(Collectors.toSet());
        assertEquals(
                List.of(),
                recorded.stream().filter(item -> !present.contains(item)).toList(),
                "missing");
    }

    private static List<String> recorded(String file) throws IOException {
        return Files.readAllLines(RECORDED.resolve(file));
    }

    @Test
    void everyFlagIsStillThereAndTakesWhatItTook() throws IOException {
        assertStillHas(recorded("flags.txt"), flags(Commands.build("")));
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
                own.stream(), command.getSubcommands().values().stream().flatMap(FirstReleaseTest::flags));
    }

    @Test
    void everyFindingCodeIsStillThere() throws IOException {
        assertStillHas(recorded("codes.txt"), Arrays.stream(Code.values()).map(Code::id));
    }

    @ParameterizedTest(name = "{0}")
    @CsvFileSource(resources = "/release-0.1.0/runs.txt", delimiter = '|')
    void runKeepsItsExitCodeAndJsonKeys(String arguments, int exitCode, String keys, @TempDir Path scratch)
            throws IOException, SyntaxException {
        Path root = copy(RECORDED.resolve("host"), scratch.resolve("host"));
        Hosts.debian(FakeHost.in(Files.createDirectory(root.resolve("unloaded"))))
                .remove("/proc");

        Run run = Run.cdi(Arrays.stream(arguments.split(" "))
                .map(word -> word.replace("ROOT", root.toString()).replace("GOLDEN", Golden.DIRECTORY.toString()))
                .toArray());

        assertEquals(exitCode, run.exitCode(), run.toString());
        if (keys != null) {
            assertStillHas(List.of(keys.split(" ")), keys("", Json.parse(run.out())));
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
    @ValueSource(strings = {"h100", "jetson-orin", "multi-gpu-mig", "nixos"})
    void snapshotStillGivesEveryDeviceNodeAndFile(String host) throws IOException, NoSuchAlgorithmException {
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
        assertStillHas(recorded("snapshot-" + host + ".txt"), contents.stream());
    }

    private static void addPaths(ContainerEdits edits, List<String> contents) {
        edits.deviceNodes().forEach(node -> contents.add("node " + node.path()));
        edits.mounts().forEach(mount -> contents.add("mount " + mount.hostPath()));
    }
}
