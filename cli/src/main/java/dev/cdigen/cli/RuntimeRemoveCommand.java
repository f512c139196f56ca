package dev.cdigen.cli;

import dev.cdigen.containerd.Containerd;
import java.io.IOException;
import java.util.Optional;

final class RuntimeRemoveCommand extends Action {
    private final EngineFlags target = include(new EngineFlags());

    private final WriteFlags write = include(new WriteFlags());

    RuntimeRemoveCommand() {
        super(
                "remove",
                "Undo cdi runtime configure, and keep others' changes.%nNothing is restarted.",
                "cdi runtime remove --dry-run");
    }

    @Override
    void run(Report report) throws IOException {
        Optional<Containerd> containerd = target.containerd();
        report.write(
                target.label(),
                containerd.isPresent()
                        ? containerd.get().remove()
                        : target.engine().remove(),
                write);
    }
}
