package dev.cdigen.cli.shipping;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.cdigen.testing.Exec;
import dev.cdigen.testing.FakeHost;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** The archive, unpacked away from the checkout. */
class ArchiveIT {
    @TempDir
    Path scratch;

    private Path home;
    private Path cdi;

    @BeforeEach
    void unpack() throws IOException {
        home = Dist.unpack(Dist.ARCHIVE, scratch.resolve("my tööls [1] $x"));
        cdi = home.resolve("bin/cdi");
    }

    @Test
    void runsThroughLinksAndRelativePaths() throws IOException {
        Files.createSymbolicLink(scratch.resolve("first"), scratch.relativize(cdi));
        Path second = Files.createSymbolicLink(scratch.resolve("second"), scratch.resolve("first"));
        Path bin = Files.createSymbolicLink(scratch.resolve("bin"), home.resolve("bin"));

        assertEquals(Dist.VERSION_RUN, Exec.run(second, "--version"));
        assertEquals(Dist.VERSION_RUN, Exec.run(bin.resolve("cdi"), "--version"));
        assertEquals(Dist.VERSION_RUN, Exec.run("env", "-C", home, "bin/cdi", "--version"));
        assertEquals(Dist.VERSION_RUN, Exec.run("env", "-C", bin, "bash", "cdi", "--version"));
    }

    @ParameterizedTest
    @ValueSource(strings = {"LC_ALL=C", "LANG=tr_TR.ISO-8859-9", "PATH=/nowhere", "A=b"})
    void takesAnyLettersInAnEmptyEnvironment(String variable) throws IOException {
        Path snapshot = Files.copy(Dist.JETSON, scratch.resolve("größe 主机.json"));
        Path output = scratch.resolve("spéc ü.json");

        Exec run = Exec.run("env", "-i", variable, cdi, "generate", "--snapshot", snapshot, "--output", output);

        assertEquals("changed " + output + "\n", run.requireSuccess());
        assertEquals(Dist.jetsonSpec(), Files.readString(output));
    }

    @ParameterizedTest
    @ValueSource(strings = {"JAVA_TOOL_OPTIONS", "JDK_JAVA_OPTIONS", "_JAVA_OPTIONS", "_JAVA_LAUNCHER_DEBUG"})
    void ignoresJavasVariables(String name) throws IOException {
        assertEquals(Dist.VERSION_RUN, Exec.run("env", name + "=-verbose:class", cdi, "--version"));
    }

    @Test
    void writesYamlWithoutDatabind() throws IOException {
        assertFalse(Exec.run("jar", "tf", home.resolve("lib/cdi.jar"))
                .requireSuccess()
                .contains("/databind/"));
        assertEquals(
                Files.readString(Dist.JETSON.resolveSibling("mounts.yaml")),
                Exec.run(cdi, "generate", "--snapshot", Dist.JETSON, "--format", "yaml")
                        .requireSuccess());
        Exec.run(cdi, "validate", Dist.JETSON.resolveSibling("mounts.yaml")).requireSuccess();
    }

    @Test
    void passesOnTheExitCode() throws IOException {
        assertEquals(2, Exec.run(cdi, "no-such-command").exitCode());
    }

    @Test
    void refusesAJavaHomeThatWillNotDo() throws IOException {
        FakeHost.in(scratch).script("/old/bin/java", "#!/bin/sh\necho 'java version \"1.8.0_402\"' >&2\n");
        String message = "cdi: needs Java 17 or later, and %s; correct JAVA_HOME or unset it\n";

        assertEquals(
                new Exec(1, "", message.formatted(scratch + "/old/bin/java is version 1.8.0_402")),
                Exec.run("env", "JAVA_HOME=" + scratch + "/old", cdi, "--version"));
        assertEquals(
                new Exec(1, "", message.formatted("there is no /nowhere/bin/java")),
                Exec.run("env", "JAVA_HOME=/nowhere", cdi, "--version"));
    }

    @Test
    void looksPastAnOldJavaAndSaysSoIfThereIsNoOther() throws IOException {
        FakeHost.in(scratch).script("/old/bin/java", "#!/bin/sh\n").file("/old/release", "JAVA_VERSION=\"11.0.2\"\n");
        String path = "PATH=" + scratch + "/old/bin";
        String hidden = "mount -t tmpfs tmpfs /usr/lib/jvm && exec env -i \"$@\"";
        String message = "cdi: needs Java 17 or later, and %s; install openjdk-17-jre-headless or set JAVA_HOME\n";

        assertEquals(Dist.VERSION_RUN, Exec.run("env", "-i", path, cdi, "--version"));
        assertEquals(
                new Exec(1, "", message.formatted(scratch + "/old/bin/java is version 11.0.2")),
                Exec.run("unshare", "--mount", "sh", "-c", hidden, "sh", path, cdi));
        assertEquals(
                new Exec(1, "", message.formatted("found none")),
                Exec.run("unshare", "--mount", "sh", "-c", hidden, "sh", "PATH=/nowhere", cdi));
    }

    @Test
    void hasAManualPageThatSaysWhatTheHelpDoes() throws IOException {
        List<Path> pages;
        try (Stream<Path> files = Files.list(home.resolve("share/man/man1"))) {
            pages = files.toList();
        }
        for (Path page : pages) {
            assertEquals("", Exec.run("man", "--warnings", "-l", page).err(), page.toString());
        }
        String manual = Exec.run("man", "-l", home.resolve("share/man/man1/cdi-runtime-configure.1.gz"))
                .requireSuccess();
        List<String> options = Pattern.compile("--[a-z.-]+[a-z]")
                .matcher(Exec.run(cdi, "runtime", "configure", "--help").requireSuccess())
                .results()
                .map(match -> match.group())
                .toList();

        assertTrue(options.contains("--set-as-default"));
        for (String aliasOrRare : List.of("--nvidia-set-as-default", "--cdi.enable,", "--containerd-version")) {
            assertTrue(manual.contains(aliasOrRare), manual);
        }
        assertEquals(
                List.of(),
                options.stream().filter(name -> !manual.contains(name)).toList());
        assertTrue(Pattern.compile("cdi \\d+\\.\\d+").matcher(manual).find(), manual);
    }

    @Test
    void bashCompletesCommandsAndOptions() throws IOException {
        assertEquals("generate\n", completed("cdi gen"));
        assertEquals("--set-as-default\n", completed("cdi runtime configure --set"));
    }

    @Test
    void scriptsArePlainPosixShell() throws IOException {
        Exec.run("shellcheck", "-x", "-P", "SCRIPTDIR", cdi, home.resolve("lib/cache-classes"))
                .requireSuccess();
    }

    private String completed(String line) throws IOException {
        String script = """
                . "$1"; COMP_LINE=$2; COMP_WORDS=($2); COMP_CWORD=$((${#COMP_WORDS[@]} - 1))
                _complete_cdi; echo "${COMPREPLY[@]}"
                """;
        return Exec.run("bash", "-c", script, "bash", home.resolve("share/bash-completion/completions/cdi"), line)
                .requireSuccess();
    }
}
