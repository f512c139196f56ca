package dev.cdigen.internal.text;

import java.util.List;
import java.util.Map;
import java.util.Optional;

/**
 * The value of one key.
 *
 * @param value a string, number, boolean, date or list; {@link #TABLE} for a table, whose keys are entries of their own
 * @param file the file that sets it; empty for a default of the program that reads it
 * @param line its line in that file; 0 if it is not written yet
 */
public record Entry(Object value, String file, int line) {
    public static final Object TABLE = Map.of();

    public static Entry builtIn(Object value) {
        return new Entry(value, "", 0);
    }

    public boolean isTable() {
        return value.equals(TABLE);
    }

    /** Returns whether the value is Go's zero value, which to an engine often means the same as no value. */
    public boolean isZero() {
        return List.of("", 0L, false, List.of()).contains(value);
    }

    public Optional<String> location() {
        return file.isEmpty() ? Optional.empty() : Optional.of(line == 0 ? file : file + ":" + line);
    }

    public List<String> strings() {
        return value instanceof List<?> items
                ? items.stream().map(Object::toString).toList()
                : List.of();
    }
}
