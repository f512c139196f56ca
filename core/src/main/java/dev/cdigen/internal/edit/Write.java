package dev.cdigen.internal.edit;

import java.io.IOException;
import java.nio.file.Path;

/** One atomic step of a {@link Transaction}: a kill leaves its target either as it was or as planned. */
public interface Write {
    /** Takes a step back after a failure. It only renames and deletes, which works on a full disk and when interrupted. */
    interface Rollback {
        void run() throws IOException;
    }

    /** Returns where this process writes. */
    Path target();

    /** Returns the path beside which the lock and the temporary files lie; mostly what the target leads to. */
    Path entry();

    /** Returns the target as reports and failures call it. */
    String name();

    boolean isNeeded();

    /** Returns whether the step deletes its target. */
    boolean removes();

    /** Returns a unified diff of the content, or of a summary of it; empty if the step is not needed. */
    String diff();

    /** Takes the step, which is needed. The caller holds the lock. */
    Rollback perform() throws IOException;

    /** Returns the lock that keeps other runs from the target and its temporary copies. */
    default LockFile lock() {
        return LockFile.beside(entry(), name());
    }
}
