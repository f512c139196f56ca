package dev.cdigen.internal.text;

import java.util.Arrays;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** A program's release. One without its last number, such as {@code 1.7}, is the latest of that series. */
public record ReleaseNumber(String text) {
    /** Allows what packagers append, as in {@code 4.3.1+ds1-8}. */
    private static final Pattern FORM =
            Pattern.compile("[vV]?(\\d{1,4}\\.\\d{1,4}(?:\\.\\d{1,4})?)(?:[-+~_,].*|\\.\\D.*)?");

    public static Optional<ReleaseNumber> parse(String word) {
        Matcher form = FORM.matcher(word);
        return form.matches() ? Optional.of(new ReleaseNumber(form.group(1))) : Optional.empty();
    }

    public boolean isAtLeast(String other) {
        return Arrays.compare(numbers(text), numbers(other)) >= 0;
    }

    public boolean isBetween(String first, String firstAfter) {
        return isAtLeast(first) && !isAtLeast(firstAfter);
    }

    private static int[] numbers(String release) {
        return Stream.of((release + ".9999").split("\\.", -1))
                .limit(3)
                .mapToInt(Integer::parseInt)
                .toArray();
    }

    @Override
    public String toString() {
        return text;
    }
}
