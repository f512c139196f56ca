package dev.cdigen.internal.setup;

import dev.cdigen.internal.edit.EntryChange;
import dev.cdigen.internal.edit.HostFiles;
import dev.cdigen.internal.edit.Replacement;
import dev.cdigen.internal.edit.Write;
import dev.cdigen.internal.host.HostPath;
import dev.cdigen.internal.host.Tree;
import java.io.IOException;

/** Plans {@link EntryChange}s by the host's own paths. */
record Entries(HostFiles files) {
    Entries(Tree host) {
        this(new HostFiles(host));
    }

    /** Returns true for a link that leads nowhere too. */
    boolean exists(HostPath entry) throws IOException {
        return files.tree().findEntry(entry).isPresent();
    }

    Write text(HostPath entry, String text) throws IOException {
        files.requireWritable(entry);
        return Replacement.ofEntry(files.localEntry(entry), entry.toString(), text);
    }

    Write secondName(HostPath source, HostPath entry) throws IOException {
        return EntryChange.secondName(files.localEntry(entry), entry.toString(), files.localEntry(source));
    }

    Write move(HostPath source, HostPath entry) throws IOException {
        return EntryChange.move(files.localEntry(entry), entry.toString(), files.localEntry(source));
    }

    Write removal(HostPath entry) throws IOException {
        return EntryChange.removal(files.localEntry(entry), entry.toString());
    }
}
