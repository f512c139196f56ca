package dev.cdigen.internal.spec;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.cdigen.internal.text.Quoted;
import java.util.List;
import java.util.regex.Pattern;

/**
 * Validates single values as CDI 1.1.0's {@code pkg/cdi/container-edits.go} does. Each method returns its argument, or
 * throws {@link InvalidValueException}.
 */
public final class Rules {
    private static final long MAX_UINT32 = 0xffff_ffffL;

    private static final List<String> HOOK_NAMES =
            List.of("prestart", "createRuntime", "createContainer", "startContainer", "poststart", "poststop");
    private static final List<String> NODE_TYPES = List.of("b", "c", "u", "p");
    private static final int PATH_MAX = 4096;

    /** The specification allows a single letter, but the CDI library crashes on one up to 1.1.0. */
    private static final String WORD = "[A-Za-z][A-Za-z0-9_.-]*[A-Za-z0-9]";

    private static final Pattern VENDOR_OR_CLASS = Pattern.compile(WORD);
    private static final Pattern KIND = Pattern.compile(WORD + "/" + WORD);
    private static final Pattern DEVICE = Pattern.compile("[A-Za-z0-9](?:[A-Za-z0-9_.:-]*[A-Za-z0-9])?");

    private Rules() {}

    public static String requireKind(String kind) {
        return require(
                KIND.matcher(kind).matches(),
                "kind",
                kind,
                "write vendor/class, as in nvidia.com/gpu: each part is a letter, then letters, digits and _ - ."
                        + " and last a letter or digit");
    }

    public static String requireDeviceName(String name) {
        return require(
                DEVICE.matcher(name).matches(),
                "device name",
                name,
                "use letters and digits, with _ - . : only between them");
    }

    public static String requireEnv(String entry) {
        // Only the name is quoted, since whatever follows it may be a secret.
        return entry.indexOf('=') > 0
                ? entry
                : require(false, "environment entry", entry.replaceFirst("(?s)(\\W).+", "$1..."), "write NAME=value");
    }

    public static String requireHookName(String name) {
        return require(
                HOOK_NAMES.contains(name),
                "hookName",
                name,
                "use prestart, createRuntime, createContainer, startContainer, poststart or poststop");
    }

    public static String requireNodeType(String type) {
        return require(NODE_TYPES.contains(type), "device type", type, "use b, c, u or p");
    }

    public static String requirePermissions(String permissions) {
        return require(
                permissions.equals("none") || permissions.matches("[rwm]+"),
                "permissions",
                permissions,
                "use the letters r, w and m, or none");
    }

    public static String requireClosId(String id) {
        boolean isFileName = id.getBytes(UTF_8).length < PATH_MAX
                && !id.equals(".")
                && !id.equals("..")
                && !id.contains("/")
                && !id.contains("\n");
        return require(isFileName || id.equals("/"), "closID", id, "use a name that a directory can have, or /");
    }

    public static String requireNonEmpty(String field, String value) {
        return require(!value.isEmpty(), field, value, "give it a value");
    }

    public static long requireUint32(String field, long value) {
        if (value < 0 || value > MAX_UINT32) {
            throw new InvalidValueException("invalid " + field + " " + value, "use a number from 0 to " + MAX_UINT32);
        }
        return value;
    }

    public static InvalidValueException repeatedDevice(String name) {
        return new InvalidValueException("the device " + Quoted.of(name) + " is defined twice", "rename or remove one");
    }

    private static String require(boolean valid, String what, String value, String fix) {
        if (!valid) {
            throw new InvalidValueException("invalid " + what + " " + Quoted.of(value), fix);
        }
        return value;
    }

    /**
     * The syntax of the three parts of a qualified device name, {@code vendor/class=name}.
     *
     * <p>From CDI 1.1.0's {@code pkg/parser/parser.go}.
     */
    public static boolean isVendorOrClass(String name) {
        return VENDOR_OR_CLASS.matcher(name).matches();
    }
}
