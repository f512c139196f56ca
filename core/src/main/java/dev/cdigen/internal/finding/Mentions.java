package dev.cdigen.internal.finding;

import dev.cdigen.finding.Job;
import dev.cdigen.finding.Option;
import dev.cdigen.finding.Spelling;
import dev.cdigen.internal.collect.Lists;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.concurrent.ThreadLocalRandom;
import java.util.function.Function;

/**
 * Marks the jobs and options that a finding's text mentions, so that they can be respelt and nothing else can.
 *
 * <p>A mention stays a string, so that a message is built with {@code +}. Its delimiters hold a NUL and a random number
 * that never leaves this process, so no path, argument or file can pass for one.
 */
public final class Mentions {
    static final String SECRET =
            "\0" + Long.toHexString(ThreadLocalRandom.current().nextLong());

    /** Stands on both sides of a mention. */
    private static final String EDGE = SECRET + "|";

    /** Stands before each option of a mention. A job's name comes before the first. */
    private static final String OPTION = SECRET + "+";

    /** Stand between an option's name and its value. */
    private static final String CONSTANT = SECRET + "=";

    private static final String TEXT = SECRET + "'";

    /** One option of a mention. */
    private record Use(Option option, Optional<String> constant, Optional<String> text) {
        static Use decode(String encoded) {
            List<String> asConstant = split(encoded, CONSTANT);
            List<String> asText = split(asConstant.get(0), TEXT);
            return new Use(
                    Option.valueOf(asText.get(0)),
                    asConstant.stream().skip(1).findFirst(),
                    asText.stream().skip(1).findFirst());
        }

        String inJava() {
            Optional<String> literal =
                    text.map(value -> '"' + value.replace("\\", "\\\\").replace("\"", "\\\"") + '"');
            return option
                    + constant.or(() -> literal).map(value -> "(" + value + ")").orElse("");
        }

        String spelled(Spelling spelling) {
            return spelling.option(
                    option,
                    constant.map(name -> name.toLowerCase(Locale.ROOT).replace('_', '-'))
                            .or(this::text));
        }
    }

    /** An option alone, or a job with any number of them. */
    private record Mention(Optional<Job> job, List<Use> uses) {
        static Mention decode(String encoded) {
            List<String> parts = split(encoded, OPTION);
            return new Mention(
                    Optional.of(parts.get(0)).filter(name -> !name.isEmpty()).map(Job::valueOf),
                    parts.stream().skip(1).map(Use::decode).toList());
        }

        String inJava() {
            String options = Lists.join(" and ", uses, Use::inJava);
            return job.map(method -> method + (uses.isEmpty() ? "" : " with ")).orElse("") + options;
        }

        String spelled(Spelling spelling) {
            List<String> options = Lists.map(uses, use -> use.spelled(spelling));
            return job.isPresent() ? spelling.job(job.get(), options) : options.get(0);
        }
    }

    private Mentions() {}

    public static String of(Option option) {
        return EDGE + OPTION + option.name() + EDGE;
    }

    public static String of(Option option, Object value) {
        // A constant with a text of its own, such as a CDI version, is known by that.
        boolean isConstant = value instanceof Boolean
                || (value instanceof Enum<?> constant && constant.name().equals(value.toString()));
        return EDGE + OPTION + option.name() + (isConstant ? CONSTANT : TEXT) + value + EDGE;
    }

    /** Mentions a job. Each of {@code options} is an {@link Option} or a mention of one. */
    public static String of(Job job, List<?> options) {
        StringBuilder mention = new StringBuilder(EDGE).append(job.name());
        for (Object option : options) {
            String marked = option instanceof Option bare ? of(bare) : option.toString();
            mention.append(marked.replace(EDGE, ""));
        }
        return mention.append(EDGE).toString();
    }

    /** Returns the text with each mention written as Java: {@code Cdi.generate with GenerateOptions.withLoader(ENV)}. */
    public static String inJava(String marked) {
        return replace(marked, Mention::inJava);
    }

    /** Returns the text with each mention in a front end's own words. */
    public static String spelled(String marked, Spelling spelling) {
        return replace(marked, mention -> mention.spelled(spelling));
    }

    /** Returns the options that the text mentions, in order and without repeats. */
    public static List<Option> options(String marked) {
        return mentions(marked).stream()
                .flatMap(mention -> mention.uses().stream())
                .map(Use::option)
                .distinct()
                .toList();
    }

    /** Returns the jobs that the text mentions, in order. */
    public static List<Job> jobs(String marked) {
        return Lists.present(mentions(marked), Mention::job);
    }

    private static List<Mention> mentions(String marked) {
        List<String> parts = split(marked, EDGE);
        List<Mention> mentions = new ArrayList<>();
        for (int i = 1; i < parts.size(); i += 2) {
            mentions.add(Mention.decode(parts.get(i)));
        }
        return mentions;
    }

    private static String replace(String marked, Function<Mention, String> words) {
        List<String> parts = split(marked, EDGE);
        for (int i = 1; i < parts.size(); i += 2) {
            parts.set(i, words.apply(Mention.decode(parts.get(i))));
        }
        return String.join("", parts);
    }

    static List<String> split(String text, String delimiter) {
        List<String> parts = new ArrayList<>();
        int start = 0;
        for (int end = text.indexOf(delimiter); end >= 0; end = text.indexOf(delimiter, start)) {
            parts.add(text.substring(start, end));
            start = end + delimiter.length();
        }
        parts.add(text.substring(start));
        return parts;
    }
}
