package dev.cdigen.internal.text;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;

/** Reads the {@code NAME=value} lines of a unit's {@code EnvironmentFile}. */
public final class EnvironmentFile {
    /** One variable. {@code systemdSkips} says whether {@code export} or a byte-order mark stands before the name. */
    public record Assignment(String name, String value, int line, boolean systemdSkips) {}

    private static final Pattern START = Pattern.compile("(export[ \t]+)?([A-Za-z_]\\w*+)[ \t]*=");

    private final String text;
    private int position;
    private int line = 1;

    private EnvironmentFile(String text) {
        this.text = text;
    }

    /** Also reads what people write there and systemd skips, and refuses any other line. */
    public static List<Assignment> parse(String saved) throws SyntaxException {
        List<Assignment> assignments = new ArrayList<>();
        EnvironmentFile file = of(saved);
        while (file.skipSpace()) {
            assignments.add(file.readAssignment(Text.hasByteOrderMark(saved)));
        }
        return assignments;
    }

    /** Returns the variables that the service gets. systemd skips a line that it does not understand. */
    public static Map<String, String> asSystemdReads(String saved) {
        Map<String, String> variables = new HashMap<>();
        EnvironmentFile file = of(saved);
        while (file.skipSpace()) {
            try {
                Assignment assignment = file.readAssignment(Text.hasByteOrderMark(saved));
                if (!assignment.systemdSkips()) {
                    variables.put(assignment.name(), assignment.value());
                }
            } catch (SyntaxException skipped) {
                file.skipLine();
            }
        }
        return variables;
    }

    /** A comment becomes a line that continues, so that it also vanishes inside a value of several lines. */
    private static EnvironmentFile of(String saved) {
        return new EnvironmentFile(Text.withoutByteOrderMark(saved)
                .lines()
                .map(line -> line.strip().startsWith("#") || line.strip().startsWith(";") ? "\\" : line)
                .collect(Collectors.joining("\n", "", "\n")));
    }

    /** Splits a value into arguments, as {@code $NAME} in a unit's command does. Quotes hold words together. */
    public static List<String> words(String text, int line) throws SyntaxException {
        EnvironmentFile value = new EnvironmentFile(text);
        List<String> words = new ArrayList<>();
        while (value.skipSpace()) {
            StringBuilder word = new StringBuilder();
            while (value.hasMore() && !Character.isWhitespace(value.peek())) {
                if (value.isAtQuote()) {
                    value.readQuoted(word, line);
                } else {
                    value.readUnquoted(word);
                }
            }
            words.add(word.toString());
        }
        return words;
    }

    private Assignment readAssignment(boolean hasByteOrderMark) throws SyntaxException {
        Matcher start = START.matcher(text).region(position, text.length());
        if (!start.lookingAt()) {
            throw new SyntaxException(line, "this line does not start with NAME=");
        }
        position = start.end();
        int first = line;
        boolean skipped = start.group(1) != null || (hasByteOrderMark && first == 1);
        return new Assignment(start.group(2), readValue(first), first, skipped);
    }

    private void skipLine() {
        while (hasMore() && peek() != '\n') {
            next();
        }
    }

    /** Quotes at the start of a value go. Any that come after unquoted text stay, for {@link #words}. */
    private String readValue(int firstLine) throws SyntaxException {
        StringBuilder value = new StringBuilder();
        boolean atStart = true;
        while (hasMore() && peek() != '\n') {
            if (atStart && isAtQuote()) {
                readQuoted(value, firstLine);
            } else {
                atStart &= Character.isWhitespace(peek()) || isAtContinuation();
                readUnquoted(value);
            }
        }
        return value.toString().strip();
    }

    private void readQuoted(StringBuilder to, int firstLine) throws SyntaxException {
        char quote = next();
        while (hasMore() && peek() != quote) {
            if (quote == '"' || isAtContinuation()) {
                readUnquoted(to);
            } else {
                to.append(next());
            }
        }
        if (!hasMore()) {
            throw new SyntaxException(firstLine, "a quote (" + quote + ") is not closed");
        }
        next();
    }

    /** Reads one character. A backslash takes the next one as it is, or joins two lines. */
    private void readUnquoted(StringBuilder to) {
        boolean joinsLines = isAtContinuation();
        char c = next();
        c = c == '\\' && hasMore() ? next() : c;
        if (!joinsLines) {
            to.append(c);
        }
    }

    /** Returns whether anything follows the space. */
    private boolean skipSpace() {
        while (hasMore() && (Character.isWhitespace(peek()) || isAtContinuation())) {
            next();
        }
        return hasMore();
    }

    private boolean isAtContinuation() {
        return text.startsWith("\\\n", position);
    }

    private boolean isAtQuote() {
        return peek() == '"' || peek() == '\'';
    }

    private boolean hasMore() {
        return position < text.length();
    }

    private char peek() {
        return text.charAt(position);
    }

    private char next() {
        line += peek() == '\n' ? 1 : 0;
        return text.charAt(position++);
    }
}
