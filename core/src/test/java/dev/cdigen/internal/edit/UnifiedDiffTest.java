package dev.cdigen.internal.edit;

import static org.junit.jupiter.api.Assertions.assertEquals;

import java.util.ArrayList;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import net.jqwik.api.Arbitraries;
import net.jqwik.api.Arbitrary;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.Provide;
import org.junit.jupiter.api.Test;

class UnifiedDiffTest {
    @Test
    void nearbyChangesShareAHunkAndDistantOnesDoNot() {
        assertEquals("""
                --- f
                +++ f
                @@ -1,4 +1,3 @@
                -a
                +A
                 b
                -c
                 d
                @@ -7,1 +6,2 @@
                 g
                +h
                """, UnifiedDiff.of("f", "a\nb\nc\nd\ne\nf\ng\n", "A\nb\nd\ne\nf\ng\nh\n", 1));
    }

    @Test
    void aMissingFinalNewlineIsMarked() {
        assertEquals(
                "--- f\n+++ f\n@@ -1,1 +1,1 @@\n-a\n\\ No newline at end of file\n+a\n",
                UnifiedDiff.of("f", "a", "a\n", 3));
    }

    @Test
    void anEmptySideCountsFromLineZero() {
        assertEquals("--- f\n+++ f\n@@ -0,0 +1,1 @@\n+a\n", UnifiedDiff.of("f", "", "a\n", 3));
    }

    @Test
    void textsTooLongToAlignStillGiveATrueDiff() {
        List<String> before = IntStream.range(0, 5000).mapToObj(i -> i + "\n").toList();
        List<String> after =
                IntStream.range(0, 5000).mapToObj(i -> (2 * i + 1) + "\n").toList();
        assertEquals(after, patch(before, UnifiedDiff.of("f", String.join("", before), String.join("", after), 3)));
    }

    @Provide
    Arbitrary<List<String>> texts() {
        return Arbitraries.of("a\n", "b\n", "c\r\n", "\n", "-\n", "@@\n").list().ofMaxSize(12);
    }

    @Property(seed = "4", tries = 500)
    void patchingTheOldTextGivesTheNew(
            @ForAll("texts") List<String> before, @ForAll("texts") List<String> after, @ForAll boolean context) {
        String diff = UnifiedDiff.of("f", String.join("", before), String.join("", after), context ? 3 : 0);
        assertEquals(after, patch(before, diff));
    }

    /** Applies a diff strictly: each hunk must stand exactly where its header says. */
    private static List<String> patch(List<String> before, String diff) {
        List<String> result = new ArrayList<>();
        int at = 0;
        for (String line : Stream.of(diff.split("(?<=\n)")).skip(2).toList()) {
            Matcher hunk = Pattern.compile("@@ -(\\d+),(\\d+) .*\n").matcher(line);
            if (hunk.matches()) {
                int start = Integer.parseInt(hunk.group(1)) - (hunk.group(2).equals("0") ? 0 : 1);
                result.addAll(before.subList(at, start));
                at = start;
                continue;
            }
            if (!line.startsWith("+")) {
                assertEquals(before.get(at++), line.substring(1));
            }
            if (!line.startsWith("-")) {
                result.add(line.substring(1));
            }
        }
        result.addAll(before.subList(at, before.size()));
        return result;
    }
}
