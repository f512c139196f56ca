package dev.cdigen.internal.text;

import java.util.List;
import java.util.Map;
import java.util.Optional;

/** A JSON or YAML value, with the line on which it starts. */
public sealed interface Node {
    int line();

    /** Returns a member of this mapping; nothing if it is absent or this is no mapping. */
    default Optional<Node> member(String name) {
        return this instanceof Mapping mapping
                ? Optional.ofNullable(mapping.members().get(name))
                : Optional.empty();
    }

    /** Returns the text of this string; nothing if it is any other value. */
    default Optional<String> string() {
        return this instanceof Scalar scalar && scalar.kind() == Kind.STRING
                ? Optional.of(scalar.text())
                : Optional.empty();
    }

    /** Members in the order of the file. */
    record Mapping(int line, Map<String, Node> members) implements Node {}

    /** Items in the order of the file. */
    record Sequence(int line, List<Node> items) implements Node {}

    /** Keeps the text as written, so that no number loses digits. */
    record Scalar(int line, Kind kind, String text) implements Node {}

    /** The type of a scalar. */
    enum Kind {
        STRING,
        INTEGER,
        DECIMAL,
        BOOLEAN,
        NULL
    }
}
