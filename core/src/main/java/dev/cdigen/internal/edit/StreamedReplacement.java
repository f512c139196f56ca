package dev.cdigen.internal.edit;

import dev.cdigen.finding.Code;
import java.io.BufferedInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;

/** A change to a file that is too large to hold in memory. Its diff compares summaries of the two contents. */
public final class StreamedReplacement implements Write {
    /** Content that can be produced again and again. No method closes the stream that it is given. */
    public interface Content {
        void writeTo(OutputStream out) throws IOException;

        /** Returns lines that stand for this content in a diff. */
        String summary() throws IOException;

        /** Returns the same kind of lines for a file, which may hold anything. */
        String summaryOf(InputStream old) throws IOException;
    }

    private final Path target;
    private final Content content;
    private final boolean ownerOnly;

    /** Made beforehand, since the old file is gone once the change is applied. */
    private final String diff;

    private StreamedReplacement(Path target, Content content, boolean ownerOnly, String diff) {
        this.target = target;
        this.content = content;
        this.ownerOnly = ownerOnly;
        this.diff = diff;
    }

    /** Plans to replace whatever {@code target} holds now; with mode 0600 if {@code ownerOnly}. */
    public static StreamedReplacement plan(Path target, Content content, boolean ownerOnly) throws IOException {
        if (Files.exists(target) && !Files.isRegularFile(target)) {
            throw Code.IO_FAILED.refusal(target, "not a regular file", "name a file, not a directory, pipe or device");
        }
        boolean same = Files.exists(target) && holds(target, content);
        if (!same) {
            Replacement.requireNoHardLinks(AtomicFile.followLinks(target), target.toString(), Code.IO_FAILED);
        }
        return new StreamedReplacement(target, content, ownerOnly, same ? "" : diff(target, content));
    }

    @Override
    public Path target() {
        return target;
    }

    @Override
    public String name() {
        return target.toString();
    }

    @Override
    public boolean isNeeded() {
        return !diff.isEmpty();
    }

    @Override
    public String diff() {
        return diff;
    }

    @Override
    public Rollback perform() throws IOException {
        return AtomicFile.write(entry(), content::writeTo, ownerOnly ? AtomicFile.OWNER_ONLY : null);
    }

    private static String diff(Path target, Content content) throws IOException {
        String before = "";
        if (Files.exists(target)) {
            try (InputStream old = Files.newInputStream(target)) {
                before = content.summaryOf(old);
            }
        }
        String after = content.summary();
        return UnifiedDiff.of(target.toString(), before.equals(after) ? before + "(other bytes)\n" : before, after, 0);
    }

    private static boolean holds(Path target, Content content) throws IOException {
        try (InputStream old = new BufferedInputStream(Files.newInputStream(target))) {
            Comparison comparison = new Comparison(old);
            content.writeTo(comparison);
            return comparison.equal && old.read() < 0;
        }
    }

    /** Checks what is written against what a stream holds. */
    private static final class Comparison extends OutputStream {
        private final InputStream old;
        private boolean equal = true;

        Comparison(InputStream old) {
            this.old = old;
        }

        @Override
        public void write(int value) throws IOException {
            equal = equal && old.read() == (value & 0xFF);
        }

        @Override
        public void write(byte[] bytes, int offset, int length) throws IOException {
            if (equal) {
                byte[] expected = old.readNBytes(length);
                equal = Arrays.equals(expected, 0, expected.length, bytes, offset, offset + length);
            }
        }
    }
}
