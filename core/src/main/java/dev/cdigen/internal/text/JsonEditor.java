package dev.cdigen.internal.text;

import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import tools.jackson.core.JsonParser;
import tools.jackson.core.JsonToken;
import tools.jackson.core.ObjectReadContext;

/**
 * Changes members of a JSON object, and leaves every other byte. A key is a path of names from the top, and a value is
 * JSON text. Each method needs a text that {@link Json#parse} accepts, with an object at the top.
 */
public final class JsonEditor {

    /** Where one member lies: its name's opening quote, and its value. */
    private record Member(String name, int start, int valueStart, int end) {}

    /** Where an object lies: its two braces, and what is between them. */
    private record Braces(int open, List<Member> members, int close) {
        Optional<Member> member(String name) {
            return members.stream().filter(member -> member.name().equals(name)).findFirst();
        }
    }

    private JsonEditor() {}

    /** Returns a value as it is written. */
    public static Optional<String> get(String text, List<String> key) {
        return find(text, key).map(member -> text.substring(member.valueStart(), member.end()));
    }

    /** Returns the names in an object; none if there is no object at {@code key}. */
    public static List<String> names(String text, List<String> key) {
        return object(text, key).stream()
                .flatMap(object -> object.members().stream())
                .map(Member::name)
                .toList();
    }

    /** Sets a value. A new member goes first in its object, so that no other line has to gain a comma. */
    public static String set(String text, List<String> key, String value) {
        Optional<Member> present = find(text, key);
        if (present.isPresent()) {
            return splice(text, present.get().valueStart(), present.get().end(), value);
        }
        String member = Json.quote(KeyPaths.last(key)) + ": " + value;
        Optional<Braces> object = object(text, KeyPaths.parent(key));
        if (object.isEmpty()) {
            return set(text, KeyPaths.parent(key), "{" + member + "}");
        }
        int inside = object.get().open() + 1;
        if (!object.get().members().isEmpty()) {
            String gap = text.substring(inside, object.get().members().get(0).start());
            return splice(text, inside, inside, gap + member + ",");
        }
        String newline = text.contains("\r\n") ? "\r\n" : "\n";
        return splice(text, inside, object.get().close(), key.size() == 1 ? newline + "  " + member + newline : member);
    }

    /** Removes a member, if there is one. */
    public static String remove(String text, List<String> key) {
        Optional<Member> member = find(text, key);
        if (member.isEmpty()) {
            return text;
        }
        Braces object = object(text, KeyPaths.parent(key)).orElseThrow();
        List<Member> all = object.members();
        int at = all.indexOf(member.get());
        if (at + 1 < all.size()) {
            return splice(text, member.get().start(), all.get(at + 1).start(), "");
        }
        return at == 0
                ? splice(text, object.open() + 1, object.close(), "")
                : splice(text, all.get(at - 1).end(), member.get().end(), "");
    }

    /** Returns a list of strings with one more, at its start or its end. */
    public static String withItem(String list, String item, boolean first) {
        String open = list.substring(0, list.lastIndexOf(']')).stripTrailing();
        if (open.equals("[")) {
            return "[" + Json.quote(item) + "]";
        }
        return first
                ? splice(list, 1, 1, Json.quote(item) + ", ")
                : splice(list, open.length(), open.length(), ", " + Json.quote(item));
    }

    private static Optional<Member> find(String text, List<String> key) {
        return object(text, KeyPaths.parent(key)).flatMap(object -> object.member(KeyPaths.last(key)));
    }

    private static Optional<Braces> object(String text, List<String> key) {
        Optional<Integer> start =
                key.isEmpty() ? Optional.of(text.indexOf('{')) : find(text, key).map(Member::valueStart);
        return start.filter(at -> text.charAt(at) == '{').map(at -> scan(text, at));
    }

    private static Braces scan(String text, int open) {
        try (JsonParser parser = Json.FACTORY.createParser(ObjectReadContext.empty(), text.substring(open))) {
            List<Member> members = new ArrayList<>();
            parser.nextToken();
            while (parser.nextToken() == JsonToken.PROPERTY_NAME) {
                String name = parser.currentName();
                int start = open + tokenOffset(parser);
                parser.nextToken();
                int valueStart = open + tokenOffset(parser);
                members.add(new Member(name, start, valueStart, open + skipValue(parser)));
            }
            return new Braces(open, members, open + tokenOffset(parser));
        }
    }

    /** Returns the offset just after the value. The parser has read ahead of a bare word or number. */
    private static int skipValue(JsonParser parser) {
        if (parser.currentToken() == JsonToken.VALUE_STRING) {
            parser.finishToken();
            return Math.toIntExact(parser.currentLocation().getCharOffset());
        }
        parser.skipChildren();
        return tokenOffset(parser) + parser.getString().length();
    }

    private static int tokenOffset(JsonParser parser) {
        return Math.toIntExact(parser.currentTokenLocation().getCharOffset());
    }

    private static String splice(String text, int from, int to, String replacement) {
        return text.substring(0, from) + replacement + text.substring(to);
    }
}
