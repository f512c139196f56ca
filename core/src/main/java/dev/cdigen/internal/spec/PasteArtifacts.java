package dev.cdigen.internal.spec;

import dev.cdigen.finding.Code;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Explains the characters that pasting from a web page leaves in a file, which a parser's own error does not name. */
final class PasteArtifacts {
    private record Artifact(Pattern pattern, String message, String fix) {}

    private static final List<Artifact> ARTIFACTS = List.of(
            new Artifact(
                    Pattern.compile("[\\u00A0\\u200B\\u202F]"),
                    "engines take a no-break or zero-width space for a letter",
                    "type a plain space"),
            new Artifact(
                    Pattern.compile("[\\u2018\\u2019\\u201C\\u201D]"),
                    "engines take a curly quote for a letter",
                    "type a straight quote"),
            new Artifact(Pattern.compile("(?m)^```"), "a Markdown fence is no part of a spec", "remove the line"),
            new Artifact(
                    Pattern.compile("(?m)^[ \t]*+/[/*]"),
                    "engines know no comments that start with a slash",
                    "remove it"));

    private PasteArtifacts() {}

    /** Reports the first of each kind in an invalid file. In a valid one they are harmless text. */
    static void explain(String text, Problems problems) {
        for (Artifact artifact : ARTIFACTS) {
            Matcher found = artifact.pattern().matcher(text);
            if (found.find()) {
                int line = 1
                        + (int) text.chars()
                                .limit(found.start())
                                .filter(c -> c == '\n')
                                .count();
                problems.add(Code.SPEC_MISREAD, line, artifact.message(), artifact.fix());
            }
        }
    }
}
