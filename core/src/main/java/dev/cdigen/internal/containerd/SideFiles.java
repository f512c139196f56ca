package dev.cdigen.internal.containerd;

import dev.cdigen.finding.CdiException;
import dev.cdigen.finding.Code;
import dev.cdigen.finding.Option;
import dev.cdigen.internal.host.HostPath;
import java.io.IOException;
import java.nio.file.AccessDeniedException;
import java.util.List;
import java.util.Optional;

/** Guards for the files that are written beside the config, none of which containerd may load as one. */
final class SideFiles {
    private SideFiles() {}

    static void requireRecordCanBeKept(ConfigTree edited) throws IOException {
        HostPath record = edited.journal().path();
        // The config may itself be a fragment that the usual root imports.
        for (ConfigTree tree : List.of(edited, edited.startingAt(ConfigTree.DEFAULT_ROOT))) {
            if (wouldLoad(tree, record)) {
                throw Code.CONTAINERD_EDIT_REFUSED.refusal(
                        tree.root(),
                        "a pattern in its imports would load the undo record " + record
                                + ", and containerd would not start",
                        "end the pattern in *.toml");
            }
        }
        try {
            edited.journal().read();
        } catch (AccessDeniedException notRoot) {
            // Only its owner may read it, and anyone may plan.
        }
    }

    private static boolean wouldLoad(ConfigTree tree, HostPath file) throws IOException {
        try {
            return tree.with(file, Optional.of("")).loads(Release.V2_3, file);
        } catch (CdiException | AccessDeniedException anotherConfigsFault) {
            return false;
        }
    }

    static void requireFreeForManifest(ConfigTree edited, HostPath manifest) throws IOException {
        // With the file in place, so that a pattern in imports can match it.
        if (edited.with(manifest, Optional.of("")).loads(Release.V2_3, manifest)
                || manifest.equals(edited.journal().path())) {
            throw Code.OPTION_INVALID.refusal(
                    Option.RUNTIME_CLASS_FILE,
                    manifest + " is part of containerd's config",
                    "name another file, ending in .yaml");
        }
        if (edited.text(manifest)
                .filter(text -> !text.isBlank() && !text.contains("RuntimeClass"))
                .isPresent()) {
            throw Code.OPTION_INVALID.refusal(
                    Option.RUNTIME_CLASS_FILE,
                    manifest + " exists and is not a RuntimeClass",
                    "name another file, or delete this one first");
        }
    }
}
