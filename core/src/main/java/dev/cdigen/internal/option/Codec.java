package dev.cdigen.internal.option;

import dev.cdigen.discover.Capability;
import dev.cdigen.discover.ExtraMount;
import dev.cdigen.internal.collect.Lists;
import dev.cdigen.internal.text.Quoted;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/**
 * Converts one type of value to and from text: the operands of its flag, and the words that the setup record stores.
 * The two are the same unless a codec says otherwise. Bad text gets an {@link IllegalArgumentException} whose message
 * reads well after the option's name.
 *
 * @param <T> the type of the whole value, which for a repeatable flag is a collection
 */
public abstract class Codec<T> {
    /** How a flag takes operands. */
    public enum Arity {
        /** None, but for {@code =true} or {@code =false}. */
        SWITCH,
        ONE,
        /** One, which is ignored if empty: that is how nvidia-ctk reads a script's unset variable. */
        ONE_UNLESS_EMPTY,
        REPEATED,
        /** Repeated, or separated by commas. */
        LISTED
    }

    static final Codec<String> TEXT = text(Arity.ONE);
    static final Codec<String> PATH = text(Arity.ONE_UNLESS_EMPTY);
    static final Codec<List<String>> TEXTS = listOf(TEXT, Arity.REPEATED);
    static final Codec<List<String>> PATHS = listOf(PATH, Arity.REPEATED);
    static final Codec<List<String>> NAMES = listOf(TEXT, Arity.LISTED);

    static final Codec<Set<Capability>> CAPABILITIES =
            new Codec<>(Arity.LISTED, spellings(Stream.concat(Stream.of(Capability.values()), Stream.of("all")))) {
                @Override
                Set<Capability> parse(List<String> operands) {
                    Set<Capability> wanted = new TreeSet<>();
                    List<Capability> all = List.of(Capability.values());
                    for (String operand : operands) {
                        int index = indexOfChoice(operand);
                        wanted.addAll(index < all.size() ? List.of(all.get(index)) : all);
                    }
                    return Collections.unmodifiableSet(wanted);
                }

                @Override
                List<?> operands(Set<Capability> value) {
                    return List.of(String.join(",", store(value)));
                }

                @Override
                List<String> store(Set<Capability> value) {
                    return spellings(value.stream().sorted());
                }
            };

    /** {@code FROM=TO}; stored as two words for each. */
    static final Codec<Map<String, String>> PATH_MAP = new Codec<>(Arity.REPEATED, List.of()) {
        @Override
        Map<String, String> parse(List<String> operands) {
            List<String> words = new ArrayList<>();
            for (String operand : operands) {
                if (!operand.contains("=")) {
                    throw invalid("FROM=TO", operand);
                }
                words.addAll(List.of(operand.split("=", 2)));
            }
            return load(words);
        }

        @Override
        List<?> operands(Map<String, String> value) {
            return List.copyOf(value.entrySet());
        }

        @Override
        Map<String, String> load(List<String> words) {
            Map<String, String> map = new TreeMap<>();
            pairs(words).forEach(pair -> map.put(pair.getKey(), pair.getValue()));
            return Collections.unmodifiableMap(map);
        }

        @Override
        List<String> store(Map<String, String> value) {
            return value.entrySet().stream()
                    .flatMap(pair -> Stream.of(pair.getKey(), pair.getValue()))
                    .toList();
        }
    };

    /** Texts by name, which only Java can give. Stored as two words for each, and advised by name alone. */
    static final Codec<Map<String, String>> NAMED_TEXTS = new Codec<>(Arity.REPEATED, List.of()) {
        @Override
        Map<String, String> parse(List<String> words) {
            return PATH_MAP.load(words);
        }

        @Override
        List<?> operands(Map<String, String> value) {
            return List.copyOf(value.keySet());
        }

        @Override
        List<String> store(Map<String, String> value) {
            return PATH_MAP.store(value);
        }
    };

    /** A number and a unit, by default seconds; stored as milliseconds. */
    static final Codec<Duration> DURATION = new Codec<>(Arity.ONE, List.of()) {
        @Override
        Duration parse(List<String> operands) {
            Matcher time = Pattern.compile("(\\d{1,9})(ms|s|m|h|)").matcher(only(operands));
            if (!time.matches()) {
                throw invalid("a time such as 500ms, 30s or 2m", only(operands));
            }
            long count = Long.parseLong(time.group(1));
            return switch (time.group(2)) {
                case "ms" -> Duration.ofMillis(count);
                case "m" -> Duration.ofMinutes(count);
                case "h" -> Duration.ofHours(count);
                default -> Duration.ofSeconds(count);
            };
        }

        @Override
        List<?> operands(Duration value) {
            return List.of(value.toMillis() + "ms");
        }

        @Override
        Duration load(List<String> words) {
            if (!only(words).matches("-?\\d{1,18}")) {
                throw invalid("a number of milliseconds", only(words));
            }
            return Duration.ofMillis(Long.parseLong(only(words)));
        }

        @Override
        List<String> store(Duration value) {
            return List.of(Long.toString(value.toMillis()));
        }
    };

    private final Arity arity;
    private final List<String> choices;

    private Codec(Arity arity, List<String> choices) {
        this.arity = arity;
        this.choices = choices;
    }

