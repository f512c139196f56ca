package dev.cdigen.cli;

import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

@Command(
        name = "transform",
        description = "Change a spec that exists.",
        synopsisSubcommandLabel = "COMMAND",
        subcommands = TransformRootCommand.class,
        footerHeading = "%nExample:%n",
        footer = "  cdi transform root --input nvidia.json --from /host --to /")
final class TransformCommand {
    @Option(
            names = {"-h", "--help"},
            usageHelp = true,
            description = "Show this help.")
    boolean help;
}
