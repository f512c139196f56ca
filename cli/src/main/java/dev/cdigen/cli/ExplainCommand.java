package dev.cdigen.cli;

import dev.cdigen.finding.Code;
import java.util.Locale;
import picocli.CommandLine.Command;
import picocli.CommandLine.Parameters;

/** {@code cdi explain}. */
@Command(
        name = "explain",
        description = "Say what a finding's code means, and how to put it right.",
        footer = "  cdi explain spec-stale")
final class ExplainCommand extends Action {
    @Parameters(paramLabel = "CODE", description = "The word in brackets at the end of a finding.")
    private String word = "";

    @Override
    void run(Report report) {
        // As it is copied from a finding, or from Java.
        String id = word.replaceAll("[\\[\\]\\s]", "").toLowerCase(Locale.ROOT).replace('_', '-');
        Code code = Code.of(id)
                .orElseThrow(
                        () -> usageError('"' + word + "\" is no code; give the word in brackets that ends a finding"));
        String text = code.explanation().replaceAll("\\[([^]]+)]\\(([^)]+)\\)", "$1 (docs/$2)");
        report.print(code.id() + "\n\n" + text + "\n");
        report.addMembers(json -> json.writeStringProperty("text", text));
    }
}
