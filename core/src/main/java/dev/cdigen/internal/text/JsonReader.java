package dev.cdigen.internal.text;

import java.util.ArrayList;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import tools.jackson.core.JacksonException;
import tools.jackson.core.JsonParser;
import tools.jackson.core.JsonToken;
import tools.jackson.core.exc.StreamConstraintsException;

/** Builds a {@link Node} from JSON. */
final class JsonReader {
    /** Keeps a file of tiny values from filling the heap. */
    private static final int MAX_VALUES = 1_000_000;

    private final JsonParser parser;
    private int values;

    private JsonReader(JsonParser parser) {
        this.parser = parser;
    }

    /** Reads the parser's only document, and closes it. */
    static Node read(JsonParser parser) throws SyntaxException {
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
            throw describe(e, reader.line());
        }
    }

    /** Words a parser's failure without its references to Jackson's own settings. */
    private static SyntaxException describe(JacksonException failure, int lastLine) {
        int line = failure.getLocation() == null
                ? lastLine
                : Math.max(lastLine, failure.getLocation().getLineNr());
        String problem = failure.getOriginalMessage()
                .lines()
                .findFirst()
                .orElse("malformed text")
                .replaceAll(
                        " \\((start marker at|for \\w+ starting at|not recognized as one since) .*|, from `[^`]*`|: enable `.*",
                        "")
                // A word that has lost its quotes may be a password.
                .replaceFirst("(?<=^Unrecognized token) '.*?'(?=:|$)", "");
        return failure instanceof StreamConstraintsException
                ? SyntaxException.overLimit(line, problem)
                : new SyntaxException(line, cause(problem).orElse(problem));
    }

    /** Says what was typed, for the common slips, where the parser says only what it expected. */
    private static Optional<String> cause(String problem) {
        Matcher unexpected = Pattern.compile("^\\w+ character .*?code (\\d+)").matcher(problem);
        if (!unexpected.find()) {
            return Optional.empty();
        }
        int c = Integer.parseInt(unexpected.group(1));
        if (c == '/' || c == '#') {
            return Optional.of("JSON has no comments");
        }
        if ((c == '}' && problem.contains("to start property name")) || (c == ']' && problem.contains("value"))) {
            return Optional.of("an item is missing before this bracket, or a comma follows the last one");
        }
        return Text.nameOfStray(c).map(name -> "found " + name);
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
