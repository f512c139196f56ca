package dev.cdigen.cli;

import java.io.IOException;

final class RuntimeRemoveCommand extends Action {
    private final ContainerdOptions target = include(new ContainerdOptions());

    private final WriteOptions write = include(new WriteOptions());

    RuntimeRemoveCommand() {
        super(
                "remove",
                "Undo cdi runtime configure, keeping what others have changed since. Nothing is restarted.",
                "cdi runtime remove --diff");
    }

    @Override
    void run(Report report) throws IOException {
        if (target.isPlainContainerd()) {
            report.write("containerd", target.containerd().remove(), write);
        } else {
            report.write(target.engine().name(), target.engine().remove(), write);
        }
    }
}
