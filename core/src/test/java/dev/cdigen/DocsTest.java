package dev.cdigen;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertTrue;

import com.tngtech.archunit.core.importer.ClassFileImporter;
import dev.cdigen.finding.internal.Code;
import dev.cdigen.testing.Project;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class DocsTest {
    private static List<Path> pages() throws IOException {
        try (Stream<Path> pages = Files.list(Project.ROOT.resolve("docs"))) {
            return pages.sorted().toList();
        }
    }

    private static List<Code> codes() {
        return new ClassFileImporter()
                .importPackages("dev.cdigen").stream()
                        .filter(type -> type.isEnum() && type.isAssignableTo(Code.class))
                        .flatMap(type ->
                                Arrays.stream(type.reflect().getEnumConstants()).map(Code.class::cast))
                        .toList();
    }

    @Test
    void everyCodeIsExplainedInATable() throws IOException {
        StringBuilder rows = new StringBuilder();
        for (Path page : pages()) {
            Files.readAllLines(page).stream()
                    .filter(line -> line.startsWith("| `"))
                    .forEach(line -> rows.append(line, 0, line.indexOf('|', 1)));
        }

        assertFalse(codes().isEmpty());
        assertEquals(
                List.of(),
                codes().stream()
                        .map(Code::id)
                        .filter(id -> rows.indexOf('`' + id + '`') < 0)
                        .toList());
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
