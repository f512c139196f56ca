package dev.cdigen.spec;

import dev.cdigen.testing.Project;
import java.io.IOException;
import java.nio.file.Files;
import java.util.Arrays;
import java.util.List;
import java.util.regex.Pattern;
import java.util.stream.Collectors;

/** A good or a bad spec file from {@code cases.txt}, and the findings that it should get. */
public record SpecCase(String name, String text, List<String> findings) {
    private static final Pattern CHARACTER = Pattern.compile("<(\\p{XDigit}{4})>");

    public static List<SpecCase> all() throws IOException {
        String cases = Files.readString(Project.ROOT.resolve("core/src/test/resources/dev/cdigen/spec/cases.txt"));
        return Arrays.stream(cases.split("(?m)^=== "))
                .skip(1)
                .map(SpecCase::parse)
                .toList();
    }

    private static SpecCase parse(String block) {
        List<String> lines = block.lines().toList();
        String name = lines.get(0);
        String text = lines.stream()
                .skip(1)
                .filter(line -> !line.startsWith("! "))
                .map(line -> line + "\n")
                .collect(Collectors.joining());
        return new SpecCase(
                name,
                CHARACTER.matcher(text).replaceAll(code -> Character.toString(Integer.parseInt(code.group(1), 16))),
                lines.stream()
                        .filter(line -> line.startsWith("! "))
                        .map(line -> name + ":" + line.substring(2))
                        .toList());
    }

    @Override
    public String toString() {
        return name;
    }
}
