package dev.cdigen.internal.setup;

import dev.cdigen.internal.edit.LockFile;
import dev.cdigen.internal.edit.Write;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;

/** A write of a long text that nobody edits, such as a spec, whose diff would bury those of the configs. */
record ShortDiff(Write write) implements Write {
    private static final int MAX_LINES = 30;
    private static final int LINES_SHOWN = 8;

    @Override
    public String diff() {
        List<String> lines = write.diff().lines().map(line -> line + "\n").toList();
        return lines.size() <= MAX_LINES
                ? String.join("", lines)
                : String.join("", lines.subList(0, LINES_SHOWN)) + "... and " + (lines.size() - LINES_SHOWN)
                        + " more lines\n";
    }

    @Override
    public Path target() {
        return write.target();
    }

    @Override
    public String name() {
        return write.name();
    }

    @Override
    public boolean isNeeded() {
        return write.isNeeded();
    }

    @Override
    public Rollback perform() throws IOException {
        return write.perform();
    }

    @Override
    public LockFile lock() throws IOException {
        return write.lock();
    }

    @Override
    public void deleteLeftovers() throws IOException {
        write.deleteLeftovers();
    }
}
