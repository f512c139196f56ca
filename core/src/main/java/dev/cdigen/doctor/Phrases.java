package dev.cdigen.doctor;

import dev.cdigen.document.Quoted;
import java.util.Collection;
import java.util.stream.Collectors;

/** Wording that several checks share. */
final class Phrases {
    private static final int MAX_NAMED = 3;

    private Phrases() {}

    /** Names the first few and counts the rest, so that hundreds of faults with one cause make one line. */
    static String some(Collection<?> items) {
        String named = items.stream().limit(MAX_NAMED).map(Phrases::visible).collect(Collectors.joining(", "));
        return items.size() <= MAX_NAMED ? named : named + " and " + (items.size() - MAX_NAMED) + " more";
    }

    /** Quotes a spec's text if it has a stray blank or a control character, which is then likely to be the fault. */
    static String visible(Object item) {
        String text = item.toString();
        return text.equals(text.strip()) && text.chars().noneMatch(Character::isISOControl) ? text : Quoted.of(text);
    }
}
