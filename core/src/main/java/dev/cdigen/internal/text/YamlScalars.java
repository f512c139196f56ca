package dev.cdigen.internal.text;

import java.math.BigDecimal;
import java.math.BigInteger;
import java.math.MathContext;
import java.math.RoundingMode;
import java.util.Locale;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** What Go's YAML reader makes of a value without quotes. Engines read JSON with it too. */
public final class YamlScalars {
    private static final Set<String> TRUE =
            Set.of("y", "Y", "yes", "Yes", "YES", "true", "True", "TRUE", "on", "On", "ON");
    private static final Set<String> FALSE =
            Set.of("n", "N", "no", "No", "NO", "false", "False", "FALSE", "off", "Off", "OFF");
    private static final Set<String> NULL = Set.of("", "~", "null", "Null", "NULL");
    private static final Pattern INTEGER = Pattern.compile(
            "([-+]?)(?:0[bB]([01]{1,99})|0[oO]?([0-7]{1,99})|0[xX](\\p{XDigit}{1,99})|(0|[1-9]\\d{0,19}))");
    private static final int[] RADIXES = {2, 8, 16, 10};
    private static final Pattern DECIMAL = Pattern.compile("[-+]?(\\.\\d++|\\d++(\\.\\d*+)?)([eE][-+]?\\d++)?");
    private static final Pattern INFINITY = Pattern.compile("[-+]?\\.(inf|Inf|INF)");
    private static final Set<String> NOT_A_NUMBER = Set.of(".nan", ".NaN", ".NAN");

    private YamlScalars() {}

    static Node.Kind kindOf(String text) {
        if (NULL.contains(text)) {
            return Node.Kind.NULL;
        }
        if (TRUE.contains(text) || FALSE.contains(text)) {
            return Node.Kind.BOOLEAN;
        }
        if ("+-.0123456789".indexOf(text.charAt(0)) < 0) {
            return Node.Kind.STRING;
        }
        if (integer(text).isPresent()) {
            return Node.Kind.INTEGER;
        }
        return decimal(text).isPresent() ? Node.Kind.DECIMAL : Node.Kind.STRING;
    }

    public static boolean isTrue(Node.Scalar scalar) {
        return TRUE.contains(scalar.text());
    }

    /** Returns what a field of type string receives: {@code no} is "false", {@code 010} is "8" and null is "". */
    public static String asString(Node.Scalar scalar) {
        String text = scalar.text();
        return switch (scalar.kind()) {
            case STRING, VERBATIM -> text;
            case NULL -> "";
            case BOOLEAN -> String.valueOf(isTrue(scalar));
            case INTEGER, DECIMAL ->
                integer(text)
                        .map(BigInteger::toString)
                        .or(() -> decimal(text).map(value -> format(value.floatValue())))
                        .orElse(text);
        };
    }

    /** Returns what a field of type int64 receives; nothing if it refuses the value. {@code 1.0} will do. */
    public static OptionalLong asLong(Node.Scalar scalar) {
        if (scalar.kind() != Node.Kind.INTEGER && scalar.kind() != Node.Kind.DECIMAL) {
            return OptionalLong.empty();
        }
        Optional<BigInteger> whole = integer(scalar.text())
                .or(() -> decimal(scalar.text())
                        .filter(value -> value % 1 == 0)
                        .map(value -> BigDecimal.valueOf(value).toBigInteger()));
        return whole.stream()
                .filter(value -> value.bitLength() < Long.SIZE)
                .mapToLong(BigInteger::longValue)
                .findFirst();
    }

    private static Optional<BigInteger> integer(String text) {
        Matcher number = INTEGER.matcher(text.replace("_", ""));
        if (!number.matches()) {
            return Optional.empty();
        }
        int form = 0;
        while (number.group(form + 2) == null) {
            form++;
        }
        BigInteger value = new BigInteger(number.group(1) + number.group(form + 2), RADIXES[form]);
        int bits = number.group(1).isEmpty() ? Long.SIZE : Long.SIZE - 1;
        return value.bitLength() <= bits ? Optional.of(value) : Optional.empty();
    }

    private static Optional<Double> decimal(String text) {
        if (NOT_A_NUMBER.contains(text)) {
            return Optional.of(Double.NaN);
        }
        if (INFINITY.matcher(text).matches()) {
            return Optional.of(text.startsWith("-") ? Double.NEGATIVE_INFINITY : Double.POSITIVE_INFINITY);
        }
        String digits = text.replace("_", "");
        return DECIMAL.matcher(digits).matches()
                ? Optional.of(Double.valueOf(digits)).filter(Double::isFinite)
                : Optional.empty();
    }

    /** The fewest digits that name the float, with an exponent below 0.0001 and from a million. */
    private static String format(float value) {
        if (!Float.isFinite(value)) {
            return Float.isNaN(value) ? "NaN" : value > 0 ? "+Inf" : "-Inf";
        }
        BigDecimal shortest = BigDecimal.ZERO;
        for (int digits = 1; shortest.floatValue() != value; digits++) {
            shortest = new BigDecimal(value)
                    .round(new MathContext(digits, RoundingMode.HALF_EVEN))
                    .stripTrailingZeros();
        }
        int exponent = shortest.precision() - shortest.scale() - 1;
        return exponent >= -4 && exponent < 6
                ? shortest.toPlainString()
                : String.format(
                        Locale.ROOT,
                        "%se%+03d",
                        shortest.movePointLeft(exponent).stripTrailingZeros().toPlainString(),
                        exponent);
    }
}
