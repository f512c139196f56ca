package dev.cdigen.internal.spec;

import dev.cdigen.finding.Code;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** What a web page or an editor leaves in a file, and what a parser's own complaint does not name. */
final class PasteFaults {
    private record Fault(Pattern pattern, String message, String fix) {}

    private static final List<Fault> FAULTS = List.of(
            new Fault(
                    Pattern.compile("[\\u00A0\\u200B\\u202F]"),
                    "engines take a no-break or zero-width space for a letter",
                    "type a plain space"),
            new Fault(
                    Pattern.compile("[\\u2018\\u2019\\u201C\\u201D]"),
                    "engines take a curly quote for a letter",
                    "type a straight quote"),
            new Fault(Pattern.compile("(?m)^```"), "a Markdown fence is no part of a spec", "remove the line"),
            new Fault(
                    Pattern.compile("(?m)^[ \t]*+/[/*]"),
                    "engines know no comments that start with a slash",
                    "remove it"));

    private PasteFaults() {}

    /** Points at the first of each kind. In a valid file they are inside strings or comments, and harmless. */
    static void explain(String text, Problems problems) {
        for (Fault fault : FAULTS) {
            Matcher found = fault.pattern().matcher(text);
            if (found.find()) {
                int line = 1
                        + (int) text.chars()
                                .limit(found.start())
                                .filter(c -> c == '\n')
                                .count();
                problems.add(Code.SPEC_MISREAD, line, fault.message(), fault.fix());
            }
        }
    }
}
