package dev.cdigen;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.cdigen.finding.Code;
import dev.cdigen.testing.Project;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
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
    private static final Path README = Project.ROOT.resolve("README.md");
    private static final Pattern LINK = Pattern.compile("]\\((?!https?:)([^)#]*)(?:#([^)]+))?\\)");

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
    void readmeLinksEveryPage() throws IOException {
        for (Path page : pages()) {
            assertTrue(
                    Files.readString(README).contains("(docs/" + page.getFileName() + ")"),
                    page + " is not in the README");
        }
    }

    @Test
    void everyLinkLeadsToAFileAndItsHeading() throws IOException {
        List<String> broken = new ArrayList<>();
        for (Path page : Stream.concat(pages().stream(), Stream.of(README)).toList()) {
            Matcher link = LINK.matcher(Files.readString(page));
            while (link.find()) {
                Path target = link.group(1).isEmpty() ? page : page.resolveSibling(link.group(1));
                if (!Files.exists(target)
                        || (link.group(2) != null && !anchors(target).contains(link.group(2)))) {
                    broken.add(page.getFileName() + ": " + link.group());
                }
            }
        }
        assertEquals(List.of(), broken);
    }

    /** Returns the anchors that GitHub makes of a page's headings. */
    private static List<String> anchors(Path page) throws IOException {
        return Files.readAllLines(page).stream()
                .filter(line -> line.matches("#+ .*"))
                .map(line ->
                        line.replaceAll("^#+ |[^\\w -]", "").replace(' ', '-').toLowerCase(Locale.ROOT))
                .toList();
    }
}
