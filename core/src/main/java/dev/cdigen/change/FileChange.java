package dev.cdigen.change;

import dev.cdigen.finding.CdiException;
import dev.cdigen.internal.edit.Part;
import dev.cdigen.internal.edit.Replacement;
import dev.cdigen.internal.edit.Transaction;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;

/** A planned change to one file, and to any that it cannot work without. Planning writes nothing. */
public sealed interface FileChange permits Part, Transaction {
    /**
     * Plans to give {@code target} the content {@code text}, as UTF-8.
     *
     * @throws CdiException if {@code target} exists and is not a regular file, or has hard links
     */
    static FileChange plan(Path target, String text) throws IOException {
        return Transaction.of(Replacement.plan(target, target.toString(), text));
    }

    /**
     * Does as {@link #plan(Path, String)} for text that was made from {@code source}. If that is a regular file that
     * not everyone may read, the target gets mode 0600 unless it is that same file, and the diff shows no content.
     */
    static FileChange plan(Path target, String text, Path source) throws IOException {
        return Transaction.of(Replacement.plan(target, target.toString(), text).derivedFrom(source));
    }

    /** Returns the file's name as reports show it. */
    String name();

    /** Returns whether applying this would change anything. */
    boolean isNeeded();

    /** Returns whether this deletes a single file, link or directory. */
    default boolean removes() {
        return false;
    }

    /**
     * Returns the change as a unified diff; empty if none is needed. Directories and programs are summarised, and a
     * config is shown as the settings that change, one to a line.
     */
    String diff();

    /** Returns a change for each file or directory that this covers, needed or not, in the order of writing. */
    default List<FileChange> parts() {
        return List.of(this);
    }

    /**
     * Changes the file if that is needed. Whatever happens, it holds its old content or its new. An existing file keeps
     * its owner, mode, ACL, extended attributes and any symbolic link to it; a new one gets mode 0644, and any missing
     * parents. {@link Plan#apply} describes the locks and signals.
     *
     * <p>A change that is part of a larger plan is never made alone: this carries out the whole plan.
     */
    void apply() throws IOException;
}
