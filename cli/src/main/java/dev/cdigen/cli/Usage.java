package dev.cdigen.cli;

import picocli.CommandLine.Model.CommandSpec;

/** The shape of every command's help. */
final class Usage {
    private static final int HELP_WIDTH = 100;

    private Usage() {}

    /** Gives a command its help, which ends in an example. */
    static void describe(CommandSpec command, String description, String example) {
        command.usageMessage()
                .description(description)
                .footerHeading("%nExample:%n")
                .footer("  " + example)
                .synopsisSubcommandLabel("COMMAND")
                .abbreviateSynopsis(true)
                .sortOptions(false)
                .width(HELP_WIDTH);
    }
}
