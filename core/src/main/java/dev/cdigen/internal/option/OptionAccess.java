package dev.cdigen.internal.option;

import static java.util.Objects.requireNonNull;

import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Function;

/**
 * Converts between a public options class and its {@link OptionValues}, which the API must not show. Java has no
 * visibility for "this module", so each class registers its two conversions when it is initialised.
 */
public final class OptionAccess {
    private record Conversions<O>(Function<O, OptionValues> unwrap, Function<OptionValues, O> wrap) {}

    private static final Map<Class<?>, Conversions<?>> BY_CLASS = new ConcurrentHashMap<>();

    private OptionAccess() {}

    public static <O> void register(Class<O> type, Function<O, OptionValues> unwrap, Function<OptionValues, O> wrap) {
        BY_CLASS.put(type, new Conversions<>(unwrap, wrap));
    }

    /** Returns what has been set in {@code options}. */
    public static <O> OptionValues valuesOf(O options) {
        return conversions(options).unwrap().apply(options);
    }

    /** Returns {@code options} with {@code more} set too, less any that their class does not have. */
    public static <O> O with(O options, OptionValues more) {
        return conversions(options).wrap().apply(valuesOf(options).with(more));
    }

    @SuppressWarnings("unchecked") // register() ties each entry's type to its class.
    private static <O> Conversions<O> conversions(O options) {
        return (Conversions<O>) requireNonNull(BY_CLASS.get(options.getClass()));
    }
}
