package dev.cdigen.document;

import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.IntConsumer;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;
import tools.jackson.core.JacksonException;
import tools.jackson.core.JsonToken;
import tools.jackson.core.exc.StreamConstraintsException;
import tools.jackson.dataformat.yaml.YAMLParser;

/**
 * Builds a {@link Node} from YAML. Jackson's tokens say neither whether a scalar was quoted nor what its anchor is,
 * so both are read from the token's stretch of the source.
 */
final class YamlReader {
    /** Each value counts for one, and a long scalar for more, every time that an alias repeats it. */
    private static final int MAX_WEIGHT = 300_000;

    private static final int CHARACTERS_PER_WEIGHT = 32;
    private static final Pattern ANCHOR_OR_TAG = Pattern.compile("(?:&(\\S+)|(!\\S*))\\s*");
    private static final Pattern ESCAPE = Pattern.compile("\\\\(u[dD][89a-fA-F]..|.)");
    private static final Pattern PROBLEM_AND_LINE =
            Pattern.compile("(?m)^(\\S.*?)(?:\\. \\(Do not use . for indentation\\))?\n in \\w+, line (\\d+),");

    private record Anchored(Node node, int weight) {}

    private record Written(Node.Scalar scalar, @Nullable String anchor, boolean plain) {}

    private final YAMLParser parser;
    private final String source;
    private final Map<String, Anchored> anchors = new HashMap<>();
    private int weight;
    private int codePointCursor;
    private int charCursor;

    YamlReader(YAMLParser parser, String source) {
        this.parser = parser;
        this.source = source;
    }

    Node read(IntConsumer ignored) throws SyntaxException {
        Node document;
        try {
            if (parser.nextToken() == null) {
                throw new SyntaxException(1, "the file is empty");
            }
            document = value(line());
        } catch (JacksonException | IllegalArgumentException e) {
            // The second kind is how the scanner reports an escape beyond Unicode.
            throw describe(e);
        }
        reportRest(ignored);
        return document;
    }

    private void reportRest(IntConsumer ignored) {
        try {
            JsonToken next = parser.nextToken();
            if (next != null && !(next.isScalarValue() && parser.getString().isEmpty())) {
                ignored.accept(line());
            }
        } catch (JacksonException | IllegalArgumentException e) {
            ignored.accept(describe(e).line());
        }
    }

    /** A block under a key starts on the next line; {@code line} is the key's, where people look. */
    private Node value(int line) throws SyntaxException {
        if (parser.isCurrentAlias()) {
            return alias(parser.getString());
        }
        int before = weight;
        weigh(1);
        Node node;
        String anchor;
        if (parser.currentToken().isStructStart()) {
            anchor = parser.getObjectId();
            node = parser.currentToken() == JsonToken.START_OBJECT ? mapping(line) : sequence(line);
        } else {
            Written written = scalar();
            anchor = written.anchor();
            node = written.scalar();
        }
        if (anchor != null) {
            anchors.put(anchor, new Anchored(node, weight - before));
        }
        return node;
    }

    private Node alias(String name) throws SyntaxException {
        Anchored anchored = anchors.get(name);
        if (anchored == null) {
            throw new SyntaxException(line(), "the alias " + Quoted.of("*" + name) + " follows no complete anchor");
        }
        weigh(anchored.weight());
        return anchored.node();
    }

    private Node mapping(int line) throws SyntaxException {
        Map<String, Node> members = new LinkedHashMap<>();
        while (parser.nextToken() != JsonToken.END_OBJECT) {
            int keyLine = line();
            Written key = scalar();
            parser.nextToken();
            Node value = value(keyLine);
            if (key.plain() && key.scalar().text().equals("<<")) {
                merge(members, value, keyLine);
            } else if (key.scalar().kind() == Node.Kind.NULL) {
                throw new SyntaxException(keyLine, "a key is empty or null");
            } else {
                put(members, YamlScalars.asString(key.scalar()), value, keyLine);
            }
        }
        return new Node.Mapping(line, Collections.unmodifiableMap(members));
    }

