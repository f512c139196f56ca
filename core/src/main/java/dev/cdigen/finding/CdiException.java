package dev.cdigen.finding;

import java.util.List;
import java.util.stream.Collectors;

/** Bad input or a refusal. Nothing has been written when it is thrown. Its message is the errors, one to a line. */
public final class CdiException extends RuntimeException {
    private static final long serialVersionUID = 1;

    @SuppressWarnings("serial") // The message carries the errors.
    private final List<Finding> findings;

    /** Creates an exception from all that was found, of which at least one should be an error. */
    public CdiException(List<Finding> findings) {
        super(describe(findings));
        this.findings = List.copyOf(findings);
    }

    private static String describe(List<Finding> findings) {
        boolean hasErrors = findings.stream().anyMatch(finding -> finding.severity() == Severity.ERROR);
        return findings.stream()
                .filter(finding -> !hasErrors || finding.severity() == Severity.ERROR)
                .map(Finding::toString)
                .collect(Collectors.joining("\n"));
    }

    /** Returns the errors, and whatever else was found before the work stopped. */
    public List<Finding> findings() {
        return findings;
    }

    /** Returns whether the only obstacle is a driver that is not ready yet, so that a later try may succeed. */
    public boolean isTemporary() {
        List<String> errors = findings.stream()
                .filter(finding -> finding.severity() == Severity.ERROR)
                .map(Finding::code)
                .distinct()
                .toList();
        return errors.equals(List.of(Code.DRIVER_NOT_READY.id()));
    }
}
