package dev.cdigen.internal.host;

import dev.cdigen.internal.collect.Lists;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** Several {@link Glob} patterns, for tables that are consulted for every file. */
public final class GlobSet {
    /** Long enough to tell {@code libnvrtc} from {@code libnvos}. */
    private static final int KEY_LENGTH = 6;

    /** Most names are decided by the text before the first wildcard, which is much quicker to compare. */
    private record Entry(String prefix, String pattern, boolean prefixDecides) {}

    private final Map<String, List<Entry>> byKey = new HashMap<>();
    private final List<Entry> shorter = new ArrayList<>();

    private GlobSet() {}

    public static GlobSet of(String... patterns) {
        GlobSet set = new GlobSet();
        for (String pattern : patterns) {
            int literal = 0;
            while (literal < pattern.length() && "*?[\\".indexOf(pattern.charAt(literal)) < 0) {
                literal++;
            }
            Entry entry = new Entry(
                    pattern.substring(0, literal),
                    pattern,
                    pattern.substring(literal).equals("*"));
            if (literal < KEY_LENGTH) {
                set.shorter.add(entry);
            } else {
                set.byKey
                        .computeIfAbsent(pattern.substring(0, KEY_LENGTH), key -> new ArrayList<>())
                        .add(entry);
            }
        }
        return set;
    }

    /** Returns whether any of the patterns matches. */
    public boolean matches(String name) {
        List<Entry> likely = name.length() < KEY_LENGTH ? null : byKey.get(name.substring(0, KEY_LENGTH));
        return (likely != null && anyMatches(likely, name)) || anyMatches(shorter, name);
    }

    private static boolean anyMatches(List<Entry> entries, String name) {
        return Lists.any(
                entries,
                entry -> name.startsWith(entry.prefix())
                        && (entry.prefixDecides() || Glob.matches(entry.pattern(), name)));
    }
}
