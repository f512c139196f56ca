package dev.cdigen.cli;

import dev.cdigen.Cdi;
import dev.cdigen.host.Host;
import dev.cdigen.internal.host.Machine;
import dev.cdigen.internal.host.Tree;
import dev.cdigen.internal.state.DefaultsFile;
import dev.cdigen.setup.SetupOptions;
import dev.cdigen.setup.SetupPlan;
import java.io.IOException;

/** {@code cdi refresh}. */
final class RefreshCommand extends Action {
    private final RememberedFlags flags = includeShowing(new RememberedFlags(), "--wait");

    private final RootFlag root = include(new RootFlag());

    private final WriteFlags write = include(new WriteFlags());

    RefreshCommand() {
        super(
                "refresh",
                "Catch up with a new driver or GPU, as is done at each boot.%n"
                        + "It uses the options that cdi setup remembers. Others hold for this run only.",
                "cdi refresh");
    }

    @Override
    void run(Report report) throws IOException {
        Host host = root.host();
        if (DefaultsFile.read(new Tree(Machine.of(host))).isStrict()) {
            report.failOnWarnings();
        }
        SetupPlan plan = Cdi.setup(host).planRefresh(flags.addTo(SetupOptions.defaults()));
        report.add(plan.findings());
        if (report.failed()) {
            return;
        }
        SetupPlan done = write.writes() ? plan.apply() : plan;
        report.describe(done.changes(), write);
        if (done.changes().isEmpty()) {
            report.print(done.specFile().orElseThrow() + " is up to date\n");
        }
    }
}
