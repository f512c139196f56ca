package dev.cdigen.internal.text;

import java.util.regex.Pattern;

/** Hides credentials in a diff. A line that we change can hold one: in an inline table, or as an unended last line. */
public final class Secrets {
    private static final String STRING = "\"{3}.*?\"{3,5}|'{3}.*?'{3,5}|\"(?:[^\"\\\\\\n]++|\\\\.)*+\"|'[^'\\n]*+'";

    private static final Pattern CREDENTIAL = Pattern.compile(
            "((?:auth|authorization|cookie|key|password|secret|token|username)(?:[\"']?[ \\t]*+=|\"\\s*+:)\\s*+)" + "("
                    + STRING + "|\\[(?:" + STRING + "|[\\s,]++)*+])",
            Pattern.CASE_INSENSITIVE | Pattern.DOTALL);

    /** As in {@code https://user:password@mirror.example}. The password may hold an {@code @} too. */
    private static final Pattern USER_IN_URL = Pattern.compile("(?<=://)[^/\\s\"']+@");

    private Secrets() {}

    /** Returns TOML or JSON with the same lines, and each credential replaced. */
    public static String mask(String text) {
        String masked = CREDENTIAL
                .matcher(text)
                .replaceAll(match -> "$1\"(hidden)\"" + match.group(2).replaceAll("[^\\n]", ""));
        return USER_IN_URL.matcher(masked).replaceAll("(hidden)@");
    }
}
