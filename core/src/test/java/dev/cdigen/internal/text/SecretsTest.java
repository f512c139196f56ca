package dev.cdigen.internal.text;

import static org.junit.jupiter.api.Assertions.assertEquals;

import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class SecretsTest {
    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            host = "http://me:a@b@proxy/x@y"       | host = "http://(hidden)@proxy/x@y"
            auth = {password = "a", port = 1}      | auth = {password = "(hidden)", port = 1}
            {"auth": "a", "splunk-token":"b"}      | {"auth": "(hidden)", "splunk-token":"(hidden)"}
            {"Authorization": ["a"], "path": "/b"} | {"Authorization": "(hidden)", "path": "/b"}
            """)
    void credentialIsHiddenWholeAndNothingElseIs(String line, String shown) {
        assertEquals(shown, Secrets.mask(line));
    }
}
