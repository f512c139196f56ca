package dev.cdigen.cli;

import java.util.List;
import java.util.Objects;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.Model.CommandSpec;

/** The tree of commands. */
@Command(
        name = "cdi",
        mixinStandardHelpOptions = true,
        versionProvider = Commands.Version.class,
        synopsisSubcommandLabel = "COMMAND",
        description = "Gives containers an NVIDIA GPU through the Container Device Interface.",
        footerHeading = "%nExample:%n",
        footer = "  sudo cdi setup")
final class Commands {
    /** Named as text, since loading and reflecting on a command that is not run is much of the start-up time. */
    private static final List<String> NAMES = List.of(
            "setup",
            "refresh",
            "generate",
            "scan",
            "runtime",
            "kubernetes",
            "doctor",
            "validate",
            "list",
            "inject",
            "transform",
            "explain");

    private Commands() {}

    /** Builds the command called {@code wanted}, or all of them if there is no such command. */
    static CommandLine build(String wanted) {
        // Once a command is named, the root gives only its own name to messages.
        CommandLine root =
                new CommandLine(NAMES.contains(wanted) ? CommandSpec.create().name("cdi") : new Commands());
        for (String name : NAMES.contains(wanted) ? List.of(wanted) : NAMES) {
            root.addSubcommand(name, create(name));
        }

        return root;
    }

    private static Object create(String name) {
        return switch (name) {
            case "setup" -> new SetupCommand();
            case "refresh" -> new RefreshCommand();
            case "generate" -> new GenerateCommand();
            case "scan" -> new ScanCommand();
            case "runtime" -> new RuntimeCommand();
            case "kubernetes" -> new KubernetesCommand();
            case "doctor" -> new DoctorCommand();
            case "validate" -> new ValidateCommand();
            case "list" -> new ListCommand();
            case "inject" -> new InjectCommand();
            case "transform" -> new TransformCommand();
            case "explain" -> new ExplainCommand();
            default -> throw new IllegalArgumentException("no such command: " + name);
        };
    }

    static final class Version implements CommandLine.IVersionProvider {
        @Override
        public String[] getVersion() {
            return new String[] {
                "cdi "
                        + Objects.requireNonNullElse(
                                Commands.class.getPackage().getImplementationVersion(), "(unpackaged)")
            };
        }
    }
}
