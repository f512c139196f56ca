package dev.cdigen.testing;

import static org.junit.jupiter.api.Assertions.assertEquals;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;

/** Compares output with the files in {@code golden-specs}. With {@code -Dgolden.update} it rewrites them instead. */
public final class Golden {
    public static final Path DIRECTORY = Project.ROOT.resolve("golden-specs");

    private Golden() {}

    public static void assertMatches(String file, String actual) throws IOException {
        Path golden = DIRECTORY.resolve(file);
        if (Boolean.getBoolean("golden.update")) {
            Files.createDirectories(golden.getParent());
            Files.writeString(golden, actual);
        }
        assertEquals(
                Files.readString(golden), actual, file + " differs; if that is meant, run mvn test -Dgolden.update");
    }
}
