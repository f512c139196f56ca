package dev.cdigen.internal.edit;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;

/** Links, moves or deletes one entry of a directory in one step. It never follows a link that is there. */
public final class EntryChange implements Write {
    private interface Action {
        Rollback run() throws IOException;
    }

    private final Path target;
    private final String name;

    /** The lines that stand for the entry in a diff; empty for no entry. */
    private final String before;

    private final String after;
    private final Action action;

    private EntryChange(Path target, String name, String before, String after, Action action) {
        this.target = target;
        this.name = name;
        this.before = before;
        this.after = after;
        this.action = action;
    }

    /** Plans a symbolic link. */
    public static EntryChange link(Path target, String name, String leadsTo) {
        Path text = target.getFileSystem().getPath(leadsTo);
        return new EntryChange(
                target,
                name,
                "",
                "a link to " + leadsTo + "\n",
                () -> AtomicFile.replace(target, Files.createSymbolicLink(AtomicFile.temporary(target), text)));
    }

    /** Plans a hard link to the entry at {@code source}, which so keeps all its attributes. */
    public static EntryChange secondName(Path target, String name, Path source) {
        return new EntryChange(
                target,
                name,
                "",
                "the same as " + source.getFileName() + "\n",
                () -> AtomicFile.replace(target, Files.createLink(AtomicFile.temporary(target), source)));
    }

    /** Plans to move the entry at {@code source}, in the same directory, to {@code target}. */
    public static EntryChange move(Path target, String name, Path source) {
        return new EntryChange(target, name, "", "what was " + source.getFileName() + "\n", () -> {
            Rollback restoreTarget = AtomicFile.replace(target, source);
            return () -> {
                AtomicFile.rename(target, source);
                restoreTarget.run();
            };
        });
    }

    /** Plans to delete the entry, if there is one. */
    public static EntryChange removal(Path target, String name) {
        String file = Files.exists(target) ? "a file\n" : "";
        return new EntryChange(
                target, name, Files.isSymbolicLink(target) ? "a link\n" : file, "", () -> AtomicFile.delete(target));
    }

    @Override
    public Path target() {
        return target;
    }

    @Override
    public Path entry() {
        return target;
    }

    @Override
    public String name() {
        return name;
    }

    @Override
    public boolean isNeeded() {
        return !before.equals(after);
    }

    @Override
    public boolean removes() {
        return after.isEmpty();
    }

    @Override
    public String diff() {
        return UnifiedDiff.of(name, before, after, 0);
    }

    @Override
    public Rollback perform() throws IOException {
        Directories.create(Directories.parentOf(target));
        return action.run();
    }
}
