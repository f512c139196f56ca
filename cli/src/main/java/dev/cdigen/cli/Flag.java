package dev.cdigen.cli;

import static java.util.Objects.requireNonNull;

import dev.cdigen.internal.collect.Lists;
import dev.cdigen.internal.option.Codec;
import dev.cdigen.internal.option.Key;
import dev.cdigen.internal.option.OptionValues;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.BiFunction;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Model.OptionSpec;

/**
 * One option: how it is spelled and described and, once the command line is parsed, what it was given. Each is declared
 * by its usage, which is its names and then its operand: {@code "--format --output-format FORMAT"}.
 * It builds picocli's programmatic model, since the annotations would cost a sixth of a run in reflection.
 *
 * @param <T> the type of one value
 */
final class Flag<T> {
    private final OptionSpec.Builder declaration;
    private final Function<String, T> reader;
    private final List<T> values = new ArrayList<>();
    private boolean ignoresEmpty;
    private boolean rare;
    private @Nullable Key<?> key;
    private @Nullable OptionSpec option;

    private Flag(OptionSpec.Builder declaration, Function<String, T> reader) {
        this.declaration = declaration;
        this.reader = reader;
    }

    /** Declares an option with no operand, which {@code =false} can turn off. */
    static Flag<Boolean> toggle(String usage, String description) {
        return new Flag<>(
                OptionSpec.builder(usage.split(" ")).type(Boolean.class).description(description), Boolean::valueOf);
    }

    /** Declares the flag of a row in the table of options. Its value is among the {@link Flags#optionValues}. */
    static Flag<?> of(Key<?> key, String operand, String description) {
        String names = String.join(" ", key.flags());
        Codec.Arity arity = key.codec().arity();
        Flag<?> flag =
                arity == Codec.Arity.SWITCH ? toggle(names, description) : text(names + " " + operand, description);
        flag.key = key;
        if (arity != Codec.Arity.SWITCH && !key.codec().choices().isEmpty()) {
            flag.suggesting(key.codec().choices());
        }
        return switch (arity) {
            case REPEATED -> flag.repeatable();
            case LISTED -> flag.listed();
            default -> flag;
        };
    }

    static Flag<Boolean> help() {
        Flag<Boolean> flag = toggle("-h --help", "Show this help.");
        flag.declaration.usageHelp(true);
        return flag;
    }

    /** Declares an option whose {@code reader} may throw {@link UsageException}. */
    private static <T> Flag<T> of(String usage, String description, Function<String, T> reader) {
        int operand = usage.lastIndexOf(' ');
        return new Flag<>(
                OptionSpec.builder(usage.substring(0, operand).split(" "))
                        .type(String.class)
                        .paramLabel(usage.substring(operand + 1))
                        .hideParamSyntax(true)
                        .description(description),
                reader);
    }

    static Flag<String> text(String usage, String description) {
        return of(usage, description, Function.identity());
    }

    /** Declares an option for which an empty operand means the default, as a script's unset variable does to nvidia-ctk. */
    static Flag<String> textUnlessEmpty(String usage, String description) {
        Flag<String> flag = text(usage, description);
        flag.ignoresEmpty = true;
        return flag;
    }

    /** Declares an option for a local path. A script's unset variable must not come to mean the working directory. */
    static Flag<Path> path(String usage, String description) {
        return of(usage, description, text -> {
            if (text.isEmpty()) {
                throw refusal(usage, "a path", text);
            }
            return Path.of(text);
        });
    }

    /** Declares {@code --output}. A {@link Path} drops a final slash, and a file would then take a directory's place. */
    static Flag<Path> output(String description) {
        return of("--output FILE", description, text -> {
            if (text.endsWith("/")) {
                throw new UsageException("--output \"" + text + "\" is a directory; add the file's name");
            }
            return Path.of(text);
        });
    }

    static Flag<Integer> number(String usage, String description) {
        return of(usage, description, text -> {
            try {
                return Integer.valueOf(text);
            } catch (NumberFormatException e) {
                throw refusal(usage, "a whole number", text);
            }
        });
    }

    /** Declares an option whose operand is two texts around an equals sign. */
    static Flag<Map.Entry<String, String>> pair(String usage, String description) {
        return of(usage, description, text -> {
            String[] sides = text.split("=", 2);
            if (sides.length < 2) {
                throw refusal(usage, usage.substring(usage.lastIndexOf(' ') + 1), text);
            }
            return Map.entry(sides[0], sides[1]);
        });
    }

    /** Declares an option that takes one of {@code choices}, in any case: {@code TYPE_INDEX} is {@code type-index}. */
    static <T> Flag<T> choice(String usage, String description, List<T> choices) {
        Codec<T> codec = Codec.choice(choices);
        return of(usage, description, text -> codec.parse(usage.split(" ", 2)[0], List.of(text)))
                .suggesting(codec.choices());
    }

    /** Returns the refusal of a value. The usage's first word names the option. */
    private static UsageException refusal(String usage, String expected, String given) {
        return new UsageException(usage.split(" ", 2)[0] + " takes " + expected + ", not \"" + given + '"');
    }

    Flag<T> repeatable() {
        declaration.type(List.class).auxiliaryTypes(String.class);
        return this;
    }

    /** Lets it be repeated, and lets commas separate several values. */
    Flag<T> listed() {
        declaration.splitRegex(",");
        return repeatable();
    }

    Flag<T> required() {
        declaration.required(true);
        return this;
    }

    /** Leaves it out of the help. The manual page and completion have it. */
    Flag<T> rare() {
        rare = true;
        return this;
    }

    boolean isRare() {
        return rare;
    }

    /** Leaves it out of the help, the manual page and completion. */
    Flag<T> hidden() {
        declaration.hidden(true);
        return this;
    }

    /** Has the shell complete its value from {@code words}, and lists them where its description says {@code {values}}. */
    Flag<T> suggesting(List<String> words) {
        declaration.completionCandidates(words);
        declaration.description(declaration.description()[0].replace("{values}", String.join(", ", words)));
        return this;
    }

    /** Returns its first name. */
    String name() {
        return declaration.names()[0];
    }

    boolean isGiven() {
        return !values.isEmpty();
    }

    /** Returns whether this toggle was given, and not as false. */
    boolean isOn() {
        return values.contains(true);
    }

    /** Returns the value of an option that {@link #isGiven}. */
    T get() {
        return values.get(0);
    }

    Optional<T> value() {
        return values.stream().findFirst();
    }

    /** Returns {@code options} changed by {@code setter} with each value that was given, and so unchanged if none was. */
    <O> O applyTo(O options, BiFunction<O, T, O> setter) {
        O changed = options;
        for (T value : values) {
            changed = setter.apply(changed, value);
        }
        return changed;
    }

    T orElse(T byDefault) {
        return isGiven() ? get() : byDefault;
    }

    List<T> values() {
        return List.copyOf(values);
    }

    /** Returns {@code options} with this flag's value, if it belongs to a row of the table and was given. */
    OptionValues addTo(OptionValues options) {
        return key == null ? options : options.withOperands(key, Lists.map(values, Object::toString));
    }

    OptionSpec declare(int order) {
        option = declaration.order(order).build();
        return option;
    }

    void readValues() {
        Object parsed = requireNonNull(option).getValue();
        if (parsed != null && !(ignoresEmpty && parsed.equals(""))) {
            for (Object item : parsed instanceof List<?> items ? items : List.of(parsed)) {
                values.add(reader.apply(item.toString()));
            }
        }
    }
}
