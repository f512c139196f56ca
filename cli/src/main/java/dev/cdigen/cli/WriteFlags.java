package dev.cdigen.cli;

/** The options of every command that writes. */
final class WriteFlags extends Flags {
    private final Flag<Boolean> check =
            add(Flag.toggle("--check", "Write nothing, and exit 3 if something would change."));

    private final Flag<Boolean> diff = add(Flag.toggle("--diff", "Print what changes, and still write."));

    private final Flag<Boolean> dryRun = add(Flag.toggle("--dry-run", "Write nothing, and print what would change."));

    WriteFlags() {
        super("Writing");
    }

    boolean writes() {
        return !check.isOn() && !dryRun.isOn();
    }

    boolean showsDiff() {
        return diff.isOn() || dryRun.isOn();
    }

    boolean failsOnChange() {
        return check.isOn() && !dryRun.isOn();
    }

    boolean isAnyGiven() {
        return check.isOn() || diff.isOn() || dryRun.isOn();
    }
}
