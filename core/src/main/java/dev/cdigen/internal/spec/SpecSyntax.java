package dev.cdigen.internal.spec;

import dev.cdigen.finding.Code;
import dev.cdigen.internal.text.Json;
import dev.cdigen.internal.text.Node;
import dev.cdigen.internal.text.Quoted;
import dev.cdigen.internal.text.SyntaxException;
import dev.cdigen.internal.text.Yaml;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * Parses a spec as engines do: as YAML, whatever the file's name ({@code pkg/cdi/spec.go} in CDI 1.1.0).
 *
 * <p>Like Go's parser, it accepts a byte-order mark, CRLF, aliases and merges, and ignores a second document. It
 * refuses a repeated key, a key that overrides a merge, and JSON's escapes for a slash and for surrogates. Unlike Go's,
 * it refuses UTF-16, an unescaped U+FFFD, and a tab between some tokens.
 */
final class SpecSyntax {
    private static final Pattern OBJECT_START = Pattern.compile("\\s*+\\{");
    /** Matches JSON that YAML reads differently: two escapes, a colon after a line break, odd line ends. */
    private static final Pattern NOT_ALSO_YAML =
            Pattern.compile("\\\\(/|u[dD][89a-fA-F])|[\r\n][ \t]*+:|[\\x85\\u2028\\u2029]");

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

    private SpecSyntax() {}

    static Optional<Node> parse(String text, String file, Problems problems) {
        if (!hasOnlyLegalCharacters(text, problems)) {
            return Optional.empty();
        }
        SyntaxException notJson = null;
        if (OBJECT_START.matcher(text).lookingAt()
                && !NOT_ALSO_YAML.matcher(text).find()) {
            try {
                // The JSON parser gives the same result as the YAML parser, much faster.
                return Optional.of(Json.parse(text));
            } catch (SyntaxException e) {
                notJson = e;
            }
        }
        try {
            List<Integer> ignored = new ArrayList<>();
            Node document = Yaml.parseFirst(text, ignored::add);
            if (!ignored.isEmpty() && document instanceof Node.Mapping) {
                problems.add(
                        Code.SPEC_MISREAD,
                        ignored.get(0),
                        "engines ignore everything after the first document",
                        "give each spec a file of its own");
            }
            if (notJson != null && file.endsWith(".json")) {
                problems.add(
                        Code.SPEC_MISREAD,
                        notJson.line(),
                        "not JSON, so engines take it for YAML: " + notJson.problem(),
                        "correct the syntax");
            }
            return Optional.of(document);
        } catch (SyntaxException notYaml) {
            refuse(notJson == null ? notYaml : notJson, problems);
            return Optional.empty();
        }
    }

    private static void refuse(SyntaxException failure, Problems problems) {
        if (failure.isOverLimit()) {
            problems.add(
                    Code.LIMIT_EXCEEDED,
                    failure.line(),
                    failure.problem(),
                    "check that it is the right file, or split it");
        } else {
            problems.add(
                    Code.SPEC_INVALID,
                    failure.line(),
                    failure.problem(),
                    "correct the syntax, or generate the file again");
        }
    }

    private static boolean hasOnlyLegalCharacters(String text, Problems problems) {
        int line = 1;
        for (int i = 0; i < text.length(); i++) {
            char c = text.charAt(i);
            line += c == '\n' ? 1 : 0;
            // Decoding leaves U+FFFD where the bytes were not UTF-8.
            if (c >= 0xFFFD || c == 0) {
                problems.add(Code.SPEC_INVALID, line, "the text is not UTF-8", "save the file as UTF-8");
                return false;
            }
            if (c == 0x85 || c == 0x2028 || c == 0x2029) {
                problems.add(
                        Code.SPEC_MISREAD,
                        line,
                        "engines take " + Quoted.of(String.valueOf(c)) + " for the end of a line",
                        "remove it");
            } else if (Character.isISOControl(c) && "\t\n\r".indexOf(c) < 0) {
                problems.add(
                        Code.SPEC_INVALID,
                        line,
                        "engines refuse the control character " + Quoted.of(String.valueOf(c)),
                        "remove it");
                return false;
            }
        }
        return true;
    }

    private record Artifact(Pattern pattern, String message, String fix) {}

    /**
     * Explains the characters that pasting from a web page leaves in a file, which a parser's own error does not name.
     *
     * <p>Reports the first of each kind in an invalid file. In a valid one they are harmless text.
     */
    static void explainPasteArtifacts(String text, Problems problems) {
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
