package dev.cdigen.discover.internal.source;

import dev.cdigen.finding.Code;
import dev.cdigen.finding.Option;
import dev.cdigen.finding.internal.Findings;
import dev.cdigen.host.internal.AbsolutePath;
import dev.cdigen.host.internal.Glob;
import java.util.BitSet;
import java.util.HashSet;
import java.util.List;
import java.util.Set;

/** Patterns that leave paths out. A wildcard stays within one name, and {@code **} spans any number. */
public final class PathPatterns {
    private final List<String> patterns;
    private final Set<String> used = new HashSet<>();

    PathPatterns(List<String> patterns) {
        this.patterns = patterns;
    }

    public boolean matches(String path) {
        boolean ignored = false;
        for (String pattern : patterns) {
            // A bare name can only mean a file of that name, wherever it is.
            List<String> parts = AbsolutePath.names(pattern.contains("/") ? pattern : "**/" + pattern);
            if (matches(parts, AbsolutePath.names(path))) {
                used.add(pattern);
                ignored = true;
            }
        }
        return ignored;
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
                        Option.CSV_IGNORE_PATTERNS,
                        '"' + pattern + "\" matches no row",
                        "write the whole path, or **/ and the file's name"));
            }
        }
    }
}
