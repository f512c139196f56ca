package dev.cdigen.internal.edit;

import dev.cdigen.internal.text.Text;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.util.Optional;
import java.util.UUID;
import java.util.function.Supplier;

/** Replaces one entry of a directory in one step. Unlike a {@link Replacement}, it never follows a link that is there. */
public final class EntryChange implements Write {
    private interface Action {
        void run() throws IOException;
    }

    private final Path target;
    private final String name;
    private final boolean needed;
    private final Supplier<String> diff;
    private final Optional<Path> vacated;
    private final Action action;

    private EntryChange(
            Path target, String name, boolean needed, Supplier<String> diff, Optional<Path> vacated, Action action) {
        this.target = target;
        this.name = name;
        this.needed = needed;
        this.diff = diff;
        this.vacated = vacated;
        this.action = action;
    }

    /** Plans a regular file that anyone may read. */
    public static EntryChange text(Path target, String name, String text) throws IOException {
        String before = Files.isRegularFile(target, LinkOption.NOFOLLOW_LINKS) ? Text.read(target) : "";
        Supplier<String> diff = () -> UnifiedDiff.of(name, before, text, 1);
        return new EntryChange(target, name, !before.equals(text), diff, Optional.empty(), () -> {
            AtomicFile.write(staged(target), out -> out.write(text.getBytes(StandardCharsets.UTF_8)), null);
            rename(staged(target), target);
        });
    }

    /** Plans a symbolic link. */
    public static EntryChange link(Path target, String name, String leadsTo) {
        Path text = target.getFileSystem().getPath(leadsTo);
        return creating(target, name, "a link to " + leadsTo, () -> Files.createSymbolicLink(staged(target), text));
    }

    /** Plans a second name for the entry at {@code source}, which so keeps its owner, mode and times. */
    public static EntryChange secondName(Path target, String name, Path source) {
        return creating(
                target, name, "the same as " + source.getFileName(), () -> Files.createLink(staged(target), source));
    }

    /** Plans to move the entry at {@code source}, in the same directory, to {@code target}. */
    public static EntryChange move(Path target, String name, Path source) {
        Supplier<String> diff = summary(name, "", "what was " + source.getFileName() + "\n");
        return new EntryChange(target, name, true, diff, Optional.of(source), () -> rename(source, target));
    }

    /** Plans to delete the entry, if there is one. */
    public static EntryChange removal(Path target, String name) {
        Supplier<String> diff = summary(name, Files.isSymbolicLink(target) ? "a link\n" : "a file\n", "");
        return new EntryChange(
                target, name, exists(target), diff, Optional.empty(), () -> Files.deleteIfExists(target));
    }

    private static EntryChange creating(Path target, String name, String description, Action stage) {
        return new EntryChange(target, name, true, summary(name, "", description + "\n"), Optional.empty(), () -> {
            stage.run();
            rename(staged(target), target);
        });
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
        return needed;
    }

    @Override
    public String diff() {
        return needed ? diff.get() : "";
    }

    @Override
    public Rollback perform() throws IOException {
        AtomicFile.requireNoSpecialFile(target);
        Directories.create(Directories.parentOf(target));
        Optional<Path> former = exists(target)
                ? Optional.of(Files.createLink(temporary(target, UUID.randomUUID()), target))
                : Optional.empty();
        action.run();
        Directories.sync(Directories.parentOf(target));
        return () -> {
            if (vacated.isPresent()) {
                rename(target, vacated.get());
            }
            if (former.isPresent()) {
                rename(former.get(), target);
            } else {
                Files.deleteIfExists(target);
            }
        };
    }

    @Override
    public LockFile lock() {
        return LockFile.beside(target, name);
    }

    @Override
    public void deleteLeftovers() throws IOException {
        Directories.deleteMatches(
                Directories.parentOf(target),
                String.valueOf(temporary(target, "*").getFileName()));
        AtomicFile.deleteLeftovers(staged(target));
    }

    private static Path staged(Path target) {
        return temporary(target, "new");
    }

    /** Neither engines nor systemd read a file of such a name. */
    private static Path temporary(Path target, Object part) {
        return target.resolveSibling(".cdigen-entry-"
                + Integer.toHexString(String.valueOf(target.getFileName()).hashCode()) + "-" + part + ".tmp");
    }

    /** Where both are names of one file, the kernel leaves both. */
    private static void rename(Path from, Path to) throws IOException {
        Files.move(from, to, StandardCopyOption.ATOMIC_MOVE, StandardCopyOption.REPLACE_EXISTING);
        Files.deleteIfExists(from);
    }

    private static Supplier<String> summary(String name, String before, String after) {
        return () -> UnifiedDiff.of(name, before, after, 0);
    }

    private static boolean exists(Path entry) {
        return Files.exists(entry, LinkOption.NOFOLLOW_LINKS);
    }
}
