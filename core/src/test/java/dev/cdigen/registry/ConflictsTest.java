package dev.cdigen.registry;

import static org.junit.jupiter.api.Assertions.assertEquals;

import dev.cdigen.finding.Finding;
import dev.cdigen.internal.oci.Conflicts;
import dev.cdigen.spec.Spec;
import dev.cdigen.spec.SpecFormat;
import dev.cdigen.testing.Exec;
import java.io.IOException;
import java.io.RandomAccessFile;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class ConflictsTest {
    private static final Spec SPEC = Specs.defining("new", "0", "all");

    @Test
    void anotherFileWithOneOfTheDevicesIsAConflict(@TempDir Path directory) throws IOException {
        Path old = Files.writeString(directory.resolve("old.yaml"), Specs.yaml("old", "1", "all"));
        Path output = directory.resolve("new.json");

        assertEquals(
                List.of(
                        old + ":9: error: " + output
                                + " also defines example.com/gpu=all, so engines use neither; remove old.yaml, or write to it instead [spec-conflict]"),
                Specs.texts(Conflicts.check(output, SPEC)));
        assertEquals(List.of(), Conflicts.check(old, SPEC));
        assertEquals(List.of(), Conflicts.check(directory.resolve("new.txt"), SPEC));
        assertEquals(List.of(), Conflicts.check(directory.resolve("missing/new.json"), SPEC));
    }

    @Test
    void aLinkToTheOutputIsASecondFile(@TempDir Path directory) throws IOException {
        Path output = Files.writeString(directory.resolve("new.yaml"), SPEC.text(SpecFormat.YAML));
        Path link = Files.createSymbolicLink(directory.resolve("link.yaml"), output);

        assertEquals(
                List.of(link + ":5"),
                Conflicts.check(output, SPEC).stream().map(Finding::location).toList());
    }

    @Test
    void neighboursThatEnginesDoNotLoadAreNoConflict(@TempDir Path directory) throws IOException {
        Files.writeString(directory.resolve("broken.yaml"), Specs.yaml("old", "0") + "colour: red\n");
        Files.writeString(
                directory.resolve("other.yaml"), Specs.yaml("old", "0").replace("/gpu", "/gpu2"));
        Files.writeString(directory.resolve("skipped.yml"), Specs.yaml("old", "0"));
        Files.createDirectory(directory.resolve("directory.json"));
        Files.createSymbolicLink(directory.resolve("dangling.json"), Path.of("gone"));
        Exec.run("mkfifo", directory.resolve("pipe.json")).requireSuccess();
        try (RandomAccessFile huge =
                new RandomAccessFile(directory.resolve("huge.json").toFile(), "rw")) {
            huge.setLength(1L << 32);
        }

        assertEquals(List.of(), Conflicts.check(directory.resolve("new.json"), SPEC));
    }
}
