package dev.cdigen.internal.edit;

import dev.cdigen.internal.host.HostPath;
import java.util.Optional;
import java.util.stream.Stream;

/** What an edited file is, which decides how it is written and undone. The labels are stored in undo records. */
public enum FileKind {
    /** An engine's config, in which some settings are ours. */
    SETTING("setting"),
    /** The same, where release 0.2.0 made one of NVIDIA's runtimes plain runc. */
    TAKE_OVER("take-over"),
    /** A unit, drop-in or rule whose whole text is ours. */
    TEXT("text"),
    /** A script whose whole text is ours. */
    PROGRAM("program"),
    /** A symbolic link, whose target stands for its text. */
    LINK("link"),
    /** containerd's root config or one of its imports. */
    CONFIG("config"),
    /** containerd's base runtime spec, which is ours alone and is rewritten without a record. */
    BASE_SPEC("base-spec"),
    /** A RuntimeClass, which containerd never reads. */
    MANIFEST("manifest");

    private final String label;

    FileKind(String label) {
        this.label = label;
    }

    /** Any other label is that of an engine's config in setup's record. */
    public static FileKind of(TextEdit edit) {
        return Stream.of(values())
                .filter(kind -> kind.label.equals(edit.kind()))
                .findFirst()
                .orElse(SETTING);
    }

    public TextEdit edit(HostPath file, Optional<String> before, Optional<String> after) {
        return new TextEdit(file, label, before, after);
    }

    /** Returns whether the file is written and undone as a whole, and not by its settings. */
    boolean isWhole() {
        return this != SETTING && this != TAKE_OVER && this != CONFIG;
    }
}
