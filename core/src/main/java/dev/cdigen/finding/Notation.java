package dev.cdigen.finding;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.regex.MatchResult;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * How jobs and options stand in a finding's text. It reads as Java, and can be read back without loss:
 *
 * <pre>Cdi.generate with GenerateOptions.withLoader(ENV) and Generated.planWrite("/etc/cdi/nvidia.json")</pre>
 *
 * <p>They travel in the text because {@link Finding} is a published record, which cannot gain a component.
 */
final class Notation {
    private static final String BEFORE_FIRST_OPTION = " with ";
    private static final String BETWEEN_OPTIONS = " and ";

    /** A method that is no part of a path, and then perhaps a constant or a quoted text in brackets. */
    private static final Pattern MENTION = Pattern.compile(
            "(?<![\\w/.\"-])([A-Z]\\w++\\.[a-z]\\w++)(?:\\((?:(\\w++)|\"((?:[^\"\\\\]|\\\\.)*+)\")\\))?");

    private Notation() {}

    static String of(Option option, Object value) {
        // A constant with a text of its own, such as a CDI version, is known by that.
        if (value instanceof Boolean
                || (value instanceof Enum<?> constant && constant.name().equals(value.toString()))) {
            return option + "(" + value + ")";
        }
        return option + "(\"" + value.toString().replace("\\", "\\\\").replace("\"", "\\\"") + "\")";
    }

    static String of(Job job, List<String> options) {
        return options.isEmpty() ? job.toString() : job + BEFORE_FIRST_OPTION + String.join(BETWEEN_OPTIONS, options);
    }

    static List<Option> options(String text) {
        return MENTION.matcher(text)
                .results()
                .flatMap(mention -> named(Option.values(), mention).stream())
                .distinct()
                .toList();
    }

    static String respell(String text, Spelling spelling) {
        StringBuilder result = new StringBuilder();
        Matcher mention = MENTION.matcher(text);
        int position = 0;
        while (mention.find(position)) {
            result.append(text, position, mention.start());
            position = mention.end();
            Optional<Job> job = named(Job.values(), mention);
            if (job.isEmpty()) {
                result.append(asOption(mention, spelling).orElse(mention.group()));
                continue;
            }
            List<String> options = new ArrayList<>();
            while (isAnotherOption(
                    mention, text, position, options.isEmpty() ? BEFORE_FIRST_OPTION : BETWEEN_OPTIONS)) {
                options.add(asOption(mention, spelling).orElseThrow());
                position = mention.end();
            }
            result.append(spelling.job(job.get(), options));
        }
        return result.append(text, position, text.length()).toString();
    }

    /** Returns whether {@code joint} and an option stand at {@code position}; {@code mention} then matches the option. */
    private static boolean isAnotherOption(Matcher mention, String text, int position, String joint) {
        return text.startsWith(joint, position)
                && mention.region(position + joint.length(), text.length()).lookingAt()
                && named(Option.values(), mention).isPresent();
    }

    private static Optional<String> asOption(MatchResult mention, Spelling spelling) {
        Optional<String> constant = Optional.ofNullable(mention.group(2))
                .map(name -> name.toLowerCase(Locale.ROOT).replace('_', '-'));
        Optional<String> text = Optional.ofNullable(mention.group(3)).map(quoted -> quoted.replaceAll("\\\\(.)", "$1"));
        return named(Option.values(), mention).map(option -> spelling.option(option, constant.or(() -> text)));
    }

    private static <T> Optional<T> named(T[] candidates, MatchResult mention) {
        String method = mention.group(1);
        return Arrays.stream(candidates)
                .filter(candidate -> candidate.toString().equals(method))
                .findFirst();
    }
}
