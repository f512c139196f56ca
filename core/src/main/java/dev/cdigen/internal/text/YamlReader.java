package dev.cdigen.internal.text;

import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.IntConsumer;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.snakeyaml.engine.v2.api.LoadSettings;
import org.snakeyaml.engine.v2.common.Anchor;
import org.snakeyaml.engine.v2.events.AliasEvent;
import org.snakeyaml.engine.v2.events.Event;
import org.snakeyaml.engine.v2.events.NodeEvent;
import org.snakeyaml.engine.v2.events.ScalarEvent;
import org.snakeyaml.engine.v2.exceptions.MarkedYamlEngineException;
import org.snakeyaml.engine.v2.exceptions.YamlEngineException;
import org.snakeyaml.engine.v2.parser.Parser;
import org.snakeyaml.engine.v2.parser.ParserImpl;
import org.snakeyaml.engine.v2.scanner.StreamReader;

/** Builds a {@link Node} from the events of a YAML parser, which give each value's line, style, tag and anchor. */
final class YamlReader {
    /** Each value counts for one, and a long scalar for more, every time that an alias repeats it. */
    private static final int MAX_WEIGHT = 300_000;

    private static final int CHARACTERS_PER_WEIGHT = 32;
    private static final int MAX_DEPTH = 500;
    private static final Pattern TYPED_TAG = Pattern.compile("tag:yaml.org,2002:(int|float|bool|null)");
    private static final Pattern ESCAPE = Pattern.compile("\\\\(u[dD][89a-fA-F]..|.)");

    private record Anchored(Node node, int weight) {}

    private final Parser events;
    /** As code points, which is what the parser's positions count. */
    private final int[] source;

    private final Map<Anchor, Anchored> anchors = new HashMap<>();
    private int weight;
    private int depth;
    /** The line of the last event. */
    private int line = 1;

    YamlReader(String text) {
        LoadSettings settings = LoadSettings.builder().build();
        this.events = new ParserImpl(settings, new StreamReader(settings, text));
        this.source = text.codePoints().toArray();
    }

    /** Reads the first document, and gives {@code ignored} the line of whatever follows it. */
    Node read(IntConsumer ignored) throws SyntaxException {
        next();
        if (is(next(), Event.ID.StreamEnd)) {
            throw new SyntaxException(1, "the file is empty");
        }
        Event first = next();
        Node document = value(first, line);
        try {
            next();
            if (is(next(), Event.ID.DocumentStart)
                    && !(next() instanceof ScalarEvent scalar
                            && scalar.getValue().isEmpty())) {
                ignored.accept(line);
            }
        } catch (SyntaxException e) {
            ignored.accept(e.line());
        }
        return document;
    }

    /** A block under a key starts on the next line; {@code blockLine} is the key's, where people look. */
    private Node value(Event start, int blockLine) throws SyntaxException {
        if (start instanceof AliasEvent alias) {
            return resolve(alias.getAlias());
        }
        int before = weight;
        weigh(1);
        Node node = start instanceof ScalarEvent scalar ? scalar(scalar) : collection(start, blockLine);
        ((NodeEvent) start).getAnchor().ifPresent(name -> anchors.put(name, new Anchored(node, weight - before)));
        return node;
    }

    private Node resolve(Anchor name) throws SyntaxException {
        Anchored anchored = anchors.get(name);
        if (anchored == null) {
            throw new SyntaxException(line, "an alias (*) follows no complete anchor");
        }
        weigh(anchored.weight());
        return anchored.node();
    }

    private Node collection(Event start, int blockLine) throws SyntaxException {
        if (++depth > MAX_DEPTH) {
            throw SyntaxException.overLimit(line, "values are nested more than " + MAX_DEPTH + " deep");
        }
        Node node = is(start, Event.ID.MappingStart) ? mapping(blockLine) : sequence(blockLine);
        depth--;
        return node;
    }

    private Node mapping(int blockLine) throws SyntaxException {
        Map<String, Node> members = new LinkedHashMap<>();
        for (Event event = next(); !is(event, Event.ID.MappingEnd); event = next()) {
            int keyLine = line;
            if (!(value(event, keyLine) instanceof Node.Scalar key)) {
                throw new SyntaxException(keyLine, "a key is a list or a mapping");
            }
            Node value = value(next(), keyLine);
            if (event instanceof ScalarEvent written
                    && written.isPlain()
                    && key.text().equals("<<")) {
                merge(members, value, keyLine);
            } else if (key.kind() == Node.Kind.NULL) {
                throw new SyntaxException(keyLine, "a key is empty or null");
            } else {
                put(members, YamlScalars.asString(key), value, keyLine);
            }
        }
        return new Node.Mapping(blockLine, Collections.unmodifiableMap(members));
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

    private Node sequence(int blockLine) throws SyntaxException {
        List<Node> items = new ArrayList<>();
        for (Event event = next(); !is(event, Event.ID.SequenceEnd); event = next()) {
            items.add(value(event, line));
        }
        return new Node.Sequence(blockLine, List.copyOf(items));
    }

    private Node scalar(ScalarEvent scalar) throws SyntaxException {
        String text = scalar.getValue();
        weigh(text.length() / CHARACTERS_PER_WEIGHT);
        if (scalar.isDQuoted()) {
            requireKnownEscapes(scalar);
        }
        boolean typed = scalar.getTag().map(TYPED_TAG.asMatchPredicate()::test).orElse(scalar.isPlain());
        return new Node.Scalar(line, typed ? YamlScalars.kindOf(text) : Node.Kind.STRING, text);
    }

    /** JSON and YAML 1.2 allow an escaped slash and half a surrogate pair, and some libraries write them. */
    private void requireKnownEscapes(ScalarEvent scalar) throws SyntaxException {
        int start = scalar.getStartMark().orElseThrow().getIndex();
        int end = scalar.getEndMark().orElseThrow().getIndex();
        Matcher escape = ESCAPE.matcher(new String(source, start, end - start));
        while (escape.find()) {
            if (escape.group(1).equals("/") || escape.group(1).length() > 2) {
                throw new SyntaxException(
                        line, "engines refuse the escape " + escape.group() + " and need the character itself");
            }
        }
    }

    private void weigh(int more) throws SyntaxException {
        weight += more;
        if (weight > MAX_WEIGHT) {
            throw SyntaxException.overLimit(line, "more than " + MAX_WEIGHT + " values, with aliases expanded");
        }
    }

    private Event next() throws SyntaxException {
        try {
            Event event = events.next();
            line = event.getStartMark().orElseThrow().getLine() + 1;
            return event;
        } catch (MarkedYamlEngineException e) {
            throw new SyntaxException(
                    e.getProblemMark().map(mark -> mark.getLine() + 1).orElse(line),
                    e.getProblem().replaceFirst("\\. \\(Do not use . for indentation\\)", ""));
        } catch (YamlEngineException e) {
            throw new SyntaxException(line, String.valueOf(e.getMessage()));
        } catch (IllegalArgumentException beyondUnicode) {
            throw new SyntaxException(line, "an escape names no character");
        }
    }

    private static boolean is(Event event, Event.ID kind) {
        return event.getEventId() == kind;
    }
}
