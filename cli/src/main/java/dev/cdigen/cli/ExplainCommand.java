package dev.cdigen.cli;

import dev.cdigen.finding.Code;
import dev.cdigen.internal.text.Members;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.stream.Stream;

/** {@code cdi explain}. */
final class ExplainCommand extends Action {

    ExplainCommand() {
        super("explain", "Say more about an error, warning or note, by its code.", "cdi explain spec-stale");
    }

    @Override
    Optional<Operands> operandsTaken() {
        List<String> codes = Stream.of(Code.values()).map(Code::id).toList();
        return Optional.of(new Operands("CODE", "1", "The word in brackets at the end of a finding.", codes));
    }

    @Override
    void run(Report report) {
        String word = operands().get(0);
        // Accept the code as it is copied from a finding, in brackets, or as the Java constant.
        String id = word.replaceAll("[\\[\\]\\s]", "").toLowerCase(Locale.ROOT).replace('_', '-');
        Code code = Code.of(id)
                .orElseThrow(() -> new UsageException(
                        '"' + word + "\" is no code; give the word in brackets that ends a finding"));
        String text = code.explanation().replaceAll("\\[([^]]+)]\\(([^)]+)\\)", "$1 (docs/$2)");
        report.print(code.id() + "\n\n" + text + "\n");
        report.addMembers(Members.with("text", text));
    }
}
