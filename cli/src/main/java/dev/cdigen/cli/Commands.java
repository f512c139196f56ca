package dev.cdigen.cli;

import java.util.List;
import java.util.Objects;
import picocli.CommandLine;
import picocli.CommandLine.Model.CommandSpec;

/** The tree of commands. */
final class Commands {
    /** Named as text, since loading a command that is not run adds to the start-up time. */
    private static final List<String> NAMES = List.of(
            "setup",
            "doctor",
            "explain",
            "list",
            "refresh",
            "kubernetes",
            "runtime",
            "generate",
            "scan",
            "validate",
            "inject",
            "transform");

    private Commands() {}

    /** Builds the command called {@code wanted}, or all of them if there is no such command. */
    static CommandLine build(String wanted) {
        CommandSpec root = CommandSpec.create().name("cdi");
        if (NAMES.contains(wanted)) {
            return new CommandLine(root.addSubcommand(wanted, create(wanted)));
        }
        String version = Commands.class.getPackage().getImplementationVersion();
        root.mixinStandardHelpOptions(true).version("cdi " + Objects.requireNonNullElse(version, "(unpackaged)"));
        Action.setHelp(
                root,
                "Lets Docker, podman and Kubernetes containers use an NVIDIA GPU.%n"
                        + "Start with cdi setup. If a container gets no GPU, ask cdi doctor.",
                "sudo cdi setup");
        root.usageMessage().optionListHeading("%nOptions:%n");
        NAMES.forEach(name -> root.addSubcommand(name, create(name)));
        return new CommandLine(root);
    }

    private static CommandSpec create(String name) {
        return switch (name) {
            case "setup" -> new SetupCommand().declare();
            case "refresh" -> new RefreshCommand().declare();
            case "generate" -> new GenerateCommand().declare();
            case "scan" -> new ScanCommand().declare();
            case "doctor" -> new DoctorCommand().declare();
            case "validate" -> new ValidateCommand().declare();
            case "list" -> new ListCommand().declare();
            case "inject" -> new InjectCommand().declare();
            case "explain" -> new ExplainCommand().declare();
            case "runtime" ->
                group(
                        "Change or show the config of one container engine.",
                        "cdi runtime configure --runtime docker --dry-run",
                        new RuntimeConfigureCommand(),
                        new RuntimeInstallCommand(),
                        new RuntimeRefreshCommand(),
                        new RuntimeRemoveCommand(),
                        new RuntimeShowCommand());
            case "kubernetes" ->
                group(
                        "Offer GPUs to pods, label a node, or print manifests.",
                        "cdi kubernetes runtime-class",
                        new ServeCommand(),
                        new MonitorCommand(),
                        new LabelsCommand(),
                        new RuntimeClassCommand(),
                        new DevicePluginCommand(),
                        new BundleCommand());
            case "transform" ->
                group(
                        "Rewrite the paths in a CDI spec.",
                        "cdi transform root --input nvidia.json --from /host --to /",
                        new TransformRootCommand());
            default -> throw new IllegalArgumentException("no such command: " + name);
        };
    }

    private static CommandSpec group(String description, String example, Action... actions) {
        CommandSpec group = CommandSpec.create();
        Action.setHelp(group, description, example);
        Flags help = new Flags("");
        help.add(Flag.help());
        help.declareIn(group);
        for (Action action : actions) {
            CommandSpec command = action.declare();
            group.addSubcommand(command.name(), command);
        }
        return group;
    }
}
