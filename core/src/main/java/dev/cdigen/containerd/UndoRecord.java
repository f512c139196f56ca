package dev.cdigen.containerd;

import dev.cdigen.containerd.internal.ConfigTree;
import dev.cdigen.document.Json;
import dev.cdigen.document.Node;
import dev.cdigen.document.SyntaxException;
import dev.cdigen.finding.Code;
import dev.cdigen.host.internal.HostPath;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import tools.jackson.core.JsonGenerator;

/**
 * Each file's text before and after every edit so far, oldest first. A stored format, which later releases must open.
 *
 * @param config the root config that it belongs to
 * @param steps the edits; others may have changed a file between two of them
 * @param directories those that were created for our files
 */
record UndoRecord(HostPath config, List<Step> steps, List<HostPath> directories) {
    private static final int VERSION = 1;

    /** One change to one file, which is a RuntimeClass {@code manifest} or else TOML. No text means no file. */
    record Step(HostPath file, boolean manifest, Optional<String> before, Optional<String> after) {
        boolean isChange() {
            return !before.equals(after);
        }
    }

    static UndoRecord empty(HostPath config) {
        return new UndoRecord(config, List.of(), List.of());
    }

    static HostPath pathFor(HostPath config) {
        return HostPath.of(config + ".cdigen-undo");
    }

    static Optional<UndoRecord> read(ConfigTree tree) throws IOException {
        HostPath path = pathFor(tree.root());
        Optional<String> text = tree.text(path);
        try {
            return text.isEmpty()
                    ? Optional.empty()
                    : Optional.of(parse(Json.parse(text.get()), path).movedTo(tree));
        } catch (SyntaxException | IllegalArgumentException e) {
            throw Code.UNDO_RECORD_INVALID.refusal(
                    path, "this undo record is damaged", "restore it, or delete it and undo the edits by hand");
        }
    }

    Set<HostPath> manifests() {
        return steps.stream().filter(Step::manifest).map(Step::file).collect(Collectors.toSet());
    }

    UndoRecord with(List<Step> more, List<HostPath> created) {
        List<Step> all = new ArrayList<>(steps);
        for (Step step : more) {
            // A file that is back where an earlier step found it needs none of the steps from there on. So the record
            // does not grow under a tool that resets the file before every run.
            Predicate<Step> sameFile = earlier -> earlier.file().equals(step.file());
            all.stream()
                    .filter(sameFile.and(earlier -> earlier.before().equals(step.before())))
                    .findFirst()
                    .ifPresent(
                            same -> all.subList(all.indexOf(same), all.size()).removeIf(sameFile));
            all.add(step);
        }
        return new UndoRecord(
                config,
                all,
                Stream.concat(directories.stream(), created.stream()).distinct().toList());
    }

    String toJson() {
        return Json.write(json -> {
            json.writeStartObject();
            json.writeNumberProperty("version", VERSION);
            json.writeStringProperty("config", config.toString());
            json.writeArrayPropertyStart("directories");
            directories.forEach(directory -> json.writeString(directory.toString()));
            json.writeEndArray();
            json.writeArrayPropertyStart("steps");
            steps.forEach(step -> write(json, step));
            json.writeEndArray();
            json.writeEndObject();
        });
    }

    private static void write(JsonGenerator json, Step step) {
        json.writeStartObject();
        json.writeStringProperty("file", step.file().toString());
        json.writeStringProperty("kind", step.manifest() ? "manifest" : "config");
        step.before().ifPresent(text -> json.writeStringProperty("before", text));
        json.writeStringProperty("after", step.after().orElseThrow());
        json.writeEndObject();
    }

    private static UndoRecord parse(Node root, HostPath path) {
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
                items(root, "steps").stream().map(UndoRecord::parseStep).toList(),
                items(root, "directories").stream()
                        .map(directory -> HostPath.of(string(Optional.of(directory))))
                        .toList());
    }

    private static Step parseStep(Node step) {
        return new Step(
                HostPath.of(string(step.member("file"))),
                string(step.member("kind")).equals("manifest"),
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

    /** A config may be copied together with its record. The original's files must then be left alone. */
    private UndoRecord movedTo(ConfigTree tree) throws IOException {
        HostPath root = tree.root();
        boolean samePlace = tree.realPath(config).equals(tree.realPath(root));
        if (!samePlace && !steps.stream().allMatch(step -> step.file().equals(config))) {
            throw Code.UNDO_RECORD_INVALID.refusal(
                    pathFor(root),
                    "this undo record was made for " + config + ", and covers other files too",
                    "use it at that path, with --root if the files are a copy");
        }
        return new UndoRecord(
                root,
                steps.stream()
                        .map(step ->
                                step.file().equals(config) ? new Step(root, false, step.before(), step.after()) : step)
                        .toList(),
                samePlace ? directories : List.of());
    }
}
