package dev.cdigen.change.internal;

import dev.cdigen.document.Text;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.Arrays;
import java.util.Locale;
import java.util.zip.CRC32;
import org.jspecify.annotations.Nullable;

/** Installs a small binary that everyone may run. */
public final class Program implements Write {
    private static final String MODE = "rwxr-xr-x";

    private final Path target;
    private final String name;
    private final byte @Nullable [] before;
    private final String modeBefore;
    private final byte[] after;

    private Program(Path target, String name, byte @Nullable [] before, String modeBefore, byte[] after) {
        this.target = target;
        this.name = name;
        this.before = before;
        this.modeBefore = modeBefore;
        this.after = after;
    }

    /** Plans to replace whatever {@code target} holds now. Diffs and failures call it {@code name}. */
    public static Program plan(Path target, String name, byte[] content) throws IOException {
        if (!Files.exists(target)) {
            return new Program(target, name, null, "", content.clone());
        }
        String mode = PosixFilePermissions.toString(Files.getPosixFilePermissions(target));
        return new Program(target, name, Text.readBytes(target, name), mode, content.clone());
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
        return !Arrays.equals(before, after) || !modeBefore.equals(MODE);
    }

    @Override
    public String diff() {
        return UnifiedDiff.of(name, before == null ? "" : summary(before, modeBefore), summary(after, MODE), 0);
    }

    @Override
    public Rollback perform() throws IOException {
        Rollback rollback = AtomicFile.rollbackTo(target, before);
        AtomicFile.write(target, out -> out.write(after), MODE);
        return rollback;
    }

    private static String summary(byte[] content, String mode) {
        CRC32 checksum = new CRC32();
        checksum.update(content);
        return String.format(
                Locale.ROOT, "a program of %d bytes, CRC %08x, mode %s\n", content.length, checksum.getValue(), mode);
    }
}
