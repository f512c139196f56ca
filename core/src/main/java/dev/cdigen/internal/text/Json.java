package dev.cdigen.internal.text;

import java.io.StringWriter;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;
import tools.jackson.core.JsonGenerator;
import tools.jackson.core.ObjectWriteContext;
import tools.jackson.core.PrettyPrinter;
import tools.jackson.core.SerializableString;
import tools.jackson.core.io.CharacterEscapes;
import tools.jackson.core.io.SerializedString;
import tools.jackson.core.json.JsonFactory;

/** JSON through Jackson's streaming API, which starts in a third of the time of its data binding. */
public final class Json {
    static final JsonFactory FACTORY = new JsonFactory();

    private Json() {}

    public static Node parse(String text) throws SyntaxException {
        return JsonReader.read(Text.withoutByteOrderMark(text));
    }

    /** Returns what {@code content} writes, one member to a line, with arrays indented and a final newline. */
    public static String write(Consumer<JsonGenerator> content) {
        StringWriter text = new StringWriter();
        try (JsonGenerator json = FACTORY.createGenerator(new Indented(), text)) {
            content.accept(json.setCharacterEscapes(new Unprintables()));
        }
        return text.append('\n').toString();
    }

    /** Writes a member whose value is a list of strings. */
    public static void writeStrings(JsonGenerator out, String name, Collection<String> items) {
        out.writeArrayPropertyStart(name);
        items.forEach(out::writeString);
        out.writeEndArray();
    }

    /** Writes a map, a list, a boolean or a {@link YamlMapping}, and anything else as a string. */
    public static void writeValue(JsonGenerator out, Object value) {
        if (value instanceof YamlMapping mapping) {
            writeValue(out, mapping.members());
        } else if (value instanceof Map<?, ?> map) {
            out.writeStartObject();
            map.forEach((key, member) -> writeValue(out.writeName(key.toString()), member));
            out.writeEndObject();
        } else if (value instanceof List<?> items) {
            out.writeStartArray();
            items.forEach(item -> writeValue(out, item));
            out.writeEndArray();
        } else if (value instanceof Boolean flag) {
            out.writeBoolean(flag);
        } else {
            out.writeString(value.toString());
        }
    }

    /** Returns a string as JSON writes it, in quotes. */
    public static String quote(String value) {
        return write(json -> json.writeString(value)).stripTrailing();
    }

    /** Returns an array of strings with no line break in it. */
    public static String onOneLine(List<String> items) {
        return items.stream().map(Json::quote).collect(Collectors.joining(", ", "[", "]"));
    }

    /** Returns a document that was read as JSON, laid out as {@link #write} does. Numbers keep their spelling. */
    public static String text(Node document) {
        return write(json -> copy(document, json));
    }

    private static void copy(Node node, JsonGenerator json) {
        if (node instanceof Node.Mapping mapping) {
            json.writeStartObject();
            mapping.members().forEach((name, value) -> copy(value, json.writeName(name)));
            json.writeEndObject();
        } else if (node instanceof Node.Sequence sequence) {
            json.writeStartArray();
            sequence.items().forEach(item -> copy(item, json));
            json.writeEndArray();
        } else if (node instanceof Node.Scalar scalar && scalar.kind() != Node.Kind.STRING) {
            json.writeRawValue(scalar.text());
        } else {
            json.writeString(node.string().orElseThrow());
        }
    }

    private static final class Unprintables extends CharacterEscapes {
        private static final long serialVersionUID = 1;

        @Override
        public int[] getEscapeCodesForAscii() {
            int[] codes = standardAsciiEscapesForJSON();
            codes[0x7F] = ESCAPE_STANDARD;
            return codes;
        }

        @Override
        public @Nullable SerializableString getEscapeSequence(int c) {
            return Quoted.isUnprintable(c) ? new SerializedString(Quoted.escape((char) c)) : null;
        }
    }

    private static final class Indented extends ObjectWriteContext.Base {
        @Override
        public PrettyPrinter getPrettyPrinter() {
            return new JsonLayout();
        }
    }
}
