package dev.cdigen.cli;

import dev.cdigen.Cdi;
import dev.cdigen.kubernetes.RuntimeClass;

/** {@code cdi kubernetes runtime-class}. */
final class RuntimeClassCommand extends ManifestAction {
    private final Flag<String> handler = add(Flag.text(
            "--handler --nvidia-runtime-name NAME", "The runtime's name in containerd's config (default: nvidia)."));

    private final Flag<String> name =
            add(Flag.text("--name NAME", "What pods give as runtimeClassName (default: the handler)."));

    RuntimeClassCommand() {
        super(
                "runtime-class",
                "Print the RuntimeClass nvidia, for charts that name it.",
                "cdi kubernetes runtime-class");
    }

    @Override
    String manifest() {
        RuntimeClass runtimeClass = Cdi.runtimeClass(handler.orElse("nvidia"));
        return name.applyTo(runtimeClass, RuntimeClass::withName).toYaml();
    }
}
