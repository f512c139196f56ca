package dev.cdigen.registry;

import dev.cdigen.change.FileChange;
import dev.cdigen.change.internal.Replacement;
import dev.cdigen.change.internal.Transaction;
import dev.cdigen.document.Json;
import dev.cdigen.document.Node;
import dev.cdigen.document.SyntaxException;
import dev.cdigen.document.YamlScalars;
import dev.cdigen.finding.CdiException;
import dev.cdigen.finding.Code;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermission;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.Set;

/** An OCI runtime config under edit. A field is named by its dotted path, such as {@code process.env}. */
final class OciConfig {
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
        Optional<Node> value = find(path);
        if (value.isEmpty()) {
            return new ArrayList<>();
        }
        if (value.get() instanceof Node.Sequence sequence) {
            return new ArrayList<>(sequence.items());
        }
        throw wrongType(value.get(), path, "a list");
    }

    /** Returns a number, which is 0 if the field is absent or null. */
    long number(String path) {
        return find(path).map(value -> number(value, path)).orElse(0L);
    }

    long number(Node value, String what) {
        OptionalLong number = value instanceof Node.Scalar scalar ? YamlScalars.asLong(scalar) : OptionalLong.empty();
        return number.orElseThrow(() -> wrongType(value, what, "a whole number"));
    }

    String string(Node value, String what) {
        return value.string().orElseThrow(() -> wrongType(value, what, "a string"));
    }

    /** Returns a string that each item of a list must have. */
    String member(Node item, String list, String name) {
        return string(item.member(name).orElse(item), "the " + name + " of an item of " + list);
    }

    void append(String path, List<Node> items) {
        if (!items.isEmpty()) {
            List<Node> all = list(path);
            all.addAll(items);
            set(path, OciValues.list(all));
        }
    }

    /** Sets a field, and creates the objects above it. */
    void set(String path, Node value) {
        int dot = path.lastIndexOf('.');
        if (dot < 0) {
            root = with(root, "the config", path, value);
        } else {
            put(path.substring(0, dot), path.substring(dot + 1), value);
        }
    }

    /** Sets a member whose name may have dots. */
    void put(String object, String name, Node value) {
        set(object, with(find(object).orElse(OciValues.EMPTY_OBJECT), object, name, value));
    }

    String text() {
        return Json.text(root);
    }

    /** Plans to write the config, with none but {@code allowed} permissions for users other than its owner. */
    FileChange planWrite(Path output, Set<PosixFilePermission> allowed) throws IOException {
        Replacement write =
                Replacement.plan(output, output.toString(), text()).confidential(new OciSecrets(original, root));
        Set<PosixFilePermission> mode = new HashSet<>(
                Files.exists(output)
                        ? Files.getPosixFilePermissions(output)
                        : PosixFilePermissions.fromString("rw-r--r--"));
        boolean narrowed =
                mode.removeIf(bit -> !allowed.contains(bit) && !bit.name().startsWith("OWNER"));
        return Transaction.of(narrowed ? write.withMode(PosixFilePermissions.toString(mode)) : write);
    }

    private Optional<Node> find(String path) {
        int dot = path.lastIndexOf('.');
        String parent = path.substring(0, Math.max(dot, 0));
        return (dot < 0 ? Optional.of(root) : find(parent))
                .map(object -> members(object, parent).get(path.substring(dot + 1)))
                .filter(value -> !(value instanceof Node.Scalar scalar && scalar.kind() == Node.Kind.NULL));
    }

    private Node with(Node object, String path, String name, Node value) {
        Map<String, Node> members = new LinkedHashMap<>(members(object, path));
        members.put(name, value);
        return new Node.Mapping(object.line(), members);
    }

    private Map<String, Node> members(Node object, String path) {
        if (object instanceof Node.Mapping mapping) {
            return mapping.members();
        }
        throw wrongType(object, path, "an object");
    }

    private CdiException wrongType(Node value, String what, String expected) {
        return Code.OCI_CONFIG_INVALID.refusal(file + ":" + value.line(), what + " is not " + expected, "make it one");
    }
}
