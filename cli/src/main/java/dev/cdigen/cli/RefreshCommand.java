package dev.cdigen.cli;

import dev.cdigen.Cdi;
import dev.cdigen.setup.SetupOptions;
import dev.cdigen.setup.SetupPlan;
import java.io.IOException;
import java.util.Optional;

/** {@code cdi refresh}. */
final class RefreshCommand extends Action {
    private final RememberedFlags flags = include(new RememberedFlags());

    private final RootOption root = include(new RootOption());

    private final WriteOptions write = include(new WriteOptions());

    RefreshCommand() {
        super(
                "refresh",
                "Write the specs again, with the options that cdi setup remembers. The boot unit runs this.%nAny"
                        + " that are given here hold for this run only.",
                "cdi refresh");
    }

    @Override
    void run(Report report) throws IOException {
        Optional<BootDefaults> defaults = BootDefaults.read(root.directory());
        if (defaults.filter(BootDefaults::isStrict).isPresent()) {
            report.failOnWarnings();
        }
        SetupOptions options = defaults.map(file -> file.flags().addTo(SetupOptions.defaults()))
                .orElse(SetupOptions.defaults());
        SetupPlan plan = Cdi.setup(root.host()).planRefresh(flags.addTo(options));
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
