package dev.cdigen.internal.text;

import dev.cdigen.internal.collect.Lists;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;

/** A JSON or YAML value, with the line on which it starts. */
public sealed interface Node {
    int line();

    /** Converts {@link Members}, a list, a boolean, a number or a string. The result is on no line. */
    static Node of(Object value) {
        if (value instanceof Members object) {
            Map<String, Node> members = new LinkedHashMap<>();
            object.members().forEach((name, member) -> members.put(name, of(Objects.requireNonNull(member))));
            return new Mapping(0, members);
        }
        if (value instanceof List<?> items) {
            return new Sequence(0, Lists.map(items, Node::of));
        }
        Kind kind = value instanceof Boolean ? Kind.BOOLEAN : value instanceof Number ? Kind.INTEGER : Kind.STRING;
        return value instanceof Node node ? node : new Scalar(0, kind, value.toString());
    }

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
        NULL,
        /** JSON text that is written as it is. No parser gives this. */
        VERBATIM
    }
}
