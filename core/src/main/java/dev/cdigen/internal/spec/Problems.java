package dev.cdigen.internal.spec;

import dev.cdigen.finding.Code;
import dev.cdigen.finding.Finding;
import dev.cdigen.finding.Severity;
import dev.cdigen.internal.finding.Findings;
import dev.cdigen.internal.text.Node;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.function.Supplier;

/** One file's findings, given back in the order of its lines. */
final class Problems {
    private static final int MAX_SHOWN = 1000;

    private record AtLine(int line, Finding finding) {}

    private final String file;
    private final List<AtLine> found = new ArrayList<>();
    private int errors;
    private boolean truncated;

    Problems(String file) {
        this.file = file;
    }

    void add(Code code, int line, String message, String fix) {
        boolean error = code.severity() == Severity.ERROR;
        // The first error is kept even past the limit, because it says why the file is refused.
        if (found.size() < MAX_SHOWN || (error && errors == 0)) {
            found.add(new AtLine(line, code.at(file + ":" + line, message, fix)));
        } else {
            truncated = true;
        }
        errors += error ? 1 : 0;
    }

    void invalid(Node node, String message, String fix) {
        add(Code.SPEC_INVALID, node.line(), message, fix);
    }

    /** Returns the value, or records the rule that it breaks. */
    <T> Optional<T> attempt(Node node, Supplier<T> value) {
        try {
            return Optional.of(value.get());
        } catch (InvalidValueException e) {
            invalid(node, e.problem(), e.fix());
            return Optional.empty();
        }
    }

    /** Runs {@code step}, and records the rule that it breaks, if any. */
    void check(Node node, Runnable step) {
        try {
            step.run();
        } catch (InvalidValueException e) {
            invalid(node, e.problem(), e.fix());
        }
    }

    int errors() {
        return errors;
    }

    List<Finding> toList() {
        Findings findings = new Findings();
        found.stream().sorted(Comparator.comparingInt(AtLine::line)).forEach(at -> findings.add(at.finding()));
        if (truncated) {
            Code code = errors > 0 ? Code.SPEC_INVALID : Code.SPEC_UNUSABLE;
            findings.add(code.at(file, "there are more than " + MAX_SHOWN + " problems", "fix these to see the rest"));
        }
        return findings.toList();
    }
}
