package dev.cdigen;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.cdigen.finding.Code;
import dev.cdigen.testing.Project;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

class DocsTest {
    private static List<Path> pages() throws IOException {
        try (Stream<Path> pages = Files.list(Project.ROOT.resolve("docs"))) {
            return pages.sorted().toList();
        }
    }

    @Test
    void pageOfCodesHasEveryCodeAndNoOther() throws IOException {
        assertEquals(
                Arrays.stream(Code.values())
                        .map(code -> "## " + code.id())
                        .sorted()
                        .toList(),
                Files.readAllLines(Project.ROOT.resolve("docs/codes.md")).stream()
                        .filter(line -> line.startsWith("## "))
                        .sorted()
                        .toList());
    }

    @ParameterizedTest
    @EnumSource
    void explanationOpensWithTheSeverityAndGivesAFix(Code code) {
        String explanation = code.explanation();

        assertTrue(explanation.toUpperCase(Locale.ROOT).startsWith(code.severity() + ". "), explanation);
        assertTrue(explanation.contains("\nFix: "), explanation);
    }

    @Test
    void readmeLinksEveryPageAndNoLinkIsBroken() throws IOException {
        Path readme = Project.ROOT.resolve("README.md");
        for (Path page : pages()) {
            assertTrue(
                    Files.readString(readme).contains("(docs/" + page.getFileName() + ")"),
                    page + " is not in the README");
        }
        for (Path page : Stream.concat(pages().stream(), Stream.of(readme)).toList()) {
            Matcher link = Pattern.compile("]\\((?!https?:)([^)#]+)").matcher(Files.readString(page));
            while (link.find()) {
                assertTrue(Files.exists(page.resolveSibling(link.group(1))), page + " links to " + link.group(1));
            }
        }
    }
}
