package dev.cdigen.internal.text;

import static java.nio.charset.StandardCharsets.UTF_16LE;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;
import static org.junit.jupiter.params.provider.Arguments.arguments;

import java.util.stream.Stream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.MethodSource;

/** What comes of typing, pasting from a web page or saving on Windows is named, since an editor may not show it. */
class SlipsTest {
    private static final String COMMA = "an item is missing before this bracket, or a comma follows the last one";
    private static final String NOT_UTF_8 = "bytes that are not UTF-8 text";

    static Stream<Arguments> json() {
        return Stream.of(
                arguments("{\"a\": 1,\n}", "2: " + COMMA),
                arguments("[1,]", "1: " + COMMA),
                arguments("{\"a\":}", "1: " + COMMA),
                arguments("[" + "1,\n".repeat(20_000) + "]", "20001: " + COMMA),
                arguments("{\"a\": [1}", "1: this bracket closes nothing that is open"),
                arguments("{}}", "1: this bracket closes nothing that is open"),
                arguments("{\"a\": 1\n\"b\": 2}", "2: a comma or colon is missing before this value"),
                arguments("{\"a\" 1}", "1: a comma or colon is missing before this value"),
                arguments("{\"password\": hunter2}", "1: a key or string needs double quotes"),
                arguments("{\"password\": topsecret\n}", "1: a key or string needs double quotes"),
                arguments("{a: 1}", "1: a key or string needs double quotes"),
                arguments("{'a': 1}", "1: a key or string needs double quotes"),
                arguments("{\"a\": \"b\n}", "1: a closing quote is missing, or a string holds a tab"),
                arguments("{\"a\": \"b\r\n}", "1: a closing quote is missing, or a string holds a tab"),
                arguments("[\"C:\\dir\"]", "1: JSON has no such escape; a backslash itself is written twice"),
                arguments("{\"a\": [", "1: the text ends before a bracket or quote is closed"),
                arguments("[1,,2]", "1: not valid JSON at column 4"),
                arguments("[".repeat(600), "1: nested more than 500 levels deep"),
                arguments("1".repeat(2000), "1: a key, number or string is too long"),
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

    @ParameterizedTest
    @CsvSource({"'[', ']'", "'{b = ', '}'"})
    void tomlNestedPastTheLimitIsNotCalledInvalid(String open, String close) {
        String text = "version = 2\na = " + open.repeat(5000) + "1" + close.repeat(5000);

        SyntaxException refusal = assertThrows(SyntaxException.class, () -> TomlFile.parse("file", text));

        assertEquals("2: nested more than 128 levels deep", refusal.line() + ": " + refusal.problem());
        assertTrue(refusal.isOverLimit());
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
