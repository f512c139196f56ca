package dev.cdigen.internal.collect;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;

import java.io.IOException;
import java.util.List;
import java.util.Optional;
import org.junit.jupiter.api.Test;

class ListsTest {
    private static boolean isLong(String word) throws IOException {
        if (word.isEmpty()) {
            throw new IOException("unreadable");
        }
        return word.length() > 1;
    }

    @Test
    void stepsKeepTheOrder() throws IOException {
        List<String> words = List.of("cc", "a", "bb");
        assertEquals(List.of(true, false, true), Lists.map(words, ListsTest::isLong));
        assertEquals(List.of("cc", "bb"), Lists.filter(words, ListsTest::isLong));
        assertEquals(
                List.of("a"), Lists.present(words, word -> Optional.of(word).filter("a"::equals)));
        assertEquals("cc a bb d", Lists.join(" ", Lists.concat(words, List.of("d")), word -> word));
    }

    @Test
    void searchReadsNothingAfterItsResultAndPassesOnAFailure() throws IOException {
        assertEquals(Optional.of("bb"), Lists.first(List.of("a", "bb", ""), ListsTest::isLong));
        assertThrows(IOException.class, () -> Lists.any(List.of("a", "", "bb"), ListsTest::isLong));
    }
}
