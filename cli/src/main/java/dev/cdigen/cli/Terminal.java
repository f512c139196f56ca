package dev.cdigen.cli;

import dev.cdigen.internal.text.Quoted;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Escapes the characters that a terminal would act on or hide. The escapes are JSON's, so JSON keeps its meaning. */
final class Terminal {
    private Terminal() {}

    /** Returns a text that keeps its tabs and line endings. */
    static String lines(String text) {
        return Stream.of(text.split("\r\n", -1))
                .map(part -> Quoted.escape(part, c -> c != '\t' && c != '\n' && Quoted.isControl(c)))
                .collect(Collectors.joining("\r\n"));
    }

    /** Returns a text that cannot pass for several lines. */
    static String oneLine(Object text) {
        return Quoted.escape(text.toString(), Quoted::isControl);
    }
}
