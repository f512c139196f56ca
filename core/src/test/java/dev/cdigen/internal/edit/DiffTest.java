package dev.cdigen.internal.edit;

import static org.junit.jupiter.api.Assertions.assertEquals;

import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** A config's diff has the settings that change, and nothing else of the file. */
class DiffTest {
    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '`', textBlock = """
            {"a": "s3cret"}              | {"b": {"c": true}, "a": "s3cret"}  | +b.c = true
            {"a": ["s3cret"]}            | {"a": ["s3cret", "/b"]}            | +a[] = "/b"
            t = {a = 's3cret', b = 1}    | t = {a = 's3cret', b = 2}          | -t.b = 1; +t.b = 2
            a = false # s3cret           | a = true # s3cret                  | -a = false; +a = true
            a = 's3cret'                 | a = 's3cret'~b = 1~                | +b = 1
            a = 1 # s3cret               | a = 1                              | +(no setting changes)
            Environment=A=s3cret         | Environment=B=1                    | -Environment=(hidden); +Environment=B=1
            token: s3cret                | token: s3cret~a: b~                | +a: b
            a: b # s3cret                | `# cdigen: a: b # s3cret`          | -a: (hidden); +# cdigen: a: (hidden)
            """)
    void onlyWhatChangesIsShown(String before, String after, String expected) {
        String diff = Diff.SETTINGS.of("f", before, after.replace('~', '\n'));

        assertEquals(expected, String.join("; ", diff.lines().skip(3).toList()));
    }
}
