package dev.cdigen.cli;

import picocli.CommandLine.Option;

/** The options of every command that writes. */
final class WriteOptions {
    @Option(names = "--check", order = 800, description = "Write nothing, and exit 3 if something would change.")
    private boolean check;

    @Option(names = "--diff", order = 801, description = "Print what changes.")
    private boolean diff;

    @Option(names = "--dry-run", order = 802, description = "Write nothing, print what would change, and exit 0.")
    private boolean dryRun;

    boolean writes() {
        return !check && !dryRun;
    }

    boolean showsDiff() {
        return diff || dryRun;
    }

    boolean failsOnChange() {
        return check && !dryRun;
    }

    boolean isAnyGiven() {
        return check || diff || dryRun;
    }
}
