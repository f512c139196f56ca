package dev.cdigen.internal.discover;

import dev.cdigen.finding.Code;
import dev.cdigen.finding.Option;
import dev.cdigen.internal.finding.Findings;
import dev.cdigen.internal.host.AbsolutePath;
import dev.cdigen.internal.host.Glob;
import java.util.BitSet;
import java.util.HashSet;
import java.util.List;
import java.util.Set;

/** Patterns that leave paths out. A wildcard stays within one name, and {@code **} spans any number. */
record PathPatterns(Option option, List<String> patterns, String suffix, Set<String> used) {
    /** Returns patterns that a whole path must match. */
    static PathPatterns of(Option option, List<String> patterns) {
        return new PathPatterns(option, patterns, "", new HashSet<>());
    }

    /** Returns patterns that also take all that lies below a match. */
    static PathPatterns withDescendants(Option option, List<String> patterns) {
        return new PathPatterns(option, patterns, "/**", new HashSet<>());
    }

    boolean matches(String path) {
        boolean matched = false;
        for (String pattern : patterns) {
            // A bare name can only mean a file of that name, wherever it is.
            List<String> parts = AbsolutePath.names((pattern.contains("/") ? pattern : "**/" + pattern) + suffix);
            if (!pattern.isEmpty() && matches(parts, AbsolutePath.names(path))) {
                used.add(pattern);
                matched = true;
            }
        }
        return matched;
    }

    private static boolean matches(List<String> parts, List<String> names) {
        BitSet taken = new BitSet();
        taken.set(0);
        for (String part : parts) {
            BitSet next = new BitSet();
            taken.stream().forEach(count -> {
                if (part.equals("**")) {
                    next.set(count, names.size() + 1);
                } else if (count < names.size()
                        && (part.equals(names.get(count)) || Glob.matches(part, names.get(count)))) {
                    next.set(count + 1);
                }
            });
            taken = next;
        }
        return taken.get(names.size());
    }

    void reportUnused(Findings findings) {
        for (String pattern : patterns) {
            if (!used.contains(pattern)) {
                findings.add(Code.PATTERN_UNUSED.at(
                        option,
                        '"' + pattern + "\" matches nothing",
                        "write the whole path, or **/ and the file's name"));
            }
        }
    }
}
