package dev.cdigen.internal.text;

import java.util.ArrayList;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import tools.jackson.core.JacksonException;
import tools.jackson.core.JsonParser;
import tools.jackson.core.JsonToken;
import tools.jackson.core.ObjectReadContext;
import tools.jackson.core.StreamReadConstraints;
import tools.jackson.core.TokenStreamLocation;
import tools.jackson.core.exc.StreamConstraintsException;
import tools.jackson.core.exc.UnexpectedEndOfInputException;

/** Builds a {@link Node} from JSON. */
final class JsonReader {
    /** Keeps a file of tiny values from filling the heap. */
    private static final int MAX_VALUES = 1_000_000;

    private final JsonParser parser;
    private int values;

    private JsonReader(JsonParser parser) {
        this.parser = parser;
    }

    /** Reads the only document in {@code text}. */
    static Node read(String text) throws SyntaxException {
        JsonParser parser = Json.FACTORY.createParser(ObjectReadContext.empty(), text);
        JsonReader reader = new JsonReader(parser);
        try (parser) {
            if (parser.nextToken() == null) {
                throw new SyntaxException(1, "the file is empty");
            }
            Node node = reader.value();
            if (parser.nextToken() != null) {
                throw new SyntaxException(reader.line(), "more follows the end of the document");
            }
            return node;
        } catch (JacksonException e) {
            throw reader.describe(e, text);
        }
    }

    /** Finds the cause from the failure's type and position. Jackson's own message may quote a password. */
    private SyntaxException describe(JacksonException failure, String text) {
        if (failure instanceof StreamConstraintsException) {
            int maxDepth = StreamReadConstraints.DEFAULT_MAX_DEPTH;
            return parser.streamReadContext().getNestingDepth() >= maxDepth
                    ? SyntaxException.tooDeep(line(), maxDepth)
                    : SyntaxException.overLimit(line(), "a key, number or string is too long");
        }
        TokenStreamLocation where = Objects.requireNonNullElse(failure.getLocation(), parser.currentLocation());
        int offset = (int) where.getCharOffset();
        String problem = failure instanceof UnexpectedEndOfInputException
                ? "the text ends before a bracket or quote is closed"
                : cause(text, Math.max(0, Math.min(offset, text.length() - 1)))
                        .orElse("not valid JSON at column " + where.getColumnNr());
        return new SyntaxException(Math.max(line(), where.getLineNr()), problem);
    }

    /** Names the common typing mistakes, from the character at which the parser stopped and those before it. */
    private static Optional<String> cause(String text, int offset) {
        char found = text.charAt(offset);
        String before = text.substring(0, offset).stripTrailing();
        char previous = before.isEmpty() ? ' ' : before.charAt(before.length() - 1);
        if (previous == '\\') {
            return Optional.of("JSON has no such escape; a backslash itself is written twice");
        }
        if (found == '/' || found == '#') {
            return Optional.of("JSON has no comments");
        }
        if (found == '\n' || found == '\t' || text.startsWith("\r\n", offset)) {
            return Optional.of("a closing quote is missing, or a string holds a tab");
        }
        if (found == '}' || found == ']') {
            return Optional.of(
                    previous == ',' || previous == ':'
                            ? "an item is missing before this bracket, or a comma follows the last one"
                            : "this bracket closes nothing that is open");
        }
        // Jackson reports a NUL only after it has passed it.
        Optional<String> stray = Text.nameOfStray(previous == 0 ? 0 : text.codePointAt(offset));
        if (stray.isPresent()) {
            return Optional.of("found " + stray.get());
        }
        if (" ,:[{".indexOf(previous) >= 0) {
            return Optional.of("a key or string needs double quotes")
                    .filter(cause -> found == '\'' || Character.isLetter(found));
        }
        return Optional.of("a comma or colon is missing before this value")
                .filter(cause -> "\"{[".indexOf(found) >= 0 || previous == '"');
    }

    private Node value() throws SyntaxException {
        int line = line();
        if (++values > MAX_VALUES) {
            throw SyntaxException.overLimit(line, "more than " + MAX_VALUES + " values");
        }
        return switch (parser.currentToken()) {
            case START_OBJECT -> mapping(line);
            case START_ARRAY -> sequence(line);
            case VALUE_NUMBER_INT -> new Node.Scalar(line, Node.Kind.INTEGER, parser.getString());
            case VALUE_NUMBER_FLOAT -> new Node.Scalar(line, Node.Kind.DECIMAL, parser.getString());
            case VALUE_TRUE, VALUE_FALSE -> new Node.Scalar(line, Node.Kind.BOOLEAN, parser.getString());
            case VALUE_NULL -> new Node.Scalar(line, Node.Kind.NULL, "null");
            default -> new Node.Scalar(line, Node.Kind.STRING, parser.getString());
        };
    }

    private Node mapping(int line) throws SyntaxException {
        Map<String, Node> members = new LinkedHashMap<>();
        while (parser.nextToken() != JsonToken.END_OBJECT) {
            String name = parser.currentName();
            if (members.containsKey(name)) {
                throw new SyntaxException(line(), "the key " + Quoted.of(name) + " is repeated");
            }
            parser.nextToken();
            members.put(name, value());
        }
        return new Node.Mapping(line, Collections.unmodifiableMap(members));
    }

    private Node sequence(int line) throws SyntaxException {
        List<Node> items = new ArrayList<>();
        while (parser.nextToken() != JsonToken.END_ARRAY) {
            items.add(value());
        }
        return new Node.Sequence(line, List.copyOf(items));
    }

    private int line() {
        return parser.currentTokenLocation().getLineNr();
    }
}
