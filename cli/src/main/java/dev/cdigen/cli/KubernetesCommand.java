package dev.cdigen.cli;

import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

/** {@code cdi kubernetes}. */
@Command(
        name = "kubernetes",
        description = "Offer GPUs to the kubelet, write manifests, or pack the driver for a kind node.",
        synopsisSubcommandLabel = "COMMAND",
        subcommands = {ServeCommand.class, RuntimeClassCommand.class, DevicePluginCommand.class, BundleCommand.class},
        footerHeading = "%nExample:%n",
        footer = "  cdi kubernetes runtime-class | kubectl apply -f -")
final class KubernetesCommand {
    @Option(
            names = {"-h", "--help"},
            usageHelp = true,
            description = "Show this help.")
    boolean help;
}