    public Arity arity() {
        return arity;
    }

    /** Returns the operands that the flag takes, or none if they are not a fixed set. */
    public List<String> choices() {
        return choices;
    }

    /** Reads the operands of every use of the flag. */
    abstract T parse(List<String> operands);

    /** Reads the operands of {@code flag}, and names it in the message if one is wrong. */
    public final T parse(String flag, List<String> operands) {
        try {
            return parse(operands);
        } catch (IllegalArgumentException e) {
            throw new IllegalArgumentException(flag + " " + e.getMessage(), e);
        }
    }

    /** Returns an operand for each use of the flag that gives {@code value}. */
    List<?> operands(T value) {
        return value instanceof List<?> items ? items : List.of(value);
    }

    T load(List<String> words) {
        return parse(words);
    }

    List<String> store(T value) {
        return Lists.map(
                operands(value),
                item -> item instanceof String text ? text : item.toString().toLowerCase(Locale.ROOT));
    }

    /** Returns whether each stored word is a path, or empty. */
    boolean holdsPaths() {
        return arity == Arity.ONE_UNLESS_EMPTY;
    }

    private static Codec<String> text(Arity arity) {
        return new Codec<>(arity, List.of()) {
            @Override
            String parse(List<String> operands) {
                return only(operands);
            }
        };
    }

    /** Takes one of {@code constants} in any case: {@code TYPE_INDEX} is also {@code type-index}. */
    public static <T> Codec<T> choice(List<T> constants) {
        return new Codec<>(Arity.ONE, spellings(constants.stream())) {
            @Override
            T parse(List<String> operands) {
                return constants.get(indexOfChoice(only(operands)));
            }
        };
    }

    /** Returns the codec of a flag whose presence means {@code on}. */
    static Codec<Boolean> toggle(boolean on) {
        return new Codec<>(Arity.SWITCH, List.of("true", "false")) {
            @Override
            Boolean parse(List<String> operands) {
                return load(operands) == on;
            }

            @Override
            Boolean load(List<String> words) {
                return indexOfChoice(only(words)) == 0;
            }
        };
    }

    static <T> Codec<List<T>> listOf(Codec<T> item, Arity arity) {
        return new Codec<>(arity, item.choices()) {
            @Override
            List<T> parse(List<String> operands) {
                return operands.stream().map(List::of).map(item::parse).toList();
            }

            @Override
            boolean holdsPaths() {
                return item.holdsPaths();
            }
        };
    }

    /** {@code HOST[:CONTAINER]}; stored as two words for each, of which the second may be empty. */
    static Codec<List<ExtraMount>> mounts(boolean optional) {
        return new Codec<>(Arity.REPEATED, List.of()) {
            @Override
            List<ExtraMount> parse(List<String> operands) {
                List<ExtraMount> mounts = new ArrayList<>();
                for (String text : operands) {
                    if (text.endsWith(":ro") || text.endsWith(":rw")) {
                        throw invalid("HOST[:CONTAINER], which is always read-only", text);
                    }
                    // A colon that no slash follows is part of a name, as in a PCI address.
                    int colon = text.indexOf(":/");
                    mounts.add(
                            colon < 0 ? mount(text, "") : mount(text.substring(0, colon), text.substring(colon + 1)));
                }
                return List.copyOf(mounts);
            }

            @Override
            List<ExtraMount> load(List<String> words) {
                return Lists.map(pairs(words), pair -> mount(pair.getKey(), pair.getValue()));
            }

            @Override
            List<String> store(List<ExtraMount> value) {
                return value.stream()
                        .flatMap(mount -> Stream.of(
                                mount.hostPath(), mount.containerPath().orElse("")))
                        .toList();
            }

            @Override
            boolean holdsPaths() {
                return true;
            }

            private ExtraMount mount(String from, String to) {
                ExtraMount mount =
                        to.isEmpty() ? ExtraMount.of(from) : ExtraMount.of(from).at(to);
                return optional ? mount.optional() : mount;
            }
        };
    }

    final int indexOfChoice(String operand) {
        int index = choices.indexOf(spelling(operand.strip()));
        if (index < 0) {
            throw invalid(String.join(", ", choices), operand);
        }
        return index;
    }

    private static List<String> spellings(Stream<?> constants) {
        return constants.map(Codec::spelling).toList();
    }

    /** Returns a constant as a command line has it: in lower case, with hyphens. */
    private static String spelling(Object constant) {
        return constant.toString().toLowerCase(Locale.ROOT).replace('_', '-');
    }

    private static String only(List<String> words) {
        if (words.size() != 1) {
            throw new IllegalArgumentException("takes one value");
        }
        return words.get(0);
    }

    private static List<Map.Entry<String, String>> pairs(List<String> words) {
        if (words.size() % 2 != 0) {
            throw new IllegalArgumentException("takes pairs of paths");
        }
        List<Map.Entry<String, String>> pairs = new ArrayList<>();
        for (int i = 0; i < words.size(); i += 2) {
            pairs.add(Map.entry(words.get(i), words.get(i + 1)));
        }
        return pairs;
    }

    private static IllegalArgumentException invalid(String expected, String given) {
        return new IllegalArgumentException("takes " + expected + ", not " + Quoted.of(given));
    }
}
