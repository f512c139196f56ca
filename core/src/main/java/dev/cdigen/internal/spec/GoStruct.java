package dev.cdigen.internal.spec;

import dev.cdigen.finding.Code;
import dev.cdigen.internal.text.Node;
import dev.cdigen.internal.text.Quoted;
import dev.cdigen.internal.text.YamlScalars;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.TreeMap;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.LongConsumer;
import java.util.function.LongFunction;
import java.util.function.UnaryOperator;

/**
 * One object of a spec, read as Go reads it into a struct: names match in any case, an unknown name is an error, and
 * null and the empty string mean absent. An invalid value is recorded as a problem, and reads as absent.
 */
final class GoStruct {
    private final Node node;
    private final String what;
    private final Problems problems;
    private final Map<String, Node> values = new HashMap<>();

    GoStruct(Node node, String what, List<String> names, Problems problems) {
        this.node = node;
        this.what = what;
        this.problems = problems;
        // Of two spellings of one name, engines keep the one that sorts last.
        new TreeMap<>(members(node, what)).forEach((key, value) -> {
            Optional<String> name = names.stream().filter(key::equalsIgnoreCase).findFirst();
            if (name.isEmpty()) {
                problems.invalid(value, "unknown field " + Quoted.of(key) + " in " + what, suggestion(key, names));
            } else if (!isNull(value) && values.put(name.get(), value) != null) {
                problems.add(
                        Code.SPEC_MISREAD,
                        value.line(),
                        name.get() + " is given twice, in different letter case",
                        "keep one");
            }
        });
    }

    Optional<Node> find(String name) {
        return Optional.ofNullable(values.get(name));
    }

    /** Returns the field's node or, if it is absent, the object's. */
    Node placeOf(String name) {
        return values.getOrDefault(name, node);
    }

    Optional<String> string(String name) {
        return find(name).flatMap(value -> text(value, name)).filter(text -> !text.isEmpty());
    }

    /** Hands a string to {@code setter}, which may refuse it. */
    void string(String name, Consumer<String> setter) {
        string(name).ifPresent(text -> problems.check(placeOf(name), () -> setter.accept(text)));
    }

    Optional<String> required(String name) {
        int errors = problems.errors();
        Optional<String> text = string(name);
        if (text.isEmpty() && errors == problems.errors() && (node instanceof Node.Mapping || isNull(node))) {
            problems.invalid(placeOf(name), what + " has no " + name, "give it one");
        }
        return text;
    }

    <T> Optional<T> required(String name, Function<String, T> rule) {
        return required(name).flatMap(text -> problems.attempt(placeOf(name), () -> rule.apply(text)));
    }

    /** Returns what {@code use} makes of a number, unless it refuses it. */
    <T> Optional<T> number(String name, LongFunction<T> use) {
        return find(name).flatMap(value -> problems.attempt(value, () -> use.apply(wholeNumber(value, name))));
    }

    /** Hands each number of a list to {@code adder}, which may refuse it. */
    void numbers(String name, LongConsumer adder) {
        for (Node item : items(name)) {
            problems.check(item, () -> adder.accept(isNull(item) ? 0 : wholeNumber(item, "an item of " + name)));
        }
    }

    boolean isTrue(String name) {
        Node value = values.get(name);
        if (value instanceof Node.Scalar scalar && scalar.kind() == Node.Kind.BOOLEAN) {
            return YamlScalars.isTrue(scalar);
        }
        if (value != null) {
            problems.invalid(value, name + " is " + describe(value), "write true or false, without quotes");
        }
        return false;
    }

    List<Node> items(String name) {
        Node value = values.get(name);
        if (value instanceof Node.Sequence sequence) {
            return sequence.items();
        }
        if (value != null) {
            problems.invalid(value, name + " is " + describe(value), "write a list");
        }
        return List.of();
    }

    /** Returns the strings of a list that {@code rule} accepts. */
    List<String> strings(String name, UnaryOperator<String> rule) {
        List<String> strings = new ArrayList<>();
        for (Node item : items(name)) {
            text(item, "an item of " + name)
                    .ifPresent(text -> problems.check(item, () -> strings.add(rule.apply(text))));
        }
        return strings;
    }

    Map<String, String> stringMap(String name) {
        Map<String, String> strings = new HashMap<>();
        find(name)
                .ifPresent(map -> members(map, name)
                        .forEach((key, value) -> text(value, "the annotation " + Quoted.of(key))
                                .ifPresent(text -> strings.put(key, text))));
        return strings;
    }

    private Map<String, Node> members(Node value, String name) {
        if (value instanceof Node.Mapping mapping) {
            return mapping.members();
        }
        if (!isNull(value)) {
            problems.invalid(value, name + " is " + describe(value), "write a mapping of names to values");
        }
        return Map.of();
    }

    private Optional<String> text(Node value, String name) {
        if (!(value instanceof Node.Scalar scalar)) {
            problems.invalid(value, name + " is " + describe(value), "write a string, in quotes");
            return Optional.empty();
        }
        String text = YamlScalars.asString(scalar);
        if (!text.equals(scalar.text())) {
            problems.add(
                    Code.SPEC_MISREAD,
                    value.line(),
                    "engines read " + name + " " + Quoted.of(scalar.text().replaceFirst("(?s)=.+", "=...")) + " as "
                            + Quoted.of(text),
                    "put it in quotes");
        }
        return Optional.of(text);
    }

    private static long wholeNumber(Node value, String name) {
        OptionalLong number = value instanceof Node.Scalar scalar ? YamlScalars.asLong(scalar) : OptionalLong.empty();
        return number.orElseThrow(() ->
                new InvalidValueException(name + " is " + describe(value), "write a whole number, without quotes"));
    }

    private static boolean isNull(Node value) {
        return value instanceof Node.Scalar scalar && scalar.kind() == Node.Kind.NULL;
    }

    /** Leaves out what follows an equals sign, since the value of a variable may be a secret. */
    private static String describe(Node value) {
        if (value instanceof Node.Scalar scalar) {
            return (scalar.kind() == Node.Kind.STRING ? "the string " : "")
                    + Quoted.of(scalar.text().replaceFirst("(?s)=.+", "=..."));
        }
        return value instanceof Node.Mapping ? "a mapping" : "a list";
    }

    private static String suggestion(String key, List<String> names) {
        String letters = key.replaceAll("[^A-Za-z0-9]", "");
        return names.stream()
                .filter(name -> name.equalsIgnoreCase(letters)
                        || name.equalsIgnoreCase(letters + "s")
                        || letters.equalsIgnoreCase(name + "s"))
                .map(name -> "write " + name)
                .findFirst()
                .orElseGet(() -> "the fields here are " + String.join(", ", names));
    }
}
