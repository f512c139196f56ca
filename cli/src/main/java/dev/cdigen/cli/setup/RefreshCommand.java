package dev.cdigen.cli.setup;

import dev.cdigen.Cdi;
import dev.cdigen.cli.action.Action;
import dev.cdigen.cli.action.Report;
import dev.cdigen.cli.action.WriteFlags;
import dev.cdigen.cli.options.RootFlag;
import dev.cdigen.setup.SetupOptions;
import dev.cdigen.setup.SetupPlan;
import java.io.IOException;
import java.util.Optional;

/** {@code cdi refresh}. */
public final class RefreshCommand extends Action {
    private final RememberedFlags flags = include(new RememberedFlags());

    private final RootFlag root = include(new RootFlag());

    private final WriteFlags write = include(new WriteFlags());

    public RefreshCommand() {
        super(
                "refresh",
                "Write the specs again, with the options that cdi setup remembers. The boot unit runs this.%nAny"
                        + " that are given here hold for this run only.",
                "cdi refresh");
    }

    @Override
    protected void run(Report report) throws IOException {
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
