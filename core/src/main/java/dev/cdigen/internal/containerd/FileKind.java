package dev.cdigen.internal.containerd;

import dev.cdigen.internal.edit.TextEdit;
import dev.cdigen.internal.host.HostPath;
import java.io.IOException;
import java.util.stream.Stream;

/** What a file that we write is. The labels are stored in undo records. */
enum FileKind {
    /** A base runtime spec, which is ours alone and is rewritten without a record. */
    BASE_SPEC("base-spec"),
    /** The root or one of its imports. */
    CONFIG("config"),
    /** A RuntimeClass, which containerd never reads. */
    MANIFEST("manifest");

    private final String label;

    FileKind(String label) {
        this.label = label;
    }

    static FileKind of(TextEdit edit) {
        return Stream.of(values())
                .filter(kind -> kind.label.equals(edit.kind()))
                .findFirst()
                .orElse(CONFIG);
    }

    TextEdit edit(HostPath file, ConfigTree from, ConfigTree to) throws IOException {
        return new TextEdit(file, label, from.text(file), to.text(file));
    }
}
