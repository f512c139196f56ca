package dev.cdigen.internal.text;

import dev.cdigen.internal.collect.Lists;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;

/** The members of one JSON object, by type. An absent text or list is empty, and a member of another type is an error. */
public final class JsonObject {
    private static final long MAX_UNSIGNED = 0xffff_ffffL;

    /**
     * One of the ways to read a member.
     *
     * @param <T> what it gives
     */
    public interface Member<T> {
        T of(JsonObject object, String name) throws SyntaxException;
    }

    private final Node.Mapping object;

    public JsonObject(Node node) throws SyntaxException {
        if (!(node instanceof Node.Mapping mapping)) {
            throw new SyntaxException(node.line(), "an object is needed here");
        }
        this.object = mapping;
    }

    public SyntaxException invalid(String problem) {
        return new SyntaxException(object.line(), problem);
    }

    public Set<String> names() {
        return object.members().keySet();
    }

    public boolean has(String name) {
        return object.members().containsKey(name);
    }

    public Node require(String name) throws SyntaxException {
        return object.member(name).orElseThrow(() -> invalid('"' + name + "\" is missing"));
    }

    public boolean isNull(String name) throws SyntaxException {
        return require(name) instanceof Node.Scalar scalar && scalar.kind() == Node.Kind.NULL;
    }

    /** Returns whether a member is there and not null, which to a program in Go is the same as absent. */
    public boolean isSet(String name) throws SyntaxException {
        return has(name) && !isNull(name);
    }

    public String text(String name) throws SyntaxException {
        return has(name) ? scalar(require(name), name, Node.Kind.STRING) : "";
    }

    public boolean flag(String name) throws SyntaxException {
        return has(name) && scalar(require(name), name, Node.Kind.BOOLEAN).equals("true");
    }

    /** Returns a number that fits 32 bits without a sign, as user, group and device numbers do. */
    public long number(String name) throws SyntaxException {
        return number(name, require(name), MAX_UNSIGNED);
    }

    public long number(String name, long ifAbsent) throws SyntaxException {
        return has(name) ? number(name) : ifAbsent;
    }

    private static long number(String name, Node node, long most) throws SyntaxException {
        String text = scalar(node, name, Node.Kind.INTEGER);
        if (text.length() > 10 || text.startsWith("-") || Long.parseLong(text) > most) {
            throw new SyntaxException(node.line(), '"' + name + "\" is out of range");
        }
        return Long.parseLong(text);
    }

    public int smallNumber(String name) throws SyntaxException {
        return (int) number(name, require(name), Integer.MAX_VALUE);
    }

    public List<String> texts(String name) throws SyntaxException {
        return Lists.map(items(name), item -> scalar(item, name, Node.Kind.STRING));
    }

    public List<Long> numbers(String name) throws SyntaxException {
        return Lists.map(items(name), item -> number(name, item, MAX_UNSIGNED));
    }

    public JsonObject object(String name) throws SyntaxException {
        return new JsonObject(require(name));
    }

    public List<JsonObject> objects(String name) throws SyntaxException {
        return Lists.map(items(name), JsonObject::new);
    }

    public Map<String, JsonObject> objectsByName() throws SyntaxException {
        Map<String, JsonObject> objects = new LinkedHashMap<>();
        for (String name : object.members().keySet()) {
            objects.put(name, object(name));
        }
        return objects;
    }

    /** Returns a copy with one member set, which keeps its place if it had one. */
    public Node with(String name, Node value) {
        Map<String, Node> members = new LinkedHashMap<>(object.members());
        members.put(name, value);
        return new Node.Mapping(object.line(), members);
    }

    public List<Node> items(String name) throws SyntaxException {
        if (!has(name)) {
            return List.of();
        }
        if (require(name) instanceof Node.Sequence sequence) {
            return sequence.items();
        }
        throw new SyntaxException(require(name).line(), '"' + name + "\" must be a list");
    }

    private static String scalar(Node node, String name, Node.Kind kind) throws SyntaxException {
        if (node instanceof Node.Scalar scalar && scalar.kind() == kind) {
            return scalar.text();
        }
        throw new SyntaxException(
                node.line(), '"' + name + "\" must be of type " + kind.name().toLowerCase(Locale.ROOT));
    }
}
