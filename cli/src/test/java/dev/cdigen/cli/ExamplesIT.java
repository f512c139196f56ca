package dev.cdigen.cli;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.cdigen.internal.host.FileStatus;
import dev.cdigen.internal.host.HostPath;
import dev.cdigen.testing.Exec;
import dev.cdigen.testing.Page;
import dev.cdigen.testing.Project;
import dev.cdigen.testing.Server;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import picocli.CommandLine;

/** Runs each example of the help, the Javadoc and the library's page on an imitation host that works, and must still work afterwards. Needs root. */
class ExamplesIT {
    private static final Path SOURCES = Project.ROOT.resolve("core/src/main/java");
    private static final Pattern JAVADOC = Pattern.compile("(?s)<pre>\\{@code\\n(.*?)\\s\\*\\s}</pre>");

    /** What the Java examples take from the code around them. */
    private static final String PROGRAM = """
            %s
            import java.nio.file.Path;
            import java.util.List;
            class Examples {
                static Host machine, host;
                static Diagnosis diagnosis;
                static String name = "cri-o", version = "1.33.3", config = "";
                static List<String> idsFromTheKubelet = List.of();
                public static void main(String[] args) throws Exception {
                    host = machine = Host.under(Path.of(args[0]));
                    diagnosis = Cdi.doctor(machine).examine();
                    %s
                }
            }
            """;

    @TempDir
    private Path work;

    private Server server;
    private Path root;

    @BeforeEach
    void setUpAHost() throws IOException {
        server = Server.in(work).withCdi().withDocker("28.5.2").withContainerd("2.1.9", "version = 3\n");
        root = server.files().root();
        for (Map.Entry<HostPath, FileStatus> node :
                server.files().specialFiles().entrySet()) {
            Path file = server.local(node.getKey().toString());
            Files.delete(file);
            Exec.run(
                            "mknod",
                            "-m",
                            "666",
                            file,
                            "c",
                            node.getValue().major(),
                            node.getValue().minor())
                    .requireSuccess();
        }
        Files.writeString(work.resolve("config.json"), "{\"ociVersion\": \"1.0.2\"}");
        assertSucceeds(Run.cdi("setup", "--root", root), "setup");
        assertSucceeds(Run.cdi("generate", "--root", root, "--output", work.resolve("nvidia.json")), "generate");
    }

    private static void assertSucceeds(Run run, String what) {
        assertEquals(0, run.exitCode(), what + "\n" + run.err());
    }

    @Test
    void noExampleOfTheHelpChangesAHostThatIsSetUp() throws IOException, InterruptedException {
        for (String name : HelpTest.commands().toList()) {
            String help = Run.cdi(
                            Stream.of((name + " --help").split(" ", -1)).skip(1).toArray())
                    .out();
            String example =
                    help.replaceFirst("(?s).*\nExamples?:\n", "").strip().replaceAll("\\s+", " ");
            assertFalse(example.matches(".*(--restart|\\|).*"), example + " stops containers, or changes a cluster");
            if (example.matches(".* (serve|monitor)\\b.*")) {
                assertKeepsRunning(example);
            } else {
                Map<String, String> before = server.state();
                assertSucceeds(Run.cdi(arguments(example).toArray()), example);
                assertEquals(List.of(), Server.differences(before, server.state()), example);
            }
        }
        assertSucceeds(Run.cdi("doctor", "--root", root), "doctor");
    }

    /** A service ends by itself only if it fails. */
    private void assertKeepsRunning(String example) throws InterruptedException {
        Thread service = new Thread(() -> Run.cdi(arguments(example).toArray()));
        service.setDaemon(true);
        service.start();
        service.join(2000);
        assertTrue(service.isAlive(), example);
        service.interrupt();
        service.join(30_000);
    }

    /** Points an example at the imitation host, and its files at the working directory. */
    private List<Object> arguments(String example) {
        List<Object> arguments = new ArrayList<>();
        CommandLine command = Commands.build("");
        for (String word : example.replaceFirst("^(sudo )?cdi ", "").split(" ", -1)) {
            command = command.getSubcommands().getOrDefault(word, command);
            arguments.add(word.matches("[\\w-]+\\.(json|tar|yaml)") ? work.resolve(word) : word);
        }
        if (command.getCommandSpec().findOption("--root") != null) {
            arguments.addAll(List.of("--root", root));
        }

        return arguments;
    }

    @Test
    void everyExampleOfTheJavadocRunsAndLeavesTheHostWorking() throws IOException {
        List<String> examples = new ArrayList<>();
        try (Stream<Path> files = Files.walk(SOURCES)) {
            for (Path file : files.filter(Files::isRegularFile).sorted().toList()) {
                JAVADOC.matcher(Files.readString(file))
                        .results()
                        .forEach(block -> examples.add("{" + block.group(1).replaceAll("(?m)^ *\\*", "") + "\n}"));
            }
        }
        assertTrue(examples.size() > 5, examples::toString);

        assertRunsAndLeavesTheHostWorking(String.join("\n", examples));
    }

    @Test
    void otherJobsOfTheLibrarysPageRunAndLeaveTheHostWorking() throws IOException {
        Files.createDirectories(work.resolve("rootfs/bin"));
        Files.copy(Path.of("/bin/sh"), work.resolve("rootfs/bin/sh"));

        assertRunsAndLeavesTheHostWorking(new Page("library.md").blocks("java").get(2));

        assertTrue(Files.size(work.resolve("host.json")) > 0 && Files.size(work.resolve("node.tar")) > 0);
    }

    private void assertRunsAndLeavesTheHostWorking(String statements) throws IOException {
        String imports = Pattern.compile("exports ([\\w.]+);")
                .matcher(Files.readString(SOURCES.resolve("module-info.java")))
                .results()
                .map(export -> "import " + export.group(1) + ".*;")
                .collect(Collectors.joining("\n"));
        String code = statements.replace("Host.local()", "machine");
        assertFalse(code.contains("Path.of(\"/") || code.contains("AndRestart"), code);

        Exec.run(new ProcessBuilder(
                                Path.of(System.getProperty("java.home"), "bin", "java")
                                        .toString(),
                                "-XX:TieredStopAtLevel=1",
                                "-cp",
                                System.getProperty("java.class.path"),
                                Files.writeString(work.resolve("Examples.java"), PROGRAM.formatted(imports, code))
                                        .toString(),
                                root.toString())
                        .directory(work.toFile()))
                .requireSuccess();

        assertSucceeds(Run.cdi("doctor", "--root", root), "doctor");
    }
}
