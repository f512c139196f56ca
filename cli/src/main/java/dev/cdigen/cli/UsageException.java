package dev.cdigen.cli;

/** A command line that is wrong: a value that cannot be read, or options that do not go together. */
final class UsageException extends RuntimeException {
    private static final long serialVersionUID = 1;

    UsageException(String message) {
        super(message);
    }
}
