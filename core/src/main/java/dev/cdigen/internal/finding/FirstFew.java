package dev.cdigen.internal.finding;

import java.util.List;

/** Names the first few of a list and counts the rest, so that hundreds of faults with one cause make one short line. */
public final class FirstFew {
    private static final int MAX_NAMED = 3;
    private static final int MAX_LENGTH = 60;

    private FirstFew() {}

    /** Returns as many as fit, and the first however long it is. */
    public static String of(List<?> items) {
        int named = Math.min(items.size(), MAX_NAMED);
        while (named > 1 && joined(items, named).length() > MAX_LENGTH) {
            named--;
        }
        return joined(items, named) + (named == items.size() ? "" : " and " + (items.size() - named) + " more");
    }

    private static String joined(List<?> items, int count) {
        return String.join(
                ", ", items.stream().limit(count).map(Object::toString).toList());
    }
}
