package dev.cdigen.cli;

/** The exit codes, which scripts rely on. */
final class ExitCode {
    static final int DONE = 0;
    static final int FAILED = 1;
    static final int USAGE = 2;
    static final int WOULD_CHANGE = 3;
    /** {@code EX_TEMPFAIL} of {@code sysexits.h}. */
    static final int NOT_READY = 75;

    private ExitCode() {}
}
