package dev.cdigen.cli.runtime;

import dev.cdigen.cli.action.Action;
import dev.cdigen.cli.action.Report;
import dev.cdigen.cli.action.WriteFlags;
import java.io.IOException;

public final class RuntimeRemoveCommand extends Action {
    private final EngineFlags target = include(new EngineFlags());

    private final WriteFlags write = include(new WriteFlags());

    public RuntimeRemoveCommand() {
        super(
                "remove",
                "Undo cdi runtime configure, keeping what others have changed since. Nothing is restarted.",
                "cdi runtime remove --diff");
    }

    @Override
    protected void run(Report report) throws IOException {
        if (target.isPlainContainerd()) {
            report.write("containerd", target.containerd().remove(), write);
        } else {
            report.write(target.engine().name(), target.engine().remove(), write);
        }
    }
}
