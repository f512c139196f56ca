package dev.cdigen.cli;

import dev.cdigen.Cdi;
import dev.cdigen.setup.SetupOptions;
import dev.cdigen.setup.SetupPlan;
import java.io.IOException;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;

/** {@code cdi refresh}. */
@Command(
        name = "refresh",
        description = {
            "Write the specs again, with the options that cdi setup remembers. The boot unit runs this.",
            "Any that are given here hold for this run only."
        },
        footer = "  cdi refresh")
final class RefreshCommand extends Action {
    @Mixin
    private final RememberedFlags flags = new RememberedFlags();

    @Mixin
    private final RootOption root = new RootOption();

    @Mixin
    private final WriteOptions write = new WriteOptions();

    @Override
    void run(Report report) throws IOException {
        SetupOptions options = BootDefaults.read(root.directory())
                .map(file -> file.addTo(SetupOptions.defaults()))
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
