package dev.cdigen.internal.text;

/** Text that is not well formed. The reader that catches it knows the file's name and the fix. */
public final class SyntaxException extends Exception {
    private static final long serialVersionUID = 1;

    private final int line;

    private final boolean overLimit;

    public SyntaxException(int line, String problem) {
        this(line, problem, false);
    }

    private SyntaxException(int line, String problem, boolean overLimit) {
        super(problem);
        this.line = Math.max(line, 1);
        this.overLimit = overLimit;
    }

    static SyntaxException overLimit(int line, String problem) {
        return new SyntaxException(line, problem, true);
    }

    static SyntaxException tooDeep(int line, int maxDepth) {
        return overLimit(line, "nested more than " + maxDepth + " levels deep");
    }

    /** Returns whether the text was refused for its size or depth, and may be well formed. */
    public boolean isOverLimit() {
        return overLimit;
    }

    public int line() {
        return line;
    }

    public String problem() {
        return String.valueOf(getMessage());
    }
}
