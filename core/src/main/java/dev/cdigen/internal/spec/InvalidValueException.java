package dev.cdigen.internal.spec;

/** A broken rule. It keeps the problem and the fix apart, so that the reader can turn it into a finding. */
public final class InvalidValueException extends IllegalArgumentException {
    private static final long serialVersionUID = 1;

    private final String problem;
    private final String fix;

    public InvalidValueException(String problem, String fix) {
        super(problem + "; " + fix);
        this.problem = problem;
        this.fix = fix;
    }

    String problem() {
        return problem;
    }

    String fix() {
        return fix;
    }
}
