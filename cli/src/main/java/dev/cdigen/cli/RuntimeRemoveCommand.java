package dev.cdigen.cli;

import java.io.IOException;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;

@Command(
        name = "remove",
        description = "Undo cdi runtime configure, keeping what others have changed since. Nothing is restarted.",
        footer = "  cdi runtime remove --diff")
final class RuntimeRemoveCommand extends Action {
    @Mixin
    private ContainerdOptions target = new ContainerdOptions();

    @Mixin
    private WriteOptions write = new WriteOptions();

    @Override
    void run(Report report) throws IOException {
        if (target.isPlainContainerd()) {
            report.write("containerd", target.containerd().remove(), write);
        } else {
            report.write(target.engine().name(), target.engine().remove(), write);
        }
    }
}
