package dev.cdigen.change.internal;

import java.util.ArrayList;
import java.util.BitSet;
import java.util.List;

/** The difference between two texts, in the form that {@code patch} reads. */
final class UnifiedDiff {
    /** Past this many line pairs the differing middle is shown as replaced whole, which is still a true diff. */
    private static final long MAX_PAIRS = 16_000_000;

    /** One line of the diff, and how many lines of each text come before it. */
    private record Line(char mark, String text, int before, int after) {}

    private UnifiedDiff() {}

    static String of(String name, String before, String after, int context) {
        if (before.equals(after)) {
            return "";
        }
        List<Line> lines = align(split(before), split(after));
        BitSet shown = new BitSet();
        for (int i = 0; i < lines.size(); i++) {
            if (lines.get(i).mark() != ' ') {
                shown.set(Math.max(0, i - context), Math.min(lines.size(), i + context + 1));
            }
        }
        StringBuilder diff = new StringBuilder("--- " + name + "\n+++ " + name + "\n");
        int start = shown.nextSetBit(0);
        while (start >= 0) {
            int end = shown.nextClearBit(start);
            appendHunk(diff, lines.subList(start, end));
            start = shown.nextSetBit(end);
        }
        return diff.toString();
    }

    private static List<String> split(String text) {
        return text.isEmpty() ? List.of() : List.of(text.split("(?<=\n)"));
    }

    /** Lines the texts up along their longest common subsequence. */
    private static List<Line> align(List<String> a, List<String> b) {
        int head = 0;
        while (head < a.size() && head < b.size() && a.get(head).equals(b.get(head))) {
            head++;
        }
        int endA = a.size();
        int endB = b.size();
        while (endA > head && endB > head && a.get(endA - 1).equals(b.get(endB - 1))) {
            endA--;
            endB--;
        }
        boolean small = (endA - head + 1L) * (endB - head + 1L) <= MAX_PAIRS;
        char[][] common = small ? commonLengths(a.subList(head, endA), b.subList(head, endB)) : null;
        List<Line> lines = new ArrayList<>();
        int i = 0;
        int j = 0;
        while (i < a.size() || j < b.size()) {
            if (i < head
                    || (i >= endA && j >= endB)
                    || (i < endA && j < endB && a.get(i).equals(b.get(j)))) {
                lines.add(new Line(' ', a.get(i), i++, j++));
            } else if (j >= endB
                    || (i < endA
                            && (common == null || common[i - head + 1][j - head] >= common[i - head][j - head + 1]))) {
                lines.add(new Line('-', a.get(i), i++, j));
            } else {
                lines.add(new Line('+', b.get(j), i, j++));
            }
        }
        return lines;
    }

    private static char[][] commonLengths(List<String> a, List<String> b) {
        char[][] common = new char[a.size() + 1][b.size() + 1];
        for (int i = a.size() - 1; i >= 0; i--) {
            for (int j = b.size() - 1; j >= 0; j--) {
                common[i][j] = (char)
                        (a.get(i).equals(b.get(j))
                                ? common[i + 1][j + 1] + 1
                                : Math.max(common[i + 1][j], common[i][j + 1]));
            }
        }
        return common;
    }

    private static void appendHunk(StringBuilder diff, List<Line> hunk) {
        diff.append("@@ -").append(range(hunk.get(0).before(), hunk, '+'));
        diff.append(" +").append(range(hunk.get(0).after(), hunk, '-')).append(" @@\n");
        for (Line line : hunk) {
            diff.append(line.mark()).append(line.text());
            if (!line.text().endsWith("\n")) {
                diff.append("\n\\ No newline at end of file\n");
            }
        }
    }

    private static String range(int linesBefore, List<Line> hunk, char otherSide) {
        long count = hunk.stream().filter(line -> line.mark() != otherSide).count();
        return (count == 0 ? linesBefore : linesBefore + 1) + "," + count;
    }
}
