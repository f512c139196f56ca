package dev.cdigen.change;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.cdigen.document.Text;
import dev.cdigen.finding.CdiException;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/** A planned write of one file. Planning reads the file and writes nothing. */
public final class FileChange {
    private final Path target;
    private final byte @Nullable [] before;
    private final byte[] after;

    private FileChange(Path target, byte @Nullable [] before, byte[] after) {
        this.target = target;
        this.before = before;
        this.after = after;
    }

    /**
     * Plans to give {@code target} the content {@code text}, as UTF-8.
     *
     * @throws CdiException if {@code target} exists and is not a regular file
     */
    public static FileChange plan(Path target, String text) throws IOException {
        byte[] before = Files.exists(target) ? Text.readBytes(target, target.toString()) : null;
        return new FileChange(target, before, text.getBytes(UTF_8));
    }

    /** Returns the file's name as reports show it. */
    public String name() {
        return target.toString();
    }

    /** Returns whether applying this would change anything. */
    public boolean isNeeded() {
        return !Arrays.equals(before, after);
    }

    /** Returns the change as a unified diff; empty if none is needed. */
    public String diff() {
        return UnifiedDiff.of(name(), before == null ? "" : new String(before, UTF_8), new String(after, UTF_8), 3);
    }

    /**
     * Writes the file if that is needed. Whatever happens, it holds its old content or its new. An existing file keeps
     * its mode, its owner and any symbolic link to it; a new one gets mode 0644, and any missing parents.
     */
    public void apply() throws IOException {
        if (isNeeded()) {
            AtomicFile.write(target, after);
        }
    }
}
