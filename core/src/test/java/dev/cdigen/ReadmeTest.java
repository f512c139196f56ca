package dev.cdigen;

import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.cdigen.change.FileChange;
import dev.cdigen.generate.GenerateOptions;
import dev.cdigen.host.Host;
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

    @Test
    void readmeShowsThisExample() throws IOException {
        Matcher block = Pattern.compile("```java\n(.*?)```", Pattern.DOTALL)
                .matcher(Files.readString(Project.ROOT.resolve("README.md")));
        String source = Files.readString(Project.ROOT.resolve("core/src/test/java/dev/cdigen/ReadmeTest.java"));

        assertTrue(block.find());
        assertTrue(source.contains(block.group(1).indent(8)), block.group(1));
    }
}
