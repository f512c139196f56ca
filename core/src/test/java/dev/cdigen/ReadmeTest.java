package dev.cdigen;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.cdigen.change.FileChange;
import dev.cdigen.generate.GenerateOptions;
import dev.cdigen.host.Host;
import dev.cdigen.testing.Golden;
import dev.cdigen.testing.Project;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import javax.tools.ToolProvider;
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

    @Test
    void libraryPageOpensWithAProgramThatCompiles(@TempDir Path directory) throws IOException {
        Path source = Files.writeString(directory.resolve("Example.java"), firstJavaBlock("docs/library.md"));
        ByteArrayOutputStream errors = new ByteArrayOutputStream();

        int result = ToolProvider.getSystemJavaCompiler().run(null, null, errors, "-proc:none", source.toString());

        assertEquals(0, result, errors.toString(UTF_8));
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
