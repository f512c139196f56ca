package dev.cdigen.internal.host;

/** A shell pattern for one file name: {@code *}, {@code ?} and {@code [...]}. A wildcard matches a leading dot. */
public final class Glob {
    private Glob() {}

    public static boolean isPattern(String text) {
        return text.indexOf('*') >= 0 || text.indexOf('?') >= 0 || text.indexOf('[') >= 0;
    }

    /** Takes time in proportion to the two lengths multiplied, whatever the pattern; a regular expression would not. */
    public static boolean matches(String pattern, String name) {
        int inPattern = 0;
        int inName = 0;
        int afterStar = -1;
        int starTook = 0;
        while (inName < name.length()) {
            if (inPattern < pattern.length() && pattern.charAt(inPattern) == '*') {
                afterStar = ++inPattern;
                starTook = inName;
                continue;
            }
            int next = inPattern < pattern.length() ? step(pattern, inPattern, name.charAt(inName)) : -1;
            if (next >= 0) {
                inPattern = next;
                inName++;
            } else if (afterStar >= 0) {
                inPattern = afterStar;
                inName = ++starTook;
            } else {
                return false;
            }
        }
        while (inPattern < pattern.length() && pattern.charAt(inPattern) == '*') {
            inPattern++;
        }
        return inPattern == pattern.length();
    }

    /** Returns where the pattern goes on after taking {@code c} at {@code at}, or -1 if it does not take it. */
    private static int step(String pattern, int at, char c) {
        char wanted = pattern.charAt(at);
        if (wanted == '\\' && at + 1 < pattern.length()) {
            return pattern.charAt(at + 1) == c ? at + 2 : -1;
        }
        int close = wanted == '[' ? pattern.indexOf(']', at + 2) : -1;
        if (close >= 0) {
            return inClass(pattern.substring(at + 1, close), c) ? close + 1 : -1;
        }
        return wanted == '?' || wanted == c ? at + 1 : -1;
    }

    private static boolean inClass(String members, char c) {
        boolean negated = members.charAt(0) == '!' || members.charAt(0) == '^';
        int at = negated ? 1 : 0;
        while (at < members.length()) {
            boolean range = at + 2 < members.length() && members.charAt(at + 1) == '-';
            if (c >= members.charAt(at) && c <= members.charAt(range ? at + 2 : at)) {
                return !negated;
            }
            at += range ? 3 : 1;
        }
        return negated;
    }
}
