package dev.cdigen.cli.action;

/** The exit codes, which scripts rely on. */
public final class ExitCode {
    public static final int DONE = 0;
    public static final int FAILED = 1;
    public static final int USAGE = 2;
    public static final int WOULD_CHANGE = 3;
    /** {@code EX_TEMPFAIL} of {@code sysexits.h}. */
    public static final int NOT_READY = 75;

    private ExitCode() {}
}
