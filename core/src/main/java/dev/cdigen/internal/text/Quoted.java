package dev.cdigen.internal.text;

import java.util.Locale;

/** Shows a value from a file in a message, on one line and with nothing that a terminal would obey or hide. */
public final class Quoted {
    private static final int MAX_LENGTH = 200;

    private Quoted() {}

    public static String of(String value) {
        StringBuilder text = new StringBuilder("\"");
        value.codePoints().limit(MAX_LENGTH).forEach(c -> {
            if (isHidden(c)) {
                text.append(String.format(Locale.ROOT, "\\u%04X", c));
            } else {
                text.appendCodePoint(c);
            }
        });
        return text.append(value.codePointCount(0, value.length()) > MAX_LENGTH ? "...\"" : "\"")
                .toString();
    }

    /** Returns one word of a shell command. */
    public static String forShell(String word) {
        return word.matches("[\\w@%+=:,./-]+") ? word : "'" + word.replace("'", "'\\''") + "'";
    }

    private static boolean isHidden(int c) {
        return Character.isISOControl(c)
                || Character.getType(c) == Character.FORMAT
                || (c != ' ' && Character.isSpaceChar(c));
    }
}
