package dev.cdigen.change.internal;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.cdigen.change.FileChange;
import dev.cdigen.document.Text;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayDeque;
import java.util.Arrays;
import java.util.Deque;
import java.util.List;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/** A file's content before and after a change. Null stands for no file, so this also creates and deletes. */
public final class Replacement implements FileChange {
    private static final int CONTEXT_LINES = 3;

    private final Path target;
    private final String name;
    private final byte @Nullable [] before;
    private final byte @Nullable [] after;
    private final boolean ownerOnly;
    private final @Nullable UnaryOperator<String> mask;

    private Replacement(
            Path target,
            String name,
            byte @Nullable [] before,
            byte @Nullable [] after,
            boolean ownerOnly,
            @Nullable UnaryOperator<String> mask) {
        this.target = target;
        this.name = name;
        this.before = before;
        this.after = after;
        this.ownerOnly = ownerOnly;
        this.mask = mask;
    }

    /** Plans to replace whatever {@code target} holds now. Diffs and failures call it {@code name}. */
    public static Replacement plan(Path target, String name, String text) throws IOException {
        byte[] before = Files.exists(target) ? Text.readBytes(target, name) : null;
        return new Replacement(target, name, before, bytes(text), false, null);
    }

    /** Plans to replace content that the caller has already read. */
    public static Replacement of(Path target, String name, @Nullable String before, @Nullable String after) {
        return new Replacement(target, name, bytes(before), bytes(after), false, null);
    }

    /** Returns this change with mode 0600 for the file. */
    public Replacement ownerOnly() {
        return new Replacement(target, name, before, after, true, mask);
    }

    /** Returns this change with a diff that has no context lines, and shows both texts through {@code mask}. */
    public Replacement confidential(UnaryOperator<String> mask) {
        return new Replacement(target, name, before, after, ownerOnly, mask);
    }

    /**
     * Applies changes in order, and takes back the earlier ones if one fails. The caller holds the {@link LockFile}
     * that covers them, so any temporary file beside them is from a run that was killed, and is deleted.
     */
    public static void applyAll(List<Replacement> changes) throws IOException {
        Deque<Replacement> applied = new ArrayDeque<>();
        try {
            for (Replacement change : changes) {
                AtomicFile.deleteLeftovers(change.target);
                change.apply();
                applied.push(change);
            }
        } catch (IOException failure) {
            try {
                for (Replacement change : applied) {
                    change.inverse().apply();
                }
            } catch (IOException another) {
                failure.addSuppressed(another);
            }
            throw failure;
        }
    }

    @Override
    public String name() {
        return name;
    }

    @Override
    public boolean isNeeded() {
        return !Arrays.equals(before, after);
    }

    @Override
    public String diff() {
        return mask == null
                ? UnifiedDiff.of(name, text(before), text(after), CONTEXT_LINES)
                : UnifiedDiff.of(name, mask.apply(text(before)), mask.apply(text(after)), 0);
    }

    @Override
    public void apply() throws IOException {
        if (!isNeeded()) {
            return;
        }
        try {
            if (after == null) {
                AtomicFile.delete(target);
            } else {
                AtomicFile.write(target, after, ownerOnly);
            }
        } catch (IOException e) {
            throw AtomicFile.failureOf(name, e);
        }
    }

    private Replacement inverse() {
        return new Replacement(target, name, after, before, ownerOnly, mask);
    }

    private static byte @Nullable [] bytes(@Nullable String text) {
        return text == null ? null : text.getBytes(UTF_8);
    }

    private static String text(byte @Nullable [] bytes) {
        return bytes == null ? "" : new String(bytes, UTF_8);
    }
}
