package dev.cdigen.doctor;

import java.util.Collection;
import java.util.stream.Collectors;

/** Wording that several checks share. */
final class Phrases {
    private static final int MAX_NAMED = 3;

    private Phrases() {}

    /** Names the first few and counts the rest, so that hundreds of faults with one cause make one line. */
    static String some(Collection<?> items) {
        String named = items.stream().limit(MAX_NAMED).map(Object::toString).collect(Collectors.joining(", "));
        return items.size() <= MAX_NAMED ? named : named + " and " + (items.size() - MAX_NAMED) + " more";
    }
}
