package dev.cdigen.internal.edit;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.nio.file.Path;

/**
 * Deletes a directory with all that is in it, following no link. It loses its name at once, and its content only when
 * the whole transaction has succeeded.
 */
public final class OldDirectory extends DirectoryWrite {
    /** Asked at the last moment, since a use may begin after the planning. */
    public interface Use {
        boolean exists() throws IOException;
    }

    private final boolean existed;
    private final Use use;

    private OldDirectory(Path target, String name, Use use) {
        super(target, name);
        this.use = use;
        this.existed = exists();
    }

    /** Diffs and failures call it {@code name}. */
    public static OldDirectory plan(Path target, String name, Use use) {
        return new OldDirectory(target, name, use);
    }

    @Override
    public boolean isNeeded() {
        return existed;
    }

    @Override
    public boolean removes() {
        return true;
    }

    @Override
    public String diff() {
        return UnifiedDiff.of(name(), existed ? "a directory that is no longer used\n" : "", "", 0);
    }

    @Override
    public Rollback perform() throws IOException {
        return exists() && !use.exists() ? move(target(), scratch()) : () -> {};
    }

    private boolean exists() {
        return Files.isDirectory(target(), LinkOption.NOFOLLOW_LINKS);
    }
}
