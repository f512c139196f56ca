package dev.cdigen.cli.action;

import java.util.Locale;

/** Escapes the characters that a terminal would act on or hide. The escapes are JSON's, so JSON keeps its meaning. */
public final class Terminal {
    private Terminal() {}

    /** Returns a text that keeps its tabs and line endings. */
    public static String lines(String text) {
        return escape(text, true);
    }

    /** Returns a text that cannot pass for several lines. */
    public static String oneLine(Object text) {
        return escape(text.toString(), false);
    }

    private static String escape(String text, boolean keepsLayout) {
        StringBuilder safe = new StringBuilder(text.length());
        for (int i = 0; i < text.length(); i++) {
            char c = text.charAt(i);
            boolean isLayout = c == '\t' || c == '\n' || text.startsWith("\r\n", i);
            if ((Character.isISOControl(c) || Character.getType(c) == Character.FORMAT) && !(keepsLayout && isLayout)) {
                safe.append(String.format(Locale.ROOT, "\\u%04X", (int) c));
            } else {
                safe.append(c);
            }
        }
        return safe.toString();
    }
}
