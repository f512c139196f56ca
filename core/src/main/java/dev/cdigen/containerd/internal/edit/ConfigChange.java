package dev.cdigen.containerd.internal.edit;

import dev.cdigen.change.internal.Replacement;
import dev.cdigen.change.internal.TextEdit;
import dev.cdigen.change.internal.Transaction;
import dev.cdigen.containerd.internal.read.ConfigTree;
import dev.cdigen.document.toml.Secrets;
import dev.cdigen.finding.Code;
import dev.cdigen.finding.Finding;
import dev.cdigen.host.internal.HostPath;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Set;

/**
 * Edited texts, turned into writes in an order that leaves a loadable config after each.
 *
 * @param transaction the writes, with those of the undo record
 * @param findings warnings and notes
 * @param needsRestart whether containerd is to be restarted afterwards
 */
public record ConfigChange(Transaction transaction, List<Finding> findings, boolean needsRestart) {
    static final String CONFIG = "config";
    static final String MANIFEST = "manifest";

    /** The root goes last, since containerd does not start if it imports a file that is not there yet. */
    static ConfigChange ofEdits(ConfigTree disk, ConfigTree edited, Set<HostPath> manifests, List<Finding> findings)
            throws IOException {
        List<TextEdit> edits = edits(disk, edited, manifests);
        edits.sort(Comparator.comparing(edit -> edit.file().equals(disk.root())));
        return new ConfigChange(disk.journal().recording(edits, writes(disk, edits)), findings, changesConfig(edits));
    }

    /** The root goes first, for the same reason. */
    static ConfigChange ofUndoing(ConfigTree disk, ConfigTree restored, Set<HostPath> manifests, List<Finding> findings)
            throws IOException {
        List<TextEdit> edits = edits(disk, restored, manifests);
        edits.sort(Comparator.comparing(edit -> !edit.file().equals(disk.root())));
        return new ConfigChange(disk.journal().undoing(writes(disk, edits)), findings, changesConfig(edits));
    }

    static boolean isManifest(TextEdit edit) {
        return edit.kind().equals(MANIFEST);
    }

    private static boolean changesConfig(List<TextEdit> edits) {
        return edits.stream().anyMatch(edit -> !isManifest(edit) && edit.isChange());
    }

    private static List<TextEdit> edits(ConfigTree from, ConfigTree to, Set<HostPath> manifests) throws IOException {
        List<TextEdit> edits = new ArrayList<>();
        for (HostPath file : to.editedFiles()) {
            edits.add(new TextEdit(file, manifests.contains(file) ? MANIFEST : CONFIG, from.text(file), to.text(file)));
        }
        return edits;
    }

    private static List<Replacement> writes(ConfigTree disk, List<TextEdit> edits) throws IOException {
        boolean rootIsPrivate = disk.host()
                .findFile(disk.root())
                .filter(root -> (root.status().mode() & 0004) == 0)
                .isPresent();
        List<Replacement> writes = new ArrayList<>();
        for (TextEdit edit : edits) {
            Replacement write = edit.toWrite(disk.files());
            if (write.isNeeded() && edit.before().isPresent() && edit.after().isPresent()) {
                requireOneName(write);
            }
            if (!isManifest(edit)) {
                write = (rootIsPrivate && edit.before().isEmpty() ? write.ownerOnly() : write)
                        .confidential(Secrets::mask);
            }
            writes.add(write);
        }
        return writes;
    }

    /** A file is replaced by a rename, so that a kill cannot tear it. Its other names would keep the old content. */
    private static void requireOneName(Replacement write) throws IOException {
        Path local = write.target();
        if (local.getFileSystem().supportedFileAttributeViews().contains("unix")
                && (int) Files.getAttribute(local, "unix:nlink") > 1) {
            throw Code.CONTAINERD_EDIT_REFUSED.refusal(
                    write.name(),
                    "it has hard links, which would keep the old content",
                    "make its other names symbolic links, or copies");
        }
    }
}
