package dev.cdigen.internal.text;

import static java.nio.charset.StandardCharsets.UTF_16LE;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;
import static org.junit.jupiter.params.provider.Arguments.arguments;

import java.util.stream.Stream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;

/** What comes of typing, pasting from a web page or saving on Windows is named, since an editor may not show it. */
class SlipsTest {
    private static final String COMMA = "an item is missing before this bracket, or a comma follows the last one";
    private static final String NOT_UTF_8 = "bytes that are not UTF-8 text";

    static Stream<Arguments> json() {
        return Stream.of(
                arguments("{\"a\": 1,\n}", "2: " + COMMA),
                arguments("[1,]", "1: " + COMMA),
                arguments("{\n// why\n}", "2: JSON has no comments"),
                arguments("# why\n{}", "1: JSON has no comments"),
                arguments("{\"a\":\u00A01}", "1: found U+00A0, NO-BREAK SPACE"),
                arguments("{“a”: 1}", "1: found U+201C, LEFT DOUBLE QUOTATION MARK"),
                arguments(Text.decode("\uFEFF{}".getBytes(UTF_16LE)), "1: found " + NOT_UTF_8),
                arguments(Text.decode("{}".getBytes(UTF_16LE)), "1: found " + NOT_UTF_8));
    }

    @ParameterizedTest
    @MethodSource
    void json(String text, String expected) {
        SyntaxException refusal = assertThrows(SyntaxException.class, () -> Json.parse(text));

        assertEquals(expected, refusal.line() + ": " + refusal.problem());
    }

    static Stream<Arguments> toml() {
        return Stream.of(
                arguments("a = 1\r\nb =\u00A02\r\n", "U+00A0, NO-BREAK SPACE"),
                arguments("\uFEFFa = “b”\n", "U+201C, LEFT DOUBLE QUOTATION MARK"),
                arguments("a = 1\rb = 2\r", "U+000D, CARRIAGE RETURN (CR)"),
                arguments(Text.decode("\uFEFFa = 1".getBytes(UTF_16LE)), NOT_UTF_8));
    }

    @ParameterizedTest
    @MethodSource
    void toml(String text, String found) {
        String problem = assertThrows(SyntaxException.class, () -> TomlFile.parse("file", text))
                .problem();

        assertTrue(problem.endsWith(", but found " + found), problem);
    }
}
