package dev.cdigen.internal.edit;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.cdigen.internal.host.HostPath;
import dev.cdigen.internal.text.Text;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.Optional;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/** A text file's content before and after a change. Null stands for no file, so this also creates and deletes. */
public final class Replacement implements Write {
    private static final int CONTEXT_LINES = 3;

    private final Path target;
    private final String name;
    private final byte @Nullable [] before;
    private final byte @Nullable [] after;
    private final @Nullable String mode;
    private final @Nullable UnaryOperator<String> mask;

    private Replacement(
            Path target,
            String name,
            byte @Nullable [] before,
            byte @Nullable [] after,
            @Nullable String mode,
            @Nullable UnaryOperator<String> mask) {
        this.target = target;
        this.name = name;
        this.before = before;
        this.after = after;
        this.mode = mode;
        this.mask = mask;
    }

    /** Plans to replace whatever {@code target} holds now. Diffs and failures call it {@code name}. */
    public static Replacement plan(Path target, String name, @Nullable String text) throws IOException {
        byte[] before = Files.exists(target) ? Text.readBytes(target, name) : null;
        return new Replacement(target, name, before, bytes(text), null, null);
    }

    /** Plans to replace content that the caller has already read. */
    public static Replacement of(Path target, String name, @Nullable String before, @Nullable String after) {
        return new Replacement(target, name, bytes(before), bytes(after), null, null);
    }

    /** Returns this change with mode 0600 for the file. */
    public Replacement ownerOnly() {
        return withMode(AtomicFile.OWNER_ONLY);
    }

    /** Returns this change with a mode for the file, such as {@code rwxr-xr-x}. */
    public Replacement withMode(String mode) {
        return new Replacement(target, name, before, after, mode, mask);
    }

    /** Returns this change with a diff that has no context lines, and shows both texts through {@code mask}. */
    public Replacement confidential(UnaryOperator<String> mask) {
        return new Replacement(target, name, before, after, mode, mask);
    }

    /** Returns the change that takes this one back. */
    public Replacement reversed() {
        return new Replacement(target, name, after, before, mode, mask);
    }

    /** Returns this change as an undo record keeps it. Its name must be the file's path on the host. */
    public TextEdit asEdit(String kind) {
        return new TextEdit(
                HostPath.of(name),
                kind,
                Optional.ofNullable(before).map(Text::decode),
                Optional.ofNullable(after).map(Text::decode));
    }

    @Override
    public Path target() {
        return target;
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
    public Rollback perform() throws IOException {
        Rollback rollback = AtomicFile.rollbackTo(target, before);
        byte[] content = after;
        if (content == null) {
            AtomicFile.delete(target);
        } else {
            AtomicFile.write(target, out -> out.write(content), mode);
        }
        return rollback;
    }

    private static byte @Nullable [] bytes(@Nullable String text) {
        return text == null ? null : text.getBytes(UTF_8);
    }

    private static String text(byte @Nullable [] bytes) {
        return bytes == null ? "" : new String(bytes, UTF_8);
    }
}
