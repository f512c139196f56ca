package dev.cdigen.cli.flag;

/** A command line that is wrong: a value that cannot be read, or options that do not go together. */
public final class UsageException extends RuntimeException {
    private static final long serialVersionUID = 1;

    public UsageException(String message) {
        super(message);
    }
}
