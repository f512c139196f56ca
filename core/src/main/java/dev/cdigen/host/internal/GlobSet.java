package dev.cdigen.host.internal;

import java.util.ArrayList;
import java.util.List;

/** Several {@link Glob} patterns, for tables that are consulted for every file. */
public final class GlobSet {
    /** Most names are ruled out by the text before the first wildcard, which is much quicker to compare. */
    private record Entry(String prefix, String pattern) {}

    private final List<Entry> entries = new ArrayList<>();

    private GlobSet() {}

    public static GlobSet of(String... patterns) {
        GlobSet set = new GlobSet();
        for (String pattern : patterns) {
            int literal = 0;
            while (literal < pattern.length() && "*?[\\".indexOf(pattern.charAt(literal)) < 0) {
                literal++;
            }
            set.entries.add(new Entry(pattern.substring(0, literal), pattern));
        }
        return set;
    }

    /** Returns whether any of the patterns matches. */
    public boolean matches(String name) {
        for (Entry entry : entries) {
            if (name.startsWith(entry.prefix()) && Glob.matches(entry.pattern(), name)) {
                return true;
            }
        }
        return false;
    }
}
