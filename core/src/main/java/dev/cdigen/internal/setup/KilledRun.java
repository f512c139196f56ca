package dev.cdigen.internal.setup;

import dev.cdigen.internal.edit.HostFiles;
import dev.cdigen.internal.edit.Leftovers;
import dev.cdigen.internal.edit.Transaction;
import dev.cdigen.internal.engine.Engines;
import dev.cdigen.internal.engine.Installation;
import dev.cdigen.internal.generate.PreparedStore;
import dev.cdigen.internal.host.HostPath;
import dev.cdigen.internal.host.VisibleHost;
import dev.cdigen.internal.installer.RuntimeRenewal;
import dev.cdigen.internal.oci.Catalog;
import dev.cdigen.internal.state.SetupRecord;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

/** The locks and temporary files of a run that was killed. The next run may not write the same files. */
final class KilledRun {
    private KilledRun() {}

    /** Plans to delete them, if a lock in setup's own directory shows that a run may have been killed. */
    static Transaction planCleanup(VisibleHost host) throws IOException {
        HostFiles files = new HostFiles(host.tree());
        List<Leftovers> leftovers = new ArrayList<>(Leftovers.in(files.local(SetupRecord.PATH.parent())));
        if (!leftovers.isEmpty()) {
            for (HostPath directory : otherDirectories(host)) {
                leftovers.addAll(Leftovers.in(files.local(directory)));
            }
            // These are covered by setup's lock, and a killed undo may have deleted the record that lists them.
            for (HostPath file : BootUnits.entries()) {
                leftovers.add(new Leftovers(files.localEntry(file), files.localEntry(SetupRecord.PATH)));
            }
            for (Leftovers locked : List.copyOf(leftovers)) {
                Path undoRecord = locked.target().resolveSibling(locked.target().getFileName() + ".cdigen-undo");
                leftovers.add(new Leftovers(undoRecord, locked.subject()));
            }
        }
        return SetupPlanner.writing(leftovers);
    }

    private static List<HostPath> otherDirectories(VisibleHost host) throws IOException {
        HostPath store = new PreparedStore(host.machine(), Optional.empty()).path();
        List<HostPath> directories = new ArrayList<>(List.of(Catalog.STATIC_SPEC_DIR, Catalog.DYNAMIC_SPEC_DIR, store));
        directories.addAll(RuntimeRenewal.directories());
        for (Installation engine : Engines.find(host)) {
            if (engine.user().isEmpty()) {
                directories.add(engine.edits().directory());
            }
        }
        return directories;
    }
}
