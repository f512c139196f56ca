package dev.cdigen.internal.spec;

import java.util.regex.Pattern;

/**
 * The syntax of the three parts of a qualified device name, {@code vendor/class=name}.
 *
 * <p>From CDI 1.1.0's {@code pkg/parser/parser.go}.
 */
public final class Names {
    /** The specification allows a single letter, but the CDI library crashes on one up to 1.1.0. */
    private static final String WORD = "[A-Za-z][A-Za-z0-9_.-]*[A-Za-z0-9]";

    private static final Pattern VENDOR_OR_CLASS = Pattern.compile(WORD);
    private static final Pattern KIND = Pattern.compile(WORD + "/" + WORD);
    private static final Pattern DEVICE = Pattern.compile("[A-Za-z0-9](?:[A-Za-z0-9_.:-]*[A-Za-z0-9])?");

    private Names() {}

    public static boolean isVendorOrClass(String name) {
        return VENDOR_OR_CLASS.matcher(name).matches();
    }

    static boolean isDeviceName(String name) {
        return DEVICE.matcher(name).matches();
    }

    static boolean isKind(String kind) {
        return KIND.matcher(kind).matches();
    }
}