    /** Go's strict reader lets nothing override a merged key. */
    private static void merge(Map<String, Node> members, Node merged, int line) throws SyntaxException {
        for (Node item : merged instanceof Node.Sequence sequence ? sequence.items() : List.of(merged)) {
            if (!(item instanceof Node.Mapping mapping)) {
                throw new SyntaxException(line, "<< takes a mapping or a list of mappings");
            }
            for (Map.Entry<String, Node> member : mapping.members().entrySet()) {
                put(members, member.getKey(), member.getValue(), line);
            }
        }
    }

    private static void put(Map<String, Node> members, String key, Node value, int line) throws SyntaxException {
        if (members.putIfAbsent(key, value) != null) {
            throw new SyntaxException(line, "the key " + Quoted.of(key) + " is repeated");
        }
    }

    private Node sequence(int line) throws SyntaxException {
        List<Node> items = new ArrayList<>();
        while (parser.nextToken() != JsonToken.END_ARRAY) {
            items.add(value(line()));
        }
        return new Node.Sequence(line, List.copyOf(items));
    }

    private Written scalar() throws SyntaxException {
        String text = parser.getString();
        weigh(text.length() / CHARACTERS_PER_WEIGHT);
        int start = index(parser.currentTokenLocation().getCharOffset());
        int end = index(parser.currentLocation().getCharOffset());
        String anchor = null;
        String tag = null;
        Matcher property = ANCHOR_OR_TAG.matcher(source);
        while (property.region(start, end).lookingAt()) {
            anchor = property.group(1) == null ? anchor : property.group(1);
            tag = property.group(2) == null ? tag : property.group(2);
            start = property.end();
        }
        char style = start < end ? source.charAt(start) : ' ';
        if (style == '"') {
            requireKnownEscapes(start, end);
        }
        boolean plain = "\"'|>".indexOf(style) < 0;
        boolean typed = tag == null ? plain : tag.matches("!!(int|float|bool|null)");
        Node.Kind kind = typed ? YamlScalars.kindOf(text) : Node.Kind.STRING;
        return new Written(new Node.Scalar(line(), kind, text), anchor, plain);
    }

    /** JSON and YAML 1.2 allow an escaped slash and half a surrogate pair, and some libraries write them. */
    private void requireKnownEscapes(int start, int end) throws SyntaxException {
        Matcher escape = ESCAPE.matcher(source).region(start, end);
        while (escape.find()) {
            if (escape.group(1).equals("/") || escape.group(1).length() > 2) {
                throw new SyntaxException(
                        line(), "engines refuse the escape " + escape.group() + " and need the character itself");
            }
        }
    }

    /** The parser counts code points. Its positions only creep forward, so converting them is linear in all. */
    private int index(long codePoints) {
        charCursor = source.offsetByCodePoints(charCursor, (int) codePoints - codePointCursor);
        codePointCursor = (int) codePoints;
        return charCursor;
    }

    private void weigh(int more) throws SyntaxException {
        weight += more;
        if (weight > MAX_WEIGHT) {
            throw SyntaxException.overLimit(line(), "more than " + MAX_WEIGHT + " values, with aliases expanded");
        }
    }

    private int line() {
        return parser.currentTokenLocation().getLineNr();
    }

    /** The scanner's message gives the context first and the problem last, each with an excerpt. */
    private SyntaxException describe(RuntimeException failure) {
        if (!(failure instanceof JacksonException known)) {
            return new SyntaxException(line(), "an escape names no character");
        }
        if (known instanceof StreamConstraintsException) {
            return NodeReader.describe(known, line());
        }
        return PROBLEM_AND_LINE
                .matcher(known.getOriginalMessage())
                .results()
                .reduce((first, last) -> last)
                .map(match -> new SyntaxException(Integer.parseInt(match.group(2)), match.group(1)))
                .orElseGet(() -> NodeReader.describe(known, line()));
    }
}
