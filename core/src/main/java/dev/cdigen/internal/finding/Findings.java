package dev.cdigen.internal.finding;

import dev.cdigen.finding.CdiException;
import dev.cdigen.finding.Finding;
import dev.cdigen.finding.Severity;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.UnaryOperator;

/** Gathers findings in order, without repeats, so that all of an input's problems are reported at once. */
public final class Findings {
    private final Map<String, Finding> byText = new LinkedHashMap<>();

    /** Returns the finding with another severity, for a job to which it matters more or less than usual. */
    public static Finding withSeverity(Severity severity, Finding finding) {
        MarkedText text = MarkedText.of(finding);
        return new Finding(finding.code(), severity, text.location(), text.message(), text.fix());
    }

    public static Finding asWarning(Finding finding) {
        return withSeverity(Severity.WARNING, finding);
    }

    public static Finding asNote(Finding finding) {
        return withSeverity(Severity.NOTE, finding);
    }

    public static Finding withMessage(Finding finding, UnaryOperator<String> change) {
        MarkedText text = MarkedText.of(finding);
        return new Finding(
                finding.code(), finding.severity(), text.location(), change.apply(text.message()), text.fix());
    }

    public static Finding withFix(Finding finding, String fix) {
        MarkedText text = MarkedText.of(finding);
        return new Finding(finding.code(), finding.severity(), text.location(), text.message(), fix);
    }

    /** Returns an error as a warning, for a fault that does not stand in the way of the work in hand. */
    public static Finding softened(Finding finding) {
        return finding.severity() == Severity.ERROR ? withSeverity(Severity.WARNING, finding) : finding;
    }

    public void add(Finding finding) {
        byText.putIfAbsent(finding.toString(), finding);
    }

    public void addAll(Collection<Finding> findings) {
        findings.forEach(this::add);
    }

    public boolean hasErrors() {
        return byText.values().stream().anyMatch(finding -> finding.severity() == Severity.ERROR);
    }

    /** Throws everything gathered if any of it is an error. */
    public void requireNoErrors() {
        if (hasErrors()) {
            throw new CdiException(toList());
        }
    }

    public List<Finding> toList() {
        return List.copyOf(byText.values());
    }
}
