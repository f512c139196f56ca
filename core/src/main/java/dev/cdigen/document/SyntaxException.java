package dev.cdigen.document;

/** Text that is not well formed. The reader that catches it knows the file's name and the fix. */
public final class SyntaxException extends Exception {
    private static final long serialVersionUID = 1;

    private final int line;
    private final String problem;

    public SyntaxException(int line, String problem) {
        super(problem);
        this.line = Math.max(line, 1);
        this.problem = problem;
    }

    public int line() {
        return line;
    }

    public String problem() {
        return problem;
    }
}
