package dev.cdigen.internal.text;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.util.List;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.constraints.IntRange;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class JsonEditorTest {
    private static final List<String> CDI = List.of("features", "cdi");

    @Test
    void newMemberTakesTheLayoutOfItsNeighboursAndTouchesNoOtherLine() {
        assertEquals(
                "\uFEFF{\r\n\t\"features\": {\"cdi\": true},\r\n\t\"mtu\" :1.50e3\r\n}",
                JsonEditor.set("\uFEFF{\r\n\t\"mtu\" :1.50e3\r\n}", CDI, "true"));
        assertEquals("{\n  \"features\": {\"cdi\": true}\n}\n", JsonEditor.set("{}\n", CDI, "true"));
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            {"features":{"cdi":false,"a":1}}       | {"features":{"cdi":true,"a":1}}
            {"features": null}                     | {"features": {"cdi": true}}
            {"features": { }}                      | {"features": {"cdi": true}}
            {"x": {"cdi": "}"}, "f\\u0065atures": {"cdi": 12 }} | {"x": {"cdi": "}"}, "f\\u0065atures": {"cdi": true }}
            """)
    void valueIsReplacedWhereItStands(String before, String after) {
        assertEquals(after, JsonEditor.set(before, CDI, "true"));
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            {"a": 1, "b": [2]}  | {"b": [2]}
            {"b": "é", "a": {}} | {"b": "é"}
            { "a": null }       | {}
            {"b": {"a": 1}}     | {"b": {"a": 1}}
            """)
    void memberGoesWithItsComma(String before, String after) {
        assertEquals(after, JsonEditor.remove(before, List.of("a")));
    }

    @Test
    void listKeepsItsLayoutAndAnItemStaysText() {
        assertEquals("[\n \"a\", \"/b\\\"]\"\n]", JsonEditor.withItem("[\n \"a\"\n]", "/b\"]", false));
        assertEquals("[\"/b\", \"a\"]", JsonEditor.withItem("[\"a\"]", "/b", true));
        assertEquals("[\"/b\"]", JsonEditor.withItem("[ ]", "/b", true));
    }

    @Property(tries = 100, seed = "1")
    void removingWhatWasSetGivesTheBytesBack(@ForAll String other, @ForAll @IntRange(max = 40_000) int gap)
            throws SyntaxException {
        String text = "{ \"a\": " + Json.quote(other) + "," + " ".repeat(gap) + "\"features\": {\n\"b\": -0}}";

        String edited = JsonEditor.set(text, CDI, "true");

        assertTrue(new JsonObject(Json.parse(edited)).object("features").flag("cdi"));
        assertEquals(text, JsonEditor.remove(edited, CDI));
    }
}
