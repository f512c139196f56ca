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
public final class StreamedReplacement {
    /** Content that can be produced again and again. No method closes the stream that it is given. */
    public interface Content {
        void writeTo(OutputStream out) throws IOException;

        /** Returns lines that stand for this content in a diff. */
        String summary() throws IOException;

        /** Returns the same kind of lines for a file, which may hold anything. */
        String summaryOf(InputStream old) throws IOException;
    }

    private StreamedReplacement() {}

    /** Plans to replace whatever {@code target} holds now; with mode 0600 if {@code ownerOnly}. */
    public static Write plan(Path target, Content content, boolean ownerOnly) throws IOException {
        if (Files.exists(target) && !Files.isRegularFile(target)) {
            throw Code.IO_FAILED.refusal(target, "not a regular file", "name a file, not a directory, pipe or device");
        }
        Path file = AtomicFile.followLinks(target);
        String after = content.summary();
        String before = Files.exists(file) && holds(file, content) ? after : summaryOfOther(file, content, after);
        if (!before.equals(after)) {
            Replacement.requireNoHardLinks(file, target.toString(), Code.IO_FAILED);
        }
        return new Step(
                target,
                file,
                target.toString(),
                before,
                after,
                () -> AtomicFile.write(file, content::writeTo, ownerOnly ? AtomicFile.OWNER_ONLY : null));
    }

    /** Returns the summary of a file that does not hold the content, which differs from the {@code expected} one. */
    private static String summaryOfOther(Path file, Content content, String expected) throws IOException {
        if (!Files.exists(file)) {
            return "";
        }
        try (InputStream old = Files.newInputStream(file)) {
            String summary = content.summaryOf(old);
            return summary.equals(expected) ? summary + "(other bytes)\n" : summary;
        }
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
