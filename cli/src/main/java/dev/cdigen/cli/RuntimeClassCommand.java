package dev.cdigen.cli;

import dev.cdigen.kubernetes.RuntimeClass;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

/** {@code cdi kubernetes runtime-class}. */
@Command(
        name = "runtime-class",
        description = "Print the RuntimeClass through which pods select the NVIDIA runtime.",
        footer = "  cdi kubernetes runtime-class | kubectl apply -f -")
final class RuntimeClassCommand extends ManifestAction {
    @Option(
            names = {"--handler", "--nvidia-runtime-name"},
            order = 1,
            paramLabel = "NAME",
            description = "The runtime's name in containerd's config (default: nvidia).")
    private String handler = "nvidia";

    @Option(
            names = "--name",
            order = 2,
            paramLabel = "NAME",
            description = "What pods give as runtimeClassName (default: the handler).")
    private @Nullable String name;

    @Override
    String manifest() {
        RuntimeClass runtimeClass = RuntimeClass.forHandler(handler);
        return (name == null ? runtimeClass : runtimeClass.withName(name)).toYaml();
    }
}
