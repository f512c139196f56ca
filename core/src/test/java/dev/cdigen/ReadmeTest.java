package dev.cdigen;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.cdigen.change.FileChange;
import dev.cdigen.generate.GenerateOptions;
import dev.cdigen.host.Host;
import dev.cdigen.spec.Spec;
import dev.cdigen.testing.Exec;
import dev.cdigen.testing.Golden;
import dev.cdigen.testing.Project;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class ReadmeTest {
    private static void example(Path snapshot, Path directory) throws IOException {
        Host host = Host.snapshot(snapshot); // or Host.local()
        Generated result = Cdi.generate(host, GenerateOptions.defaults());
        FileChange change = result.planWrite(directory.resolve("nvidia.json"));
        if (change.isNeeded()) {
            change.apply();
        }
    }

    @Test
    void libraryExampleWritesTheSpec(@TempDir Path directory) throws IOException {
        example(Golden.DIRECTORY.resolve("jetson-orin/host.json"), directory);

        Golden.assertMatches("jetson-orin/mounts.json", Files.readString(directory.resolve("nvidia.json")));
    }

    /** The program runs in a JVM of its own, since it may exit. Only its host and its output directory are replaced. */
    @Test
    void libraryPageOpensWithAProgramThatWritesASpec(@TempDir Path directory) throws IOException {
        String program = firstJavaBlock("docs/library.md")
                .replace("Host.local()", "Host.snapshot(java.nio.file.Path.of(args[0]))")
                .replace("\"/run/cdi/", "args[1] + \"/");
        assertTrue(program.contains("args[0]") && program.contains("args[1]"), program);

        String printed = Exec.run(
                        Path.of(System.getProperty("java.home"), "bin", "java"),
                        "-XX:TieredStopAtLevel=1",
                        "-cp",
                        System.getProperty("java.class.path"),
                        Files.writeString(directory.resolve("Example.java"), program),
                        Golden.DIRECTORY.resolve("h100/host.json"),
                        directory)
                .requireSuccess();

        assertEquals(
                "nvidia.com/gpu", Spec.read(directory.resolve("nvidia.json")).kind());
        assertTrue(printed.contains("+  \"kind\": \"nvidia.com/gpu\""), printed);
    }

    private static String firstJavaBlock(String page) throws IOException {
        Matcher block = Pattern.compile("```java\n(.*?)```", Pattern.DOTALL)
                .matcher(Files.readString(Project.ROOT.resolve(page)));
        assertTrue(block.find(), page);
        return block.group(1);
    }

    @Test
    void readmeShowsThisExample() throws IOException {
        String example = firstJavaBlock("README.md");
        String source = Files.readString(Project.ROOT.resolve("core/src/test/java/dev/cdigen/ReadmeTest.java"));

        assertTrue(source.contains(example.indent(8)), example);
    }
}
