package dev.cdigen.internal.option;

import static java.util.Objects.requireNonNull;

import dev.cdigen.finding.Code;
import dev.cdigen.internal.collect.Lists;
import dev.cdigen.internal.text.Quoted;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Predicate;
import java.util.stream.Collectors;

/** The options that have been set, with their values. One that was set to its default counts as set. Immutable. */
public final class OptionValues {
    public static final OptionValues NONE = new OptionValues(Map.of());

    private final Map<Key<?>, Object> values;

    private OptionValues(Map<Key<?>, Object> values) {
        this.values = values;
    }

    public boolean isSet(Key<?> key) {
        return values.containsKey(key);
    }

    /** Returns the keys that are set, in the table's order. */
    public List<Key<?>> keys() {
        return Lists.filter(Key.all(), this::isSet);
    }

    /** Returns the value if it is set, and never the default. */
    @SuppressWarnings("unchecked") // Only with() puts values in.
    public <T> Optional<T> find(Key<T> key) {
        return Optional.ofNullable((T) values.get(key));
    }

    /** Returns the value or else the default, which the key must have. */
    public <T> T get(Key<T> key) {
        return (isSet(key) ? find(key) : key.byDefault()).orElseThrow();
    }

    /** Sets an option to {@code value}, which must be immutable. */
    public <T> OptionValues with(Key<T> key, T value) {
        return with(new OptionValues(Map.of(key, requireNonNull(value, key.name()))));
    }

    /** Sets every option that {@code later} sets. */
    public OptionValues with(OptionValues later) {
        Map<Key<?>, Object> both = new HashMap<>(values);
        both.putAll(later.values);
        return new OptionValues(both);
    }

    /** Leaves all but the {@code wanted} options unset. */
    public OptionValues only(Predicate<Key<?>> wanted) {
        Map<Key<?>, Object> kept = new HashMap<>(values);
        kept.keySet().removeIf(wanted.negate());
        return new OptionValues(kept);
    }

    /**
     * Sets an option from the operands of every use of its flag. With none, nothing changes.
     *
     * @throws IllegalArgumentException if one is wrong; the message names the flag
     */
    public <T> OptionValues withOperands(Key<T> key, List<String> operands) {
        if (operands.isEmpty() || (key.codec().arity() == Codec.Arity.ONE_UNLESS_EMPTY && operands.contains(""))) {
            return this;
        }
        return with(key, key.codec().parse(key.option().flag(), operands));
    }

    /**
     * Sets an option from its {@link #stored} words. No words leave one that has no default unset.
     *
     * @throws IllegalArgumentException if no release can have stored them
     */
    public <T> OptionValues withStored(Key<T> key, List<String> words) {
        return words.isEmpty() && key.byDefault().isEmpty()
                ? this
                : with(key, key.codec().load(words));
    }

    /** Returns an option's value as the setup record has it. */
    public <T> List<String> stored(Key<T> key) {
        return key.codec().store(get(key));
    }

    /** Returns the options that differ from their defaults, as a finding advises them. */
    public List<String> mentions() {
        List<String> mentions = new ArrayList<>();
        keys().forEach(key -> mentions.addAll(mentions(key)));
        return mentions;
    }

    private <T> List<String> mentions(Key<T> key) {
        if (find(key).equals(key.byDefault())) {
            return List.of();
        }
        return key.codec().arity() == Codec.Arity.SWITCH
                ? List.of(key.option().mention())
                : Lists.map(key.codec().operands(get(key)), key.option()::with);
    }

    /** Refuses a relative path among a spec's options, which would mean something else at boot. */
    public void requireAbsolutePaths() {
        for (Key<?> key :
                only(key -> key.shapesSpec() && key.codec().holdsPaths()).keys()) {
            for (String path : stored(key)) {
                if (!path.isEmpty() && !path.startsWith("/")) {
                    throw Code.OPTION_INVALID.refusal(
                            key.option(),
                            Quoted.of(path) + " is not an absolute path",
                            "give one, as it is used again at boot");
                }
            }
        }
    }

    @Override
    public boolean equals(Object other) {
        return other instanceof OptionValues that && values.equals(that.values);
    }

    @Override
    public int hashCode() {
        return values.hashCode();
    }

    /** Returns the options that are set, as in {@code [loader=MERGE, deviceIds=[0, 1]]}. */
    @Override
    public String toString() {
        return keys().stream()
                .map(key ->
                        key + "=" + (key.equals(Key.WAIT_TIMEOUT) ? stored(key).get(0) : values.get(key)))
                .collect(Collectors.joining(", ", "[", "]"));
    }
}
