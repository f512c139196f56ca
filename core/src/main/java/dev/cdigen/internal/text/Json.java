package dev.cdigen.internal.text;

import dev.cdigen.internal.collect.Lists;
import java.io.StringWriter;
import java.util.Collection;
import java.util.List;
import java.util.Map;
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

    /** Writes {@link Members}, a {@link Node}, a map, a collection, a boolean, a number or null; all else as a string. */
    public static void writeValue(JsonGenerator out, @Nullable Object value) {
        if (value instanceof Members object) {
            writeValue(out, object.members());
        } else if (value instanceof Node.Mapping object) {
            writeValue(out, object.members());
        } else if (value instanceof Node.Sequence list) {
            writeValue(out, list.items());
        } else if (value instanceof Node.Scalar scalar) {
            scalar.string().ifPresentOrElse(out::writeString, () -> out.writeRawValue(scalar.text()));
        } else if (value instanceof Map<?, ?> map) {
            out.writeStartObject();
            map.forEach((key, member) -> writeValue(out.writeName(key.toString()), member));
            out.writeEndObject();
        } else if (value instanceof Collection<?> items) {
            out.writeStartArray();
            items.forEach(item -> writeValue(out, item));
            out.writeEndArray();
        } else if (value instanceof Boolean flag) {
            out.writeBoolean(flag);
        } else if (value instanceof Number number) {
            out.writeNumber(number.longValue());
        } else {
            out.writeString(value == null ? null : value.toString());
        }
    }

    /** Returns a value with no blank or line break between its parts. */
    public static String compact(Object value) {
        StringWriter text = new StringWriter();
        try (JsonGenerator json = FACTORY.createGenerator(ObjectWriteContext.empty(), text)) {
            writeValue(json, value);
        }
        return text.toString();
    }

    /** Returns a string as JSON writes it, in quotes. */
    public static String quote(String value) {
        return text(value).stripTrailing();
    }

    /** Returns an array of strings with no line break in it. */
    public static String onOneLine(List<String> items) {
        return "[" + Lists.join(", ", items, Json::quote) + "]";
    }

    /** Returns a value that is written {@link #onOneLine}. */
    public static Node inline(List<String> items) {
        return new Node.Scalar(0, Node.Kind.VERBATIM, onOneLine(items));
    }

    /**
     * Returns any {@linkplain #writeValue value}, one member to a line, with arrays indented and a final newline. A
     * node's numbers keep their spelling.
     */
    public static String text(Object document) {
        StringWriter text = new StringWriter();
        try (JsonGenerator json = FACTORY.createGenerator(new Indented(), text)) {
            writeValue(json.setCharacterEscapes(new Unprintables()), document);
        }
        return text.append('\n').toString();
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
