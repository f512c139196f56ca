package dev.cdigen.cli;

import dev.cdigen.internal.installer.RuntimeRemoval;
import dev.cdigen.internal.option.Key;
import dev.cdigen.internal.option.OptionAccess;
import dev.cdigen.internal.option.OptionValues;
import dev.cdigen.internal.state.SetupRecord;
import dev.cdigen.setup.Setup;
import dev.cdigen.setup.SetupOptions;
import dev.cdigen.setup.SetupPlan;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Optional;

/**
 * Ends a take-over on a host where the package cdigen-toolkit has replaced NVIDIA's packages. It leaves their programs
 * at work, so that they can be given back if the host does not work with ours.
 *
 * @param wasSetUp whether the host had a set-up before this run, which must then stay
 */
record PackageSwap(boolean wasSetUp) {
    private static final Path PACKAGE_FILE = Path.of(RuntimeRemoval.TOOLKIT_PACKAGE_FILE.toString());
    private static final Path SETUP_RECORD = Path.of(SetupRecord.PATH.toString());

    /** Returns nothing unless this machine has the package. Call it before the take-over. */
    static Optional<PackageSwap> find() {
        return Files.exists(PACKAGE_FILE) ? Optional.of(new PackageSwap(Files.exists(SETUP_RECORD))) : Optional.empty();
    }

    /** Deletes NVIDIA's programs if the report has no failure, and otherwise gives back those that were set aside. */
    void finish(Setup setup, SetupOptions options, SetupPlan takeOver, Report report) throws IOException {
        SetupOptions ended = options.withTakeOver(false);
        if (!report.failed()) {
            setup.plan(OptionAccess.with(ended, OptionValues.NONE.with(Key.FORGET_TOOLKIT, true)))
                    .apply();
        } else if (setsProgramsAside(takeOver)) {
            (wasSetUp ? setup.plan(ended) : setup.planUndo()).apply();
            report.print("put NVIDIA's programs back, so containers run as they did before\n");
        }
    }

    static boolean setsProgramsAside(SetupPlan takeOver) {
        return takeOver.changes().stream().anyMatch(change -> change.name().matches("/usr/bin/.*\\.cdigen-aside"));
    }
}
