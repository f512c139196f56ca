package dev.cdigen.cli;

import dev.cdigen.finding.Finding;
import dev.cdigen.internal.collect.Lists;
import dev.cdigen.internal.finding.Advice;
import java.util.List;

/** A finding as people read it: one line that ends in its code, and below that each line to paste, indented. */
final class FindingText {
    private static final String INDENT = "    ";

    private FindingText() {}

    static List<String> lines(Finding spelled) {
        Finding sentence = new Finding(
                spelled.code(),
                spelled.severity(),
                spelled.location(),
                spelled.message(),
                Advice.of(spelled).words());
        return Lists.concat(
                List.of(Terminal.oneLine(sentence)),
                Lists.map(toPaste(spelled), line -> INDENT + Terminal.oneLine(line)));
    }

    static List<String> toPaste(Finding spelled) {
        return Lists.map(Advice.of(spelled).lines(), line -> (line.needsRoot() ? "sudo " : "") + line.text());
    }
}
