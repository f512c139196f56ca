package dev.cdigen.cli;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.cdigen.testing.Golden;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class GenerateMergeTest {
    @TempDir
    Path directory;

    private static Run generate(Object... arguments) {
        Stream<Object> merge =
                Stream.of("generate", "--loader", "merge", "--snapshot", Golden.DIRECTORY.resolve("h100/host.json"));
        return Run.cdi(Stream.concat(merge, Stream.of(arguments)).toArray());
    }

    @Test
    void mergeIsRefusedWhereItsFilesHaveNoPlace() {
        Run printed = generate();
        Run fromSnapshot = generate("--output", directory.resolve("nvidia.json"));

        assertEquals(2, printed.exitCode());
        assertTrue(printed.err().contains("this loader needs --output FILE"), printed.err());
        assertEquals("", printed.out());
        assertEquals(1, fromSnapshot.exitCode());
        assertTrue(fromSnapshot.err().contains("give --prepared-dir"), fromSnapshot.err());
    }

    @Test
    void checkAndDiffShowMergesFiles() {
        Path spec = directory.resolve("nvidia.json");
        Path prepared = directory.resolve("prepared");

        Run run = generate("--prepared-dir", prepared, "--output", spec, "--check", "--diff");

        assertEquals(3, run.exitCode());
        assertTrue(run.out().contains("\n+a directory with files: 3, symbolic links: "), run.out());
        assertTrue(run.out().contains("\nwould change " + prepared + "/driver-"), run.out());
        assertFalse(Files.exists(prepared));
    }
}
