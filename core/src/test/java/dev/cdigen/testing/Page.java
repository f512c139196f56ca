package dev.cdigen.testing;

import java.io.IOException;
import java.nio.file.Files;
import java.util.List;
import java.util.regex.Pattern;

/** A page in {@code docs}, for tests that run its examples. */
public record Page(String name) {
    /** Returns the text of each fenced block in that language, in order. */
    public List<String> blocks(String language) throws IOException {
        return Pattern.compile("(?s)```" + language + "\n(.*?)```")
                .matcher(Files.readString(Project.ROOT.resolve("docs").resolve(name)))
                .results()
                .map(block -> block.group(1))
                .toList();
    }
}
