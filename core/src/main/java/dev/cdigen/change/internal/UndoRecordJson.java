package dev.cdigen.change.internal;

import dev.cdigen.document.Json;
import dev.cdigen.document.Node;
import dev.cdigen.document.SyntaxException;
import dev.cdigen.finding.Code;
import dev.cdigen.host.internal.HostPath;
import java.util.List;
import java.util.Optional;
import tools.jackson.core.JsonGenerator;

/** An {@link UndoRecord} as it is stored. Every later release must open each version. */
final class UndoRecordJson {
    private static final int VERSION = 1;

    private UndoRecordJson() {}

    static String write(UndoRecord record) {
        return Json.write(json -> {
            json.writeStartObject();
            json.writeNumberProperty("version", VERSION);
            json.writeStringProperty("config", record.subject().toString());
            json.writeArrayPropertyStart("directories");
            record.directories().forEach(directory -> json.writeString(directory.toString()));
            json.writeEndArray();
            json.writeArrayPropertyStart("steps");
            record.edits().forEach(edit -> write(json, edit));
            json.writeEndArray();
            json.writeEndObject();
        });
    }

    /** Version 1 has no way to say that an edit deleted its file. */
    private static void write(JsonGenerator json, TextEdit edit) {
        json.writeStartObject();
        json.writeStringProperty("file", edit.file().toString());
        json.writeStringProperty("kind", edit.kind());
        edit.before().ifPresent(text -> json.writeStringProperty("before", text));
        json.writeStringProperty("after", edit.after().orElseThrow());
        json.writeEndObject();
    }

    static UndoRecord read(String text, HostPath path) {
        try {
            return read(Json.parse(text), path);
        } catch (SyntaxException | IllegalArgumentException e) {
            throw Code.UNDO_RECORD_INVALID.refusal(
                    path, "this undo record is damaged", "restore it, or delete it and undo the edits by hand");
        }
    }

    private static UndoRecord read(Node root, HostPath path) {
        int version = Integer.parseInt(
                root.member("version").orElse(root) instanceof Node.Scalar number ? number.text() : "");
        if (version != VERSION) {
            throw Code.UNDO_RECORD_INVALID.refusal(
                    path,
                    "this undo record has version " + version + ", and this cdigen reads up to " + VERSION,
                    "use the newer cdigen that wrote it");
        }
        return new UndoRecord(
                HostPath.of(string(root.member("config"))),
                items(root, "steps").stream().map(UndoRecordJson::edit).toList(),
                items(root, "directories").stream()
                        .map(directory -> HostPath.of(string(Optional.of(directory))))
                        .toList());
    }

    private static TextEdit edit(Node step) {
        return new TextEdit(
                HostPath.of(string(step.member("file"))),
                string(step.member("kind")),
                step.member("before").map(before -> string(Optional.of(before))),
                Optional.of(string(step.member("after"))));
    }

    private static String string(Optional<Node> node) {
        return node.flatMap(Node::string).orElseThrow(IllegalArgumentException::new);
    }

    private static List<Node> items(Node parent, String name) {
        if (parent.member(name).orElse(parent) instanceof Node.Sequence sequence) {
            return sequence.items();
        }
        throw new IllegalArgumentException(name);
    }
}
