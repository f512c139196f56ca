package dev.cdigen.internal.edit;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.cdigen.finding.CdiException;
import dev.cdigen.finding.Code;
import dev.cdigen.internal.host.HostPath;
import dev.cdigen.internal.text.Text;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.nio.file.Path;
import java.util.Objects;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * A text file's content before and after a change. Null stands for no file, so this also creates and deletes.
 *
 * @param mode that of a new file which takes none of the old one's attributes; null to keep them
 * @param view how the diff shows the change
 */
public record Replacement(
        Path target,
        Path entry,
        String name,
        @Nullable String before,
        @Nullable String after,
        @Nullable String mode,
        Diff view)
        implements Write {

    /**
     * Plans to replace whatever {@code target} leads to now. Diffs and failures call it {@code name}.
     *
     * @throws CdiException if that is no regular file, or has hard links
     */
    public static Replacement plan(Path target, String name, @Nullable String text) throws IOException {
        String before = Files.exists(target) ? new String(Text.readBytes(target, name), UTF_8) : null;
        Diff diff = FileAttributes.isPrivate(target) ? Diff.NEW_LINES : Diff.FULL;
        return new Replacement(target, AtomicFile.followLinks(target), name, before, text, null, diff)
                .requireNoHardLinks(Code.IO_FAILED);
    }

    /** Plans a file in place of whatever entry is there, even a link. See {@link Entries#text}. */
    static Replacement ofEntry(Path entry, String name, String text, boolean isOurs) throws IOException {
        boolean isFile = Files.isRegularFile(entry, LinkOption.NOFOLLOW_LINKS);
        String before = isFile ? new String(Text.readBytes(entry, name), UTF_8) : null;
        // A hard link may be a backup, which must not be written through.
        String mode = isOurs && isFile && FileAttributes.linkCount(entry) == 1 ? null : AtomicFile.READABLE;
        Diff diff = FileAttributes.isPrivate(entry) ? Diff.NEW_LINES : Diff.FULL;
        return new Replacement(entry, entry, name, before, text, mode, diff.shortened());
    }

    /** Plans to replace content that the caller has already read from {@code file}, which is no link. */
    public static Replacement of(Path file, String name, @Nullable String before, @Nullable String after) {
        return new Replacement(file, file, name, before, after, null, Diff.SETTINGS);
    }

    /** Returns this change with mode 0600 for the file. */
    public Replacement ownerOnly() {
        return withMode(AtomicFile.OWNER_ONLY);
    }

    /** Returns this change with mode 0600, unless the file is for its owner alone already, and so keeps that owner. */
    public Replacement confidential() throws IOException {
        return FileAttributes.isOwnerOnly(entry) ? this : ownerOnly();
    }

    /** Returns this change for text that was made from {@code source}. If that is private, so are the file and the diff. */
    public Replacement derivedFrom(Path source) throws IOException {
        if (!FileAttributes.isPrivate(source)) {
            return this;
        }
        boolean inPlace = before != null && Files.isSameFile(source, entry);
        return (inPlace ? this : confidential()).withDiff(Diff.HIDDEN);
    }

    /** Returns this change with a new file of a mode such as {@code rwxr-xr-x}, and none of the old one's attributes. */
    Replacement withMode(String mode) {
        return new Replacement(target, entry, name, before, after, mode, view);
    }

    public Replacement withDiff(Diff diff) {
        return new Replacement(target, entry, name, before, after, mode, diff);
    }

    /** Returns the change that takes this one back. */
    public Replacement reversed() {
        return new Replacement(target, entry, name, after, before, mode, Diff.HIDDEN);
    }

    /** Returns this change as an undo record keeps it. Its name must be the file's path on the host. */
    public TextEdit asEdit(String kind) {
        return new TextEdit(HostPath.of(name), kind, Optional.ofNullable(before), Optional.ofNullable(after));
    }

    Replacement requireNoHardLinks(Code refusal) throws IOException {
        if (isNeeded() && after != null) {
            requireNoHardLinks(entry, name, refusal);
        }
        return this;
    }

    /** A file is replaced by a rename, so that a kill cannot tear it. Its other names would keep the old content. */
    static void requireNoHardLinks(Path file, String name, Code refusal) throws IOException {
        if (Files.isRegularFile(file) && AtomicFile.hasHardLinks(file)) {
            throw refusal.refusal(
                    name,
                    "it has hard links, which would keep the old content",
                    "make its other names symbolic links, or copies");
        }
    }

    @Override
    public boolean isNeeded() {
        return !Objects.equals(before, after);
    }

    @Override
    public boolean removes() {
        return after == null;
    }

    @Override
    public String diff() {
        return isNeeded() ? view.of(name, Objects.toString(before, ""), Objects.toString(after, "")) : "";
    }

    @Override
    public Rollback perform() throws IOException {
        String content = after;
        return content == null
                ? AtomicFile.delete(entry)
                : AtomicFile.write(entry, out -> out.write(content.getBytes(UTF_8)), mode);
    }
}
