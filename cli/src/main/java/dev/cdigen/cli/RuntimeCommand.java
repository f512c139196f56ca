package dev.cdigen.cli;

import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

@Command(
        name = "runtime",
        description = "Set an engine up for CDI, undo that, or show what is in force.",
        synopsisSubcommandLabel = "COMMAND",
        subcommands = {
            RuntimeConfigureCommand.class,
            RuntimeRefreshCommand.class,
            RuntimeRemoveCommand.class,
            RuntimeShowCommand.class
        },
        footerHeading = "%nExample:%n",
        footer = "  cdi runtime configure --set-as-default --dry-run")
final class RuntimeCommand {
    @Option(
            names = {"-h", "--help"},
            usageHelp = true,
            description = "Show this help.")
    boolean help;
}
