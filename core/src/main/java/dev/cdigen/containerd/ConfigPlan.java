package dev.cdigen.containerd;

import dev.cdigen.change.FileChange;
import dev.cdigen.change.internal.LockFile;
import dev.cdigen.change.internal.Preview;
import dev.cdigen.change.internal.Replacement;
import dev.cdigen.finding.CdiException;
import dev.cdigen.finding.Finding;
import java.io.IOException;
import java.util.List;

/** Changes to containerd's config that have been worked out and checked. Making one writes nothing. */
public final class ConfigPlan {
    /** Reads the files as they are now. */
    interface Planner {
        Draft draft() throws IOException;
    }

    private final Planner planner;
    private final Draft draft;

    private ConfigPlan(Planner planner, Draft draft) {
        this.planner = planner;
        this.draft = draft;
    }

    static ConfigPlan of(Planner planner) throws IOException {
        return new ConfigPlan(planner, planner.draft());
    }

    /**
     * Returns a change for each file that would differ, for inspection. Their diffs have no context lines and show no
     * credentials. Write them with {@link #apply}, which alone takes the lock and keeps the undo record.
     */
    public List<FileChange> changes() {
        return draft.changes().stream().<FileChange>map(Preview::new).toList();
    }

    /** Returns the warnings and notes. */
    public List<Finding> findings() {
        return draft.findings();
    }

    /** Returns whether the changes take effect only once containerd is restarted. */
    public boolean restartRequired() {
        return draft.restartRequired();
    }

    /**
     * Makes the changes. It waits for any other run on the same config, and then plans again from the files as they
     * are, so that no edit made meanwhile is lost. If a write fails, the earlier ones are taken back.
     *
     * @return the plan that was carried out, which is like this one unless the files have changed
     * @throws CdiException if the files have changed so that the work is now refused, or the undo record is unusable
     */
    public ConfigPlan apply() throws IOException {
        if (draft.isEmpty()) {
            return this;
        }
        try {
            return LockFile.holding(draft.lockFile(), draft.config().toString(), () -> {
                ConfigPlan current = of(planner);
                // Taking the lock may have created directories, which only the first draft saw missing.
                Replacement.applyAll(current.draft.writes(draft.directories()));
                return current;
            });
        } finally {
            draft.deleteEmptyDirectories();
        }
    }
}
