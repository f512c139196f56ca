package dev.cdigen.internal.spec;

/** Thrown for a value that engines refuse. A reader makes a finding of its problem and its fix. */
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
