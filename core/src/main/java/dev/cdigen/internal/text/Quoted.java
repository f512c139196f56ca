package dev.cdigen.internal.text;

import java.util.Locale;
import java.util.function.IntPredicate;

/** Escapes text that comes from a file or a user, so that a terminal, a shell or a parser takes it as text. */
public final class Quoted {
    private static final int MAX_LENGTH = 200;

    private Quoted() {}

    /** Returns a value for a message: in quotes, on one line, shortened, and with any unusual space made visible. */
    public static String of(String value) {
        boolean tooLong = value.codePointCount(0, value.length()) > MAX_LENGTH;
        String shown = tooLong ? value.substring(0, value.offsetByCodePoints(0, MAX_LENGTH)) + "..." : value;
        return '"' + escape(shown, c -> isControl(c) || (c != ' ' && Character.isSpaceChar(c))) + '"';
    }

    /** Returns one word of a shell command. */
    public static String forShell(String word) {
        return word.matches("[\\w@%+=:,./-]+") ? word : "'" + word.replace("'", "'\\''") + "'";
    }

    /** Returns whether a terminal would act on {@code c}, or hide it. */
    public static boolean isControl(int c) {
        return Character.isISOControl(c) || Character.getType(c) == Character.FORMAT;
    }

    /** Returns whether {@code c} is legal in a JSON string, but the YAML parser of container engines refuses or folds it. */
    static boolean isUnprintable(int c) {
        return c >= 0x7F && (c <= 0x9F || c == 0x2028 || c == 0x2029 || c == 0xFEFF || (c >= 0xFFFD && c <= 0xFFFF));
    }

    /** Replaces the chosen code points by JSON's escapes, so that JSON text keeps its meaning. */
    public static String escape(String text, IntPredicate chosen) {
        StringBuilder escaped = new StringBuilder(text.length());
        for (int i = 0; i < text.length(); i = text.offsetByCodePoints(i, 1)) {
            int c = text.codePointAt(i);
            if (chosen.test(c)) {
                for (char unit : Character.toChars(c)) {
                    escaped.append(escape(unit));
                }
            } else {
                escaped.appendCodePoint(c);
            }
        }
        return escaped.toString();
    }

    static String escape(char c) {
        return String.format(Locale.ROOT, "\\u%04X", (int) c);
    }
}
