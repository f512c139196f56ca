package dev.cdigen.internal.edit;

import com.github.difflib.DiffUtils;
import com.github.difflib.UnifiedDiffUtils;
import com.github.difflib.algorithm.Change;
import com.github.difflib.algorithm.DiffAlgorithmListener;
import com.github.difflib.patch.DeltaType;
import com.github.difflib.patch.Patch;
import java.util.List;
import java.util.concurrent.CancellationException;

/** The difference between two texts, in the form that {@code patch} reads. */
final class UnifiedDiff {
    /** Aligning takes time by the square of the lines that differ. Past this many, all is shown as replaced. */
    private static final int MAX_DIFFERING_LINES = 4000;

    private static final int MAX_UNSHORTENED_LINES = 15;
    private static final int SHORTENED_LINES = 8;

    private UnifiedDiff() {}

    static String of(String name, String before, String after, int context) {
        if (before.equals(after)) {
            return "";
        }
        List<String> old = lines(before);
        List<String> lines = UnifiedDiffUtils.generateUnifiedDiff(name, name, old, align(old, lines(after)), context);
        StringBuilder diff = new StringBuilder(lines.get(0) + "\n" + lines.get(1) + "\n");
        for (String line : lines.subList(2, lines.size())) {
            if (line.startsWith("@@")) {
                diff.append(line).append('\n');
            } else {
                diff.append(line).append(line.endsWith("\n") ? "" : "\n\\ No newline at end of file\n");
            }
        }
        return diff.toString();
    }

    static String shortened(String diff) {
        List<String> lines = lines(diff);
        return lines.size() <= MAX_UNSHORTENED_LINES
                ? diff
                : String.join("", lines.subList(0, SHORTENED_LINES)) + "... and " + (lines.size() - SHORTENED_LINES)
                        + " more lines\n";
    }

    /** Each with its ending, so that a change to that alone shows. */
    static List<String> lines(String text) {
        return text.isEmpty() ? List.of() : List.of(text.split("(?<=\n)"));
    }

    private static Patch<String> align(List<String> before, List<String> after) {
        try {
            return DiffUtils.diff(before, after, new Limit());
        } catch (CancellationException tooDifferent) {
            return Patch.generate(
                    before, after, List.of(new Change(DeltaType.CHANGE, 0, before.size(), 0, after.size())));
        }
    }

    private static final class Limit implements DiffAlgorithmListener {
        @Override
        public void diffStart() {}

        @Override
        public void diffStep(int differingLines, int most) {
            if (differingLines > MAX_DIFFERING_LINES) {
                throw new CancellationException();
            }
        }

        @Override
        public void diffEnd() {}
    }
}
