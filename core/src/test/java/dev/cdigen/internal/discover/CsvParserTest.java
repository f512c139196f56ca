package dev.cdigen.internal.discover;

import static java.nio.charset.StandardCharsets.UTF_16;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;

import dev.cdigen.finding.Finding;
import dev.cdigen.internal.finding.Findings;
import dev.cdigen.testing.Project;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class CsvParserTest {
    private static final List<String> CLEAN = List.of("dev /dev/nvmap", "file /usr/lib/my lib.so");

    private final Findings findings = new Findings();

    private List<String> rows(String text) {
        return CsvParser.parse(text, "l4t.csv", findings).stream()
                .map(row -> (row.device() ? "dev " : "file ") + row.path())
                .toList();
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "dev, /dev/nvmap\nlib, /usr/lib/my lib.so\n",
                "\uFEFFdev, /dev/nvmap\r\n\uFEFFlib, /usr/lib/my lib.so",
                "dev,/dev/nvmap\rsym,/usr/lib/my lib.so\r",
                "DEV, /dev/nvmap\nLib, /usr/lib/my lib.so\n",
                "\"dev\",\"/dev/nvmap\"\n'lib', '/usr/lib/my lib.so'\n",
                "\"dev, /dev/nvmap\"\n\"lib, /usr/lib/my lib.so\"\n",
                "dev\t/dev/nvmap\nlib\t\t/usr/lib/my lib.so\n",
                "sep=;\ndev;/dev/nvmap\nlib; /usr/lib/my lib.so\n",
                "type,path\ndev, /dev/nvmap\n\"Type\";\"Path\"\nlib, /usr/lib/my lib.so\n",
                "Entry,Host path\ndev, /dev/nvmap\nlib, /usr/lib/my lib.so\n",
                "# a, b\n\n  #c\ndev, /dev/nvmap # memory\nlib, \"/usr/lib/my lib.so\" # x, y\n",
                "dev, /dev/nvmap,,\n,,\n\"\",\"\"\n,lib, /usr/lib/my lib.so,\"\"\n",
                "dev,\u00a0/dev/nvmap\u00a0\nlib , /usr/lib/my lib.so\u200b\n",
            })
    void fileAsPeopleSaveItGivesTheCleanRows(String text) {
        assertEquals(CLEAN, rows(text));
        assertEquals(List.of(), findings.toList());
    }

    @Test
    void separatorsAndHashesInsideANameAreKept() {
        assertEquals(
                List.of("file /a,b", "file /c#1", "file /d\"; #e"), rows("lib, /a,b\nlib, /c#1\nlib,\"/d\"\"; #e\"\n"));
    }

    @Test
    void everyBadRowIsReportedWithItsLine() {
        List<String> rows = rows("libs, /a\nlib\nlib /b\nlib, \"/c\nlib, \"/d\" x\nlib, /caf\uFFFD\nlib, /"
                + "x".repeat(70_000) + "\n/e, lib\nlib, /last\n");

        assertEquals(List.of("file /last"), rows);
        assertEquals(
                List.of(
                        "l4t.csv:1: unknown type \"libs\"",
                        "l4t.csv:2: the row has no path",
                        "l4t.csv:3: \"lib /b\" has no comma between a type and a path",
                        "l4t.csv:4: the quote before the path is never closed",
                        "l4t.csv:5: \"x\" follows the path",
                        "l4t.csv:6: the path is not UTF-8",
                        "l4t.csv:7: the path is longer than Linux allows",
                        "l4t.csv:8: unknown type \"/e\""),
                findings.toList().stream()
                        .map(finding -> finding.location() + ": " + finding.message())
                        .toList());
    }

    @Test
    void utf16IsNamedAsTheCause() {
        rows(new String("lib, /a\n".getBytes(UTF_16), UTF_8));

        assertEquals(
                List.of(
                        "l4t.csv:1: error: the file holds NUL bytes, as UTF-16 text or a workbook does; save it as CSV in UTF-8 [csv-row-invalid]"),
                findings.toList().stream().map(Finding::toString).toList());
    }

    @Test
    void everyRealListParsesWhole() throws IOException {
        try (Stream<Path> files = Files.walk(Project.sample("csv"))) {
            List<Path> lists = files.filter(Files::isRegularFile).toList();
            assertFalse(lists.isEmpty());
            for (Path list : lists) {
                String text = Files.readString(list);
                assertEquals(
                        text.lines().filter(line -> !line.isBlank()).count(),
                        rows(text).size(),
                        list.toString());
            }
        }
        assertEquals(List.of(), findings.toList());
    }

    @ParameterizedTest
    @ValueSource(strings = {"lb", "lbi", "liib", "lob", "library", "device", "symlink", "dor", "sim", "edv"})
    void aSlipForAKnownTypeIsAnError(String type) {
        assertEquals(List.of(), rows(type + ", /a\n"));
        assertEquals("unknown type \"" + type + '"', findings.toList().get(0).message());
    }
}
