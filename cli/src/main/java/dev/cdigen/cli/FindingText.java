package dev.cdigen.cli;

import dev.cdigen.finding.Finding;
import dev.cdigen.internal.collect.Lists;
import dev.cdigen.internal.finding.Advice;
import dev.cdigen.internal.finding.Findings;
import java.util.List;

/** A finding as people read it: one line that ends in its code, and below that each line to paste, indented. */
final class FindingText {
    private static final String INDENT = "    ";

    private final CommandLineSpelling spelling;

    FindingText(CommandLineSpelling spelling) {
        this.spelling = spelling;
    }

    List<String> lines(Finding spelled) {
        Finding sentence = Findings.withFix(spelled, Advice.of(spelled).words());
        return Lists.concat(
                List.of(Terminal.oneLine(sentence)),
                Lists.map(toPaste(spelled), line -> INDENT + Terminal.oneLine(line)));
    }

    List<String> toPaste(Finding spelled) {
        return Lists.map(Advice.of(spelled).lines(), this::text);
    }

    /** Returns a command for root as it is printed below other words. */
    String asRoot(String command) {
        return INDENT + text(new Advice.Line(command, true));
    }

    private String text(Advice.Line line) {
        if (!line.needsRoot()) {
            return line.text();
        }
        // Only cdi is told of --root. Another command would change the wrong host, so it is printed as a comment.
        boolean isHere = line.text().startsWith("cdi ") || !spelling.isForAnotherHost();
        return (isHere ? "" : "# on that host: ") + "sudo " + line.text();
    }
}
