package dev.cdigen.internal.edit;

import java.io.IOException;
import java.nio.file.Path;

/**
 * A write of anything but a text, such as a link, a directory or an archive.
 *
 * @param before the lines that stand for the target in a diff; empty if there is none
 * @param after the same for the result; equal to {@code before} if the step is not needed
 */
record Step(Path target, Path entry, String name, String before, String after, Action action) implements Write {
    interface Action {
        Rollback run() throws IOException;
    }

    @Override
    public boolean isNeeded() {
        return !before.equals(after);
    }

    @Override
    public boolean removes() {
        return after.isEmpty();
    }

    @Override
    public String diff() {
        return UnifiedDiff.of(name, before, after, 0);
    }

    @Override
    public Rollback perform() throws IOException {
        Directories.create(Directories.parentOf(entry));
        return action.run();
    }
}
