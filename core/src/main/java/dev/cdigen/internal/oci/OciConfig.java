package dev.cdigen.internal.oci;

import dev.cdigen.change.FileChange;
import dev.cdigen.finding.CdiException;
import dev.cdigen.finding.Code;
import dev.cdigen.internal.collect.Lists;
import dev.cdigen.internal.edit.Diff;
import dev.cdigen.internal.edit.Replacement;
import dev.cdigen.internal.edit.Transaction;
import dev.cdigen.internal.text.Json;
import dev.cdigen.internal.text.JsonObject;
import dev.cdigen.internal.text.Members;
import dev.cdigen.internal.text.Node;
import dev.cdigen.internal.text.SyntaxException;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

/** An OCI runtime config under edit. A field is named by its dotted path, such as {@code process.env}. */
public final class OciConfig {
    private final String file;
    private final Node original;
    private Node root;

    private OciConfig(String file, Node root) {
        this.file = file;
        this.original = root;
        this.root = root;
    }

    static OciConfig parse(String text, String file) {
        Node root;
        try {
            root = Json.parse(text);
        } catch (SyntaxException e) {
            Code code = e.isOverLimit() ? Code.LIMIT_EXCEEDED : Code.OCI_CONFIG_INVALID;
            throw code.refusal(
                    file + ":" + e.line(), e.problem(), "name a bundle's config.json, or correct the syntax");
        }
        if (root.member("ociVersion").isEmpty()) {
            throw Code.OCI_CONFIG_INVALID.refusal(
                    file + ":" + root.line(),
                    "this is no OCI runtime config, as it has no ociVersion",
                    "name a bundle's config.json; runc spec writes one");
        }
        return new OciConfig(file, root);
    }

    /** Returns a copy of a list, which is empty if the field is absent or null. */
    List<Node> list(String path) {
        return new ArrayList<>(read(path, JsonObject::items).orElse(List.of()));
    }

    List<String> texts(String path) {
        return read(path, JsonObject::texts).orElse(List.of());
    }

    List<Long> numbers(String path) {
        return read(path, JsonObject::numbers).orElse(List.of());
    }

    /** Returns a number, which is 0 if the field is absent or null. */
    long number(String path) {
        return this.<Long>read(path, JsonObject::number).orElse(0L);
    }

    /** Returns a string that each item of a list must have. */
    String member(Node item, String name) {
        try {
            JsonObject object = new JsonObject(item);
            object.require(name);
            return object.text(name);
        } catch (SyntaxException e) {
            throw invalid(e);
        }
    }

    void append(String path, List<?> items) {
        if (!items.isEmpty()) {
            set(path, Lists.concat(list(path), items));
        }
    }

    /** Sets a field, and creates the objects above it. */
    void set(String path, Object value) {
        int dot = path.lastIndexOf('.');
        if (dot < 0) {
            root = with(root, path, value);
        } else {
            put(path.substring(0, dot), path.substring(dot + 1), value);
        }
    }

    /** Sets a member whose name may have dots. */
    void put(String object, String name, Object value) {
        set(object, with(read(object, JsonObject::require).orElse(Node.of(new Members())), name, value));
    }

    /** Gives every user what each device node's group may do, for an engine that drops the container's extra groups. */
    public OciConfig withNodesOpenToAll() {
        List<Node> nodes = list("linux.devices");
        nodes.replaceAll(node -> node.member("fileMode").orElse(node) instanceof Node.Scalar mode
                        && mode.text().matches("\\d{1,9}")
                ? with(node, "fileMode", Long.parseLong(mode.text()) | ((Long.parseLong(mode.text()) >> 3) & 06))
                : node);
        if (!nodes.isEmpty()) {
            set("linux.devices", nodes);
        }
        return this;
    }

    public String text() {
        return Json.text(root);
    }

    /** Plans to write the config, for its owner alone unless it came from a {@code source} that everyone may read. */
    public FileChange planWrite(Path output, Optional<Path> source) throws IOException {
        Replacement write = Replacement.plan(output, output.toString(), text());
        write = source.isPresent() ? write.derivedFrom(source.get()) : write.confidential();
        return Transaction.of(
                write.withDiff((name, before, after) -> Diff.SETTINGS.of(name, Json.text(original), after)));
    }

    private <T> Optional<T> read(String path, JsonObject.Member<T> member) {
        int dot = path.lastIndexOf('.');
        String name = path.substring(dot + 1);
        try {
            Optional<JsonObject> parent =
                    dot < 0 ? Optional.of(new JsonObject(root)) : read(path.substring(0, dot), JsonObject::object);
            return parent.isPresent() && parent.get().isSet(name)
                    ? Optional.of(member.of(parent.get(), name))
                    : Optional.empty();
        } catch (SyntaxException e) {
            throw invalid(e);
        }
    }

    private Node with(Node object, String name, Object value) {
        try {
            return new JsonObject(object).with(name, Node.of(value));
        } catch (SyntaxException e) {
            throw invalid(e);
        }
    }

    private CdiException invalid(SyntaxException fault) {
        return Code.OCI_CONFIG_INVALID.refusal(file + ":" + fault.line(), fault.problem(), "correct this line");
    }
}
