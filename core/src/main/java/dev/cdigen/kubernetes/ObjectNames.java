package dev.cdigen.kubernetes;

import dev.cdigen.finding.Code;
import dev.cdigen.internal.text.Quoted;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** The API server's rules for names and labels. Each method returns a valid value, and refuses another at {@code place}. */
final class ObjectNames {
    private static final Pattern DNS_WORD = Pattern.compile("[a-z0-9]([-a-z0-9]*[a-z0-9])?");
    private static final Pattern LABEL_WORD = Pattern.compile("\\p{Alnum}([-\\w.]{0,61}\\p{Alnum})?");
    private static final int MAX_DNS_LABEL = 63;
    private static final int MAX_SUBDOMAIN = 253;

    private ObjectNames() {}

    static String requireDnsLabel(Object place, String name) {
        boolean valid = name.length() <= MAX_DNS_LABEL && DNS_WORD.matcher(name).matches();
        return require(valid, place, name, MAX_DNS_LABEL + " lower-case letters, digits and inner hyphens");
    }

    static String requireSubdomain(Object place, String name) {
        return require(
                isSubdomain(name), place, name, MAX_SUBDOMAIN + " lower-case letters, digits, inner hyphens and dots");
    }

    static String requireLabelKey(Object place, String key) {
        int slash = key.indexOf('/');
        boolean valid = (slash < 0 || isSubdomain(key.substring(0, slash)))
                && LABEL_WORD.matcher(key.substring(slash + 1)).matches();
        return require(valid, place, key, "63 letters, digits and inner - _ or ., perhaps after a domain and a slash");
    }

    static String requireLabelValue(Object place, String value) {
        boolean valid = value.isEmpty() || LABEL_WORD.matcher(value).matches();
        return require(valid, place, value, "63 letters, digits and inner - _ or .");
    }

    /** Kubernetes limits the whole name, and not its parts. */
    private static boolean isSubdomain(String name) {
        return name.length() <= MAX_SUBDOMAIN
                && Stream.of(name.split("\\.", -1)).allMatch(DNS_WORD.asMatchPredicate());
    }

    private static String require(boolean valid, Object place, String text, String most) {
        if (!valid) {
            throw Code.OPTION_INVALID.refusal(
                    place, "Kubernetes does not accept " + Quoted.of(text), "use at most " + most);
        }
        return text;
    }
}
