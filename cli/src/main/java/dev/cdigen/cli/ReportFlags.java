package dev.cdigen.cli;

/** The options of every command, which say how it reports. */
final class ReportFlags extends Flags {
    private final Flag<Boolean> json = add(Flag.toggle("--json", "Print the result as one JSON object."));
    private final Flag<Boolean> strict = add(Flag.toggle("--strict", "Fail on warnings too."));
    private final Flag<Boolean> quiet = add(Flag.toggle("--quiet", "Print only the problems that fail the command."));

    ReportFlags() {
        super("Reporting");
        // nvidia-ctk says more with this. Here every finding is printed anyway.
        add(Flag.toggle("--debug -d", "").hidden());
        add(Flag.help());
    }

    Report newReport(CommandLineSpelling spelling) {
        return new Report(json.isOn(), strict.isOn(), quiet.isOn(), spelling);
    }

    boolean wantsJson() {
        return json.isOn();
    }
}
