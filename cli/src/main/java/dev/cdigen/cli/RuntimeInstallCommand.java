package dev.cdigen.cli;

import dev.cdigen.internal.host.HostPath;
import dev.cdigen.internal.host.Machine;
import dev.cdigen.internal.host.VisibleHost;
import dev.cdigen.internal.installer.RuntimeRenewal;
import java.io.IOException;
import java.util.List;

/** {@code cdi runtime install}. */
final class RuntimeInstallCommand extends Action {
    private final Flag<String> programs =
            add(Flag.text("--program FILE", "Where to put it. The name decides what it does. Repeatable.")
                    .repeatable()
                    .required());
    private final Flag<Boolean> trustPods =
            add(Flag.toggle("--trust-pods", "Give any pod the GPUs that it names, allocated or not."));
    private final RootFlag root = include(new RootFlag());
    private final WriteFlags write = include(new WriteFlags());

    RuntimeInstallCommand() {
        super(
                "install",
                "Install cdigen's runtime, and change no engine's config.%nIt needs no driver.",
                "cdi runtime install --program /opt/bin/nvidia-container-runtime --dry-run");
    }

    @Override
    void run(Report report) throws IOException {
        if (programs.values().stream().anyMatch(path -> !path.startsWith("/"))) {
            throw new UsageException("give --program an absolute path, as the host sees it");
        }
        List<HostPath> paths = programs.values().stream().map(HostPath::of).toList();
        VisibleHost host = new VisibleHost(Machine.of(root.host()));
        report.write(RuntimeRenewal.planAt(paths, trustPods.isOn(), host), write);
    }
}
