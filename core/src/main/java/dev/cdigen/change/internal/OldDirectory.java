package dev.cdigen.change.internal;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.nio.file.Path;

/**
 * Deletes a directory with all that is in it, following no link. It loses its name at once, and its content only when
 * the whole transaction has succeeded. Whether anything still uses it is for the planner to know.
 */
public final class OldDirectory extends DirectoryWrite {
    private final boolean existed;

    private OldDirectory(Path target, String name) {
        super(target, name);
        this.existed = exists();
    }

    /** Diffs and failures call it {@code name}. */
    public static OldDirectory plan(Path target, String name) {
        return new OldDirectory(target, name);
    }

    @Override
    public boolean isNeeded() {
        return existed;
    }

    @Override
    public String diff() {
        return UnifiedDiff.of(name(), existed ? "a directory that is no longer used\n" : "", "", 0);
    }

    @Override
    public Rollback perform() throws IOException {
        return exists() ? move(target(), scratch()) : () -> {};
    }

    private boolean exists() {
        return Files.isDirectory(target(), LinkOption.NOFOLLOW_LINKS);
    }
}
