package dev.cdigen.internal.spec;

/**
 * The syntax of the three parts of a qualified device name, {@code vendor/class=name}.
 *
 * <p>From CDI 1.1.0's {@code pkg/parser/parser.go}.
 */
public final class Names {
    private Names() {}

    /**
     * Returns whether this is a valid vendor. The specification allows a single letter, but the CDI library crashes on
     * one up to 1.1.0.
     */
    public static boolean isVendor(String vendor) {
        return vendor.length() > 1 && isWord(vendor, "_-.") && isLetter(vendor.charAt(0));
    }

    public static boolean isClass(String name) {
        return isVendor(name);
    }

    public static boolean isDeviceName(String name) {
        return isWord(name, "_-.:");
    }

    public static boolean isKind(String kind) {
        int slash = kind.indexOf('/');
        return slash >= 0 && isVendor(kind.substring(0, slash)) && isClass(kind.substring(slash + 1));
    }

    private static boolean isWord(String word, String punctuation) {
        int last = word.length() - 1;
        for (int i = 0; i <= last; i++) {
            char c = word.charAt(i);
            boolean allowed =
                    isLetter(c) || (c >= '0' && c <= '9') || (i > 0 && i < last && punctuation.indexOf(c) >= 0);
            if (!allowed) {
                return false;
            }
        }
        return last >= 0;
    }

    private static boolean isLetter(char c) {
        return (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z');
    }
}
