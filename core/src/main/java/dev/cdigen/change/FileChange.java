package dev.cdigen.change;

import dev.cdigen.change.internal.Preview;
import dev.cdigen.change.internal.Replacement;
import dev.cdigen.change.internal.StreamedReplacement;
import dev.cdigen.finding.CdiException;
import java.io.IOException;
import java.nio.file.Path;

/** A planned change to one file. Planning reads the file and writes nothing. */
public sealed interface FileChange permits Preview, Replacement, StreamedReplacement {
    /**
     * Plans to give {@code target} the content {@code text}, as UTF-8.
     *
     * @throws CdiException if {@code target} exists and is not a regular file
     */
    static FileChange plan(Path target, String text) throws IOException {
        return Replacement.plan(target, target.toString(), text);
    }

    /** Returns the file's name as reports show it. */
    String name();

    /** Returns whether applying this would change anything. */
    boolean isNeeded();

    /** Returns the change as a unified diff; empty if none is needed. */
    String diff();

    /**
     * Changes the file if that is needed. Whatever happens, it holds its old content or its new. An existing file keeps
     * its mode, its owner and any symbolic link to it; a new one gets mode 0644, and any missing parents.
     *
     * @throws UnsupportedOperationException if it is one of a larger plan's changes, which are applied together
     */
    void apply() throws IOException;
}
