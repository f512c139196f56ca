package dev.cdigen.internal.edit;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.cdigen.internal.host.HostPath;
import dev.cdigen.internal.host.Tree;
import dev.cdigen.internal.host.VisibleHost;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.LinkOption;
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

    /** Plans a regular file that anyone may read. If the one that is there {@code isOurs}, its attributes are kept. */
    public Write text(HostPath entry, String text, boolean isOurs) throws IOException {
        files.requireWritable(entry);
        return Replacement.ofEntry(files.localEntry(entry), entry.toString(), text, isOurs);
    }

    /** Plans a program that anyone may run. A diff shows its {@code summary}. */
    public Write program(HostPath entry, byte[] content, String summary) throws IOException {
        Path target = files.localEntry(entry);
        String after = summary + "\n";
        String other = Files.exists(target, LinkOption.NOFOLLOW_LINKS) ? "another program or release\n" : "";
        return new Step(
                target,
                target,
                entry.toString(),
                new DirectoryEntry.Content(content, true).isAt(target) ? after : other,
                after,
                () -> AtomicFile.write(target, out -> out.write(content), "rwxr-xr-x"));
    }

    /** Plans a file that anyone may read, whose text follows from earlier writes and so is made only after them. */
    public Write derived(HostPath entry, String summary, boolean isStale, VisibleHost.Reading<String> text)
            throws IOException {
        Path target = files.localEntry(entry);
        String after = summary + "\n";
        String old = Files.exists(target) ? "an earlier one\n" : "";
        return new Step(target, target, entry.toString(), isStale ? old : after, after, () -> {
            byte[] content = text.read().getBytes(UTF_8);
            return AtomicFile.write(target, out -> out.write(content), AtomicFile.READABLE);
        });
    }

    /** Plans a symbolic link. */
    public Write link(HostPath entry, HostPath leadsTo) throws IOException {
        Path target = files.localEntry(entry);
        Path text = target.getFileSystem().getPath(leadsTo.toString());
        return new Step(
                target,
                target,
                entry.toString(),
                "",
                "a link to " + leadsTo + "\n",
                () -> AtomicFile.replace(target, Files.createSymbolicLink(AtomicFile.temporary(target), text)));
    }

    /** Plans a hard link to {@code source}, which so keeps all its attributes. */
    public Write secondName(HostPath source, HostPath entry) throws IOException {
        Path from = files.localEntry(source);
        Path target = files.localEntry(entry);
        return new Step(
                target,
                target,
                entry.toString(),
                "",
                "the same as " + source.name() + "\n",
                () -> AtomicFile.replace(target, Files.createLink(AtomicFile.temporary(target), from)));
    }

    /** Plans to rename {@code source} within its directory. */
    public Write move(HostPath source, HostPath entry) throws IOException {
        Path from = files.localEntry(source);
        Path target = files.localEntry(entry);
        return new Step(target, target, entry.toString(), "", "what was " + source.name() + "\n", () -> {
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
        return new Step(
                target,
                target,
                entry.toString(),
                Files.isSymbolicLink(target) ? "a link\n" : file,
                "",
                () -> AtomicFile.delete(target));
    }
}
