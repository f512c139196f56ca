package dev.cdigen.internal.collect;

import java.util.ArrayList;
import java.util.Collection;
import java.util.Collections;
import java.util.List;
import java.util.Optional;

/**
 * One step over a collection, in its order. Unlike a stream's, the step may throw a checked exception, as reading a
 * host does. The lists returned are unmodifiable.
 */
public final class Lists {
    /** A function that may throw {@code E}. */
    public interface Step<T, R, E extends Exception> {
        R apply(T item) throws E;
    }

    private Lists() {}

    public static <T, R, E extends Exception> List<R> map(Collection<T> items, Step<T, R, E> step) throws E {
        return flatMap(items, item -> List.of(step.apply(item)));
    }

    public static <T, R, E extends Exception> List<R> flatMap(Collection<T> items, Step<T, List<R>, E> step) throws E {
        List<R> results = new ArrayList<>();
        for (T item : items) {
            results.addAll(step.apply(item));
        }
        return Collections.unmodifiableList(results);
    }

    /** Returns the results that are present. */
    public static <T, R, E extends Exception> List<R> present(Collection<T> items, Step<T, Optional<R>, E> step)
            throws E {
        return flatMap(items, item -> step.apply(item).map(List::of).orElse(List.of()));
    }

    public static <T, E extends Exception> List<T> filter(Collection<T> items, Step<T, Boolean, E> test) throws E {
        return flatMap(items, item -> test.apply(item) ? List.of(item) : List.of());
    }

    /** Returns the first item that passes, and tests none after it. */
    public static <T, E extends Exception> Optional<T> first(Collection<T> items, Step<T, Boolean, E> test) throws E {
        for (T item : items) {
            if (test.apply(item)) {
                return Optional.of(item);
            }
        }
        return Optional.empty();
    }

    public static <T, E extends Exception> boolean any(Collection<T> items, Step<T, Boolean, E> test) throws E {
        return first(items, test).isPresent();
    }

    public static <T> String join(String separator, Collection<T> items, Step<T, String, RuntimeException> text) {
        return String.join(separator, map(items, text));
    }

    public static <T> List<T> concat(List<? extends T> first, List<? extends T> second) {
        List<T> both = new ArrayList<>(first);
        both.addAll(second);
        return Collections.unmodifiableList(both);
    }
}
