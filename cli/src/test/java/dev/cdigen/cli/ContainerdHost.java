package dev.cdigen.cli;

import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.cdigen.internal.containerd.ConfigTree;
import dev.cdigen.internal.containerd.ContainerdChecks;
import dev.cdigen.internal.host.HostPath;
import dev.cdigen.internal.host.Machine;
import dev.cdigen.testing.FakeHost;
import dev.cdigen.testing.Golden;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** A directory that stands for a host with the NVIDIA runtime installed, for {@code cdi runtime} under {@code --root}. */
record ContainerdHost(FakeHost files) {
    static final String CONFIG = "/etc/containerd/config.toml";
    static final String CRI = "plugins.\"io.containerd.grpc.v1.cri\"";
    static final Path GOLDEN = Golden.DIRECTORY.resolve("containerd");

    static ContainerdHost in(Path scratch) throws IOException {
        return new ContainerdHost(FakeHost.in(Files.createTempDirectory(scratch, "host"))
                .script(
                        "/usr/bin/nvidia-container-runtime",
                        "#!/bin/sh\necho \"$@\" >>/run/work/runtime.log\nexec runc \"$@\"\n"));
    }

    static List<String> goldenCases() throws IOException {
        try (Stream<Path> cases = Files.list(GOLDEN)) {
            return cases.map(path -> path.getFileName().toString()).sorted().toList();
        }
    }

    static List<String> goldenOptions(String name) throws IOException {
        return List.of(Files.readString(GOLDEN.resolve(name).resolve("options.txt"))
                .strip()
                .split(" ", -1));
    }

    /** Returns the text of each file below a directory, by its path from there. */
    static SortedMap<String, String> texts(Path directory) throws IOException {
        SortedMap<String, String> texts = new TreeMap<>();
        if (Files.exists(directory)) {
            try (Stream<Path> tree = Files.walk(directory)) {
                for (Path file : tree.filter(Files::isRegularFile).toList()) {
                    texts.put(directory.relativize(file).toString(), Files.readString(file));
                }
            }
        }
        return texts;
    }

    ContainerdHost withGolden(String name) throws IOException {
        texts(GOLDEN.resolve(name).resolve("before"))
                .forEach((file, text) -> files.file("/etc/containerd/" + file, text));
        return this;
    }

    ContainerdHost withConfig(String text) {
        files.file(CONFIG, text);
        return this;
    }

    Path local(String path) {
        return files.root().resolve(path.substring(1));
    }

    String config() throws IOException {
        return Files.readString(local(CONFIG));
    }

    SortedMap<String, String> configFiles() throws IOException {
        return texts(local("/etc/containerd"));
    }

    /** Runs a subcommand of {@code cdi runtime}. */
    Run run(String command, String... options) {
        return run(command, List.of(options));
    }

    Run run(String command, List<String> options) {
        return Run.cdi(arguments(command, options).toArray());
    }

    /** Returns the findings that doctor has for a config, as the command prints them. */
    String diagnosis(String config) throws IOException {
        CommandLineSpelling spelling = new CommandLineSpelling(List::of);
        return ContainerdChecks.run(new ConfigTree(Machine.of(files), HostPath.of(config), Optional.empty())).stream()
                .flatMap(finding -> new FindingText(spelling).lines(finding.spelled(spelling)).stream())
                .map(line -> line + "\n")
                .collect(Collectors.joining());
    }

    /** Runs the {@code cdi runtime} command in the finding with this code. */
    Run runAdvice(String findings, String code) {
        Matcher advice = Pattern.compile("\\[" + code + "]\n    (?:sudo )?cdi runtime (\\w+)(.*)")
                .matcher(findings.replace(" --root " + files.root(), ""));
        assertTrue(advice.find(), findings);
        return run(
                advice.group(1),
                Stream.of(advice.group(2).split(" ", -1)).skip(1).toList());
    }

    /** Returns the same as a command line for a process of its own. */
    List<String> commandLine(String command, String... options) {
        return cdi(arguments(command, List.of(options)));
    }

    static List<String> cdi(List<String> arguments) {
        List<String> line = new ArrayList<>(List.of(
                Path.of(System.getProperty("java.home"), "bin", "java").toString(),
                "-XX:TieredStopAtLevel=1",
                "-XX:-UsePerfData",
                "-cp",
                System.getProperty("java.class.path"),
                Main.class.getName()));
        line.addAll(arguments);
        return line;
    }

    private List<String> arguments(String command, List<String> options) {
        return Stream.concat(
                        Stream.of("runtime", command, "--root", files.root().toString()), options.stream())
                .toList();
    }
}
