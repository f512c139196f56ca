package dev.cdigen.internal.edit;

import dev.cdigen.finding.Code;
import dev.cdigen.internal.collect.Lists;
import dev.cdigen.internal.host.HostPath;
import dev.cdigen.internal.text.Json;
import dev.cdigen.internal.text.JsonObject;
import dev.cdigen.internal.text.Members;
import dev.cdigen.internal.text.SyntaxException;
import java.util.List;
import java.util.Optional;

/**
 * An {@link UndoRecord} as it is stored, in {@code CONFIG.cdigen-undo}. Every later release must open each version.
 *
 * <p>It is JSON with {@code version}, which is 1, {@code config}, {@code directories} and {@code steps}. A step has
 * {@code file}, {@code kind}, {@code after} and, unless it created the file, {@code before}. Those two are the file's
 * whole text, so only its owner may read the record. A newer version is refused.
 */
final class UndoRecordJson {
    private static final int VERSION = 1;

    private UndoRecordJson() {}

    static String write(UndoRecord record) {
        return Members.with("version", VERSION)
                .and("config", record.subject())
                .and("directories", record.directories())
                .and("steps", Lists.map(record.edits(), UndoRecordJson::step))
                .toJson();
    }

    /** Version 1 has no way to say that an edit deleted its file. */
    private static Members step(TextEdit edit) {
        return Members.with("file", edit.file())
                .and("kind", edit.kind())
                .and("before", edit.before())
                .and("after", edit.after().orElseThrow());
    }

    static UndoRecord read(String text, HostPath path) {
        try {
            return read(new JsonObject(Json.parse(text)), path);
        } catch (SyntaxException | IllegalArgumentException e) {
            throw Code.UNDO_RECORD_INVALID.refusal(
                    path, "this undo record is damaged", "restore it, or delete it and undo the edits by hand");
        }
    }

    private static UndoRecord read(JsonObject root, HostPath path) throws SyntaxException {
        long version = root.number("version");
        if (version != VERSION) {
            throw Code.UNDO_RECORD_INVALID.refusal(
                    path,
                    "this undo record has version " + version + ", and this cdigen reads up to " + VERSION,
                    "use the newer cdigen that wrote it");
        }
        root.require("steps");
        List<TextEdit> edits = Lists.map(root.objects("steps"), UndoRecordJson::edit);
        return new UndoRecord(
                HostPath.of(root.text("config")), edits, Lists.map(root.texts("directories"), HostPath::of));
    }

    private static TextEdit edit(JsonObject step) throws SyntaxException {
        step.require("after");
        return new TextEdit(
                HostPath.of(step.text("file")),
                step.text("kind"),
                step.has("before") ? Optional.of(step.text("before")) : Optional.empty(),
                Optional.of(step.text("after")));
    }
}
