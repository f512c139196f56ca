package dev.cdigen.internal.edit;

import dev.cdigen.internal.host.HostPath;
import dev.cdigen.internal.host.Tree;
import dev.cdigen.internal.setup.Rollback;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;

/** Plans changes to single entries of a host's directories. None follows a link that is at the entry. */
public record Entries(HostFiles files) {
    public Entries(Tree host) {
        this(new HostFiles(host));
    }

    /** Returns true for a link that leads nowhere too. */
    public boolean exists(HostPath entry) throws IOException {
        return files.tree().findEntry(entry).isPresent();
    }

    /** Plans a regular file that anyone may read. */
    public Write text(HostPath entry, String text) throws IOException {
        files.requireWritable(entry);
        return Replacement.ofEntry(files.localEntry(entry), entry.toString(), text);
    }

    /** Plans a symbolic link. */
    public Write link(HostPath entry, HostPath leadsTo) throws IOException {
        return creation(
                entry,
                "a link to " + leadsTo,
                target -> AtomicFile.replace(
                        target,
                        Files.createSymbolicLink(
                                AtomicFile.temporary(target),
                                target.getFileSystem().getPath(leadsTo.toString()))));
    }

    /** Plans a hard link to {@code source}, which so keeps all its attributes. */
    public Write secondName(HostPath source, HostPath entry) throws IOException {
        Path from = files.localEntry(source);
        return creation(
                entry,
                "the same as " + source.name(),
                target -> AtomicFile.replace(target, Files.createLink(AtomicFile.temporary(target), from)));
    }

    /** Plans to rename {@code source} within its directory. */
    public Write move(HostPath source, HostPath entry) throws IOException {
        Path from = files.localEntry(source);
        return creation(entry, "what was " + source.name(), target -> {
            Write.Rollback restoreTarget = AtomicFile.replace(target, from);
            return () -> {
                AtomicFile.rename(target, from);
                restoreTarget.run();
            };
        });
    }

    /** Plans to delete the entry, if there is one. */
    public Write removal(HostPath entry) throws IOException {
        Path target = files.localEntry(entry);
        String file = Files.exists(target) ? "a file\n" : "";
        return new EntryChange(
                target, entry.toString(), Files.isSymbolicLink(target) ? "a link\n" : file, "", AtomicFile::delete);
    }

    private Write creation(HostPath entry, String summary, Action action) throws IOException {
        return new EntryChange(files.localEntry(entry), entry.toString(), "", summary + "\n", action);
    }

    private interface Action {
        Write.Rollback run(Path target) throws IOException;
    }

    /** A diff shows {@code before} and {@code after} for the entry. They are empty where there is none. */
    private record EntryChange(Path target, String name, String before, String after, Action action) implements Write {
        @Override
        public Path entry() {
            return target;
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
            return action.run(target);
        }
    }
}
